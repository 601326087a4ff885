import type { Command } from 'commander';
import { MAX_HITS, MAX_RINGS, type RichSettings } from '../../../common/rich/rich.js';
import { analyzeRichEvents, type RichFileSummary } from '../../analysis/rich/file-analysis.js';
import { readChannelMap } from '../../formats/na62/channel-map.js';
import { openRichFile, type RichFormat } from '../../formats/na62/open-rich-file.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { LinesFile } from '../terminal/lines-file.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { formatCount, printNote, printResult } from '../terminal/output.js';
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

function resultNotes({ conditions, hits, ringHits }: RichFileSummary, settings: RichSettings): string[] {
  const flagged = (count: number, limit: string): string[] =>
    count > 0
      ? [`Events with more than ${limit}: ${formatCount(count)}. They are flagged, and their rings incomplete.`]
      : [];
  const range = `${settings.minRadiusMm} to ${settings.maxRadiusMm} mm`;
  const share = Math.round((100 * ringHits) / hits);
  const remedy = 'Check the units, the channel map and the range of radii.';
  return [
    ...flagged(conditions.tooManyHits, `${MAX_HITS} hits`),
    ...flagged(conditions.tooManyRings, `${MAX_RINGS} rings`),
    ...(ringHits < hits / 2 ? [`Only ${share} % of the hits lie on rings of ${range}. ${remedy}`] : []),
  ];
}

async function analyzeRich(path: string, options: Options): Promise<void> {
  const settings = richSettingsOf(options);
  const channelMap = options.channelMap === undefined ? undefined : readChannelMap(options.channelMap);
  const { format, events, notes } = openRichFile(path);
  const backend = await openBackend(options.backend);
  const inputs = [path, ...(options.channelMap === undefined ? [] : [options.channelMap])];
  const output = options.eventsOut === undefined ? undefined : new LinesFile(options.eventsOut, inputs);
  notes.push(...inputNotes(format, options));
  for (const note of notes) printNote(`note: ${note}`);

  const summary = await analyzeRichEvents(events, { settings, channelMap, backend }, (event, index, result) =>
    output?.writeJson(richEventLine(event, index, result)),
  )
    .catch((error: unknown) => {
      output?.close(false);
      throw error;
    })
    .finally(() => backend.dispose());
  output?.close(true);
  const lateNotes = resultNotes(summary, settings);
  for (const note of lateNotes) printNote(`note: ${note}`);
  const json = { format, finder: settings.finder, ...richJson(summary), notes: [...notes, ...lateNotes] };
  printResult(options, json, () => richReport(summary, settings.finder));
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
