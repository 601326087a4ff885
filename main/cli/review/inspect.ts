import type { Command } from 'commander';
import type { FileReport } from '../../../common/review/reading.js';
import { counted } from '../../../common/text/format.js';
import { describeFile } from '../../analysis/describe-files.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { addFileOptions, type FileOptions, fileReadingOf } from '../options/reading-options.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { formatCount, formatTable, printResult } from '../terminal/output.js';

function reportText({ file, format, notes, problem, events, hits, planes }: FileReport): string {
  const counts = [
    ...(events === null ? [] : [counted(events, 'event', formatCount)]),
    ...(hits === null ? [] : [counted(hits, 'hit', formatCount)]),
    ...(planes.length === 0 ? [] : [counted(planes.length, 'plane')]),
  ];
  const rows = planes.map((plane) => [plane.name, plane.hits === null ? '' : counted(plane.hits, 'hit', formatCount)]);
  const lines = [
    ...(rows.length > 0 ? [formatTable(rows)] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(problem === null ? [] : [`problem: ${problem}`]),
  ];
  return [`${file}: ${[format ?? 'not readable', ...counts].join(', ')}`, ...lines].join('\n').replaceAll('\n', '\n  ');
}

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('say what each file is and holds; no geometry is needed')
    .argument('<file...>', 'data files or folders, geometries or setups');
  addFileOptions(command).action(async (files: string[]) => {
    const options = optionsOf<GlobalOptions & FileOptions>(command);
    const reading = fileReadingOf(options, files);
    const reports: FileReport[] = [];
    for (const file of files) reports.push(await describeFile(file, reading));
    printResult(options, reports, () => reports.map(reportText).join('\n\n'));
    const bad = reports.filter(({ ok }) => !ok).length;
    if (bad > 0)
      throw new CommandFailure(`${bad} of ${counted(files.length, 'file')} cannot be read in full.`, EXIT.badInput);
  });
}
