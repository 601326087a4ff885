import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { Argument, type Command, Option } from 'commander';
import { exportFileName, type ExportRequest, exportRequestSchema, formatNamed } from '../../../common/review/review.js';
import { InputError } from '../../../common/text/errors.js';
import { campaignFolderAt } from '../../api/join-engine.js';
import { exportFormats } from '../../campaign/export/export-kinds.js';
import { exportInProcess } from '../../campaign/export/export-process.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { draftFolderBeside } from '../terminal/draft-folder.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { printResult } from '../terminal/output.js';

interface Options extends GlobalOptions {
  out?: string;
  format?: string;
  id?: string;
  log?: boolean;
  search?: string;
  reanalyzed?: boolean;
  force?: boolean;
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

function requestOf(what: string, source: string | undefined, options: Options): ExportRequest {
  const { out = '.', id, log, search } = options;
  const formats = exportFormats().get(what)!;
  const stated = (options.format ?? (isFolder(out) ? '' : extname(out).slice(1))).toLowerCase() || formats[0];
  const format = formatNamed(stated);
  if (!formats.includes(format)) {
    throw new InputError(
      options.format ?? out,
      `${what} cannot be exported as ${stated}`,
      `Use ${formats.join(' or ')}`,
    );
  }
  if ((what === 'runs' || what === 'notes') && source !== undefined) {
    throw new InputError(source, `${what} are exported for the whole campaign`, 'Leave it out');
  }
  const named = source?.replace(/^(?=\d+$)/, 'run/');
  const results = options.reanalyzed ? 'reanalysed' : 'online';
  const { data, error } = exportRequestSchema.safeParse({ what, format, source: named, id, log, search, results });
  if (error) throw new InputError(String(error.issues[0].path[0]), 'cannot be understood', error.issues[0].message);
  return data;
}

async function exportTo(request: ExportRequest, options: Options): Promise<void> {
  const { out = '.', force } = options;
  const path = resolve(isFolder(out) ? join(out, exportFileName(request)) : out);
  const refuseExisting = (file: string): void => {
    if (!force && existsSync(file))
      throw new InputError(file, 'it exists', 'Change --out, or add --force to replace it');
  };
  refuseExisting(path);
  const { root } = await campaignFolderAt(options.data);
  const interruption = catchInterruption();
  // Files get their names only once all are whole.
  const draft = draftFolderBeside(path, '--out');
  try {
    const notes = await exportInProcess({ root, request, path: join(draft, basename(path)) }, interruption);
    const files = [...new Set([path, ...readdirSync(draft).map((name) => join(dirname(path), name))])];
    files.forEach(refuseExisting);
    for (const file of files) renameSync(join(draft, basename(file)), file);
    printResult(options, { files, notes }, () => [...files.map((file) => `Wrote ${file}`), ...notes].join('\n'));
  } catch (error) {
    throw interruption.aborted ? new CommandFailure('Interrupted; nothing was written.', EXIT.interrupted) : error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

export function addExport(program: Command): void {
  const formats = [...exportFormats()].map(([what, names]) => `  ${what.padEnd(12)}${names.join(', ')}`);
  const command = program
    .command('export')
    .description('write the run table, a report, or what a run or an analysis holds, to a file')
    .addArgument(new Argument('<what>').choices([...exportFormats().keys()]))
    .argument('[source]', "a run's number, run/N or analysis/N; for a report also scan/N")
    .option('-o, --out <path>', 'a file, whose extension sets the format, or a folder')
    .addOption(new Option('--format <format>', 'in place of the extension'))
    .option('--id <histogram>', 'one histogram, such as hit-map/dut')
    .option('--log', 'a plot on a logarithmic scale')
    .option('--search <terms>', 'of the run table, only the runs that match')
    .option('--reanalyzed', "in the run table or a scan's report, the results of each run's newest re-analysis")
    .option('--force', 'replace files that exist')
    .addHelpText('after', `\nFormats, the default first:\n${formats.join('\n')}`)
    .action((what: string, source: string | undefined) => {
      const options = optionsOf<Options>(command);
      return exportTo(requestOf(what, source, options), options);
    });
}
