import { resolve } from 'node:path';
import type { Command } from 'commander';
import { RichInput } from '../../analysis/rich/input.js';
import { RICH_BATCHING } from '../../analysis/rich/reconstruct.js';
import type { RichFormat } from '../../formats/na62/open-rich-file.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { analyzeHere } from '../review/analyze-here.js';
import { catchInterruption } from '../terminal/interruption.js';
import { LinesFile } from '../terminal/lines-file.js';
import { printNote, printResult } from '../terminal/output.js';
import { addRichOptions, type RichOptions, richSettingsOf } from './rich-options.js';
import { richEventLine, richJson, richReport } from './rich-result.js';

interface Options extends GlobalOptions, RichOptions {
  channelMap?: string;
  eventsOut?: string;
}

function inputNotes(format: RichFormat, options: Options): string[] {
  if (format !== 'csv') {
    return options.channelMap
      ? []
      : ['Using the built-in lattice, which suits simulated data only. Real data needs --channel-map.'];
  }
  const isUnused = options.channelMap ?? options.juraOffset ?? options.saleveOffset;
  return isUnused ? ['A CSV holds positions with the offsets removed, so no channel map or offset is used.'] : [];
}

async function analyzeRich(path: string, options: Options): Promise<void> {
  const settings = richSettingsOf(options);
  const { channelMap, eventsOut, backend } = options;
  const input = new RichInput({ hitPaths: [path], geometryPath: channelMap }, settings, (event, index, result) =>
    output?.writeJson(richEventLine(event, index, result)),
  );
  const inputs = [path, ...(channelMap === undefined ? [] : [channelMap])];
  const output = eventsOut === undefined ? undefined : new LinesFile(eventsOut, inputs);
  input.notes.push(...inputNotes(input.format, options));
  for (const note of input.notes) printNote(`note: ${note}`);

  const source = { kind: 'files' as const, hitPaths: [resolve(path)], geometryPath: channelMap && resolve(channelMap) };
  const request = { pipeline: input.pipeline, source, settings, backend, trigger: RICH_BATCHING };
  const ended = await analyzeHere(options, request, input, catchInterruption()).catch((error: unknown) => {
    output?.close(false);
    throw error;
  });
  output?.close(true);
  for (const note of ended.notes.slice(input.notes.length)) printNote(`note: ${note}`);
  const summary = { backend: ended.backend, ...input.tally.summary(ended.histograms) };
  const json = { format: input.format, finder: settings.finder, ...richJson(summary), notes: ended.notes };
  printResult(options, json, () => richReport(summary, settings.finder));
  await ended.stored;
}

export function addAnalyzeRich(analyze: Command): void {
  const command = analyze
    .command('rich')
    .description("find Cherenkov rings in NA62's RICH, and select kaon decays")
    .argument('<file>', 'M2EGP or MGP bytes, or a CSV of event,x_mm,y_mm')
    .option('--channel-map <csv>', 'ro_channel,flange,x_mm,y_mm of each PMT; by default the built-in lattice')
    .option('--events-out <file>', 'write a line of JSON for each event')
    .option('--thesis-cuts', "start from the finder and cuts of Pantaleo's thesis");
  addRichOptions(command).action((path: string) => analyzeRich(path, optionsOf<Options>(command)));
}
