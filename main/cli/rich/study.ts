import type { Command } from 'commander';
import { type RichSettings, ringFinderSchema, THESIS_CUTS } from '../../../common/rich/rich.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { type FinderFigures, finderSamples, measureFinder } from '../../analysis/rich/finder-study.js';
import { MATCH_MM } from '../../analysis/rich/matching.js';
import { type SelectionTable, selectionTables } from '../../analysis/rich/selection-study.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { DECAYS } from '../../simulation/rich/decays.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { formatCount, formatTable, printNote, printResult } from '../terminal/output.js';
import { addRichOptions, type RichOptions, richSettingsOf } from './rich-options.js';
import { backendJson } from '../terminal/backend-output.js';

interface Options extends GlobalOptions, RichOptions {
  events: number;
  seed: number;
}
type Study = (options: Options, settings: RichSettings, backend: Backend) => Promise<{ json: object; text: string }>;

const percent = (fraction: number, digits: number): string => (100 * fraction).toFixed(digits);

function tableText({ table, title, steps, rows }: SelectionTable): string {
  const sources = rows[0].settings ? ['thesis', 'its cuts', 'settings'] : ['thesis', 'here'];
  return `Table ${table}: ${title}\n${formatTable([
    ['', ...steps.flatMap((step) => sources.map((_, source) => (source === 0 ? step : '')))],
    ['K⁺ →', ...steps.flatMap(() => sources)],
    ...rows.map(({ decay, thesis, thesisCuts, settings }) => [
      DECAYS[decay].title,
      ...steps.flatMap((_, step) =>
        [thesis, thesisCuts, ...(settings ? [settings] : [])].map((left) => percent(left[step], 2)),
      ),
    ]),
  ])}`;
}

const studySelection: Study = async ({ events, seed }, settings, backend) => {
  const tables = await selectionTables({ events, seed, settings, backend });
  const legend = `Per cent of ${formatCount(events)} decays left after each step: in Pantaleo's thesis; here with its cuts; here with these settings.`;
  const json = tables.map((table) => ({
    ...table,
    rows: table.rows.map(({ decay, thesis, thesisCuts, settings: own = null }) => ({
      decay: DECAYS[decay].title,
      thesis,
      thesis_cuts: thesisCuts,
      settings: own,
    })),
  }));
  return { json: { tables: json }, text: [legend, ...tables.map(tableText)].join('\n\n') };
};

const studyFinders: Study = async ({ events, seed, finder }, settings, backend) => {
  const samples = finderSamples(events, seed, settings);
  const variants: [string, Partial<RichSettings>][] = finder
    ? [[finder, {}]]
    : [
        ...ringFinderSchema.options.map((name): [string, Partial<RichSettings>] => [name, { finder: name }]),
        ['thesis cuts', THESIS_CUTS],
      ];
  const rows: ({ name: string } & FinderFigures)[] = [];
  for (const [name, changes] of variants) {
    printNote(`measuring ${name}`);
    rows.push({ name, ...(await measureFinder(samples, { ...settings, ...changes }, backend)) });
  }
  const table = formatTable([
    ['', 'Found', '', '', 'Unmatched', '', '', 'Signal', '', '', 'πππ'],
    ['Tracks', '1', '2', '3', '1', '2', '3', '≥ 2 rings', '3 rings', 'kept', 'rejected'],
    ...rows.map((row) => [
      row.name,
      ...[
        ...row.efficiency,
        ...row.unmatched,
        row.twoOrMoreRings,
        row.threeRings,
        row.signalKept,
        row.threePionsRejected,
      ].map((share) => percent(share, 1)),
    ]),
  ]);
  const finders = rows.map((row) => ({
    name: row.name,
    efficiency: row.efficiency,
    unmatched: row.unmatched,
    two_or_more_rings: row.twoOrMoreRings,
    three_rings: row.threeRings,
    signal_kept: row.signalKept,
    three_pions_rejected: row.threePionsRejected,
  }));
  const legend = `Per cent, on ${formatCount(events)} decays. Rings match within ${MATCH_MM.centre} mm in centre and ${MATCH_MM.radius} mm in radius.`;
  return { json: { finders }, text: `${legend}\n\n${table}` };
};

function addStudy(parent: Command, name: string, description: string, study: Study): void {
  const command = parent
    .command(name)
    .description(description)
    .option('--events <n>', 'decays in each sample', wholeNumber(1, 100_000), 10_000)
    .option('--seed <n>', 'seed of the generator', wholeNumber(0, 2 ** 32 - 1), 1);
  addRichOptions(command).action(async () => {
    const options = optionsOf<Options>(command);
    const settings = richSettingsOf(options);
    const backend = await openBackend(options.backend);
    const { json, text } = await study(options, settings, backend).finally(() => backend.dispose());
    const result = { ...backendJson(backend.identity), events: options.events, seed: options.seed, ...json };
    printResult(
      options,
      result,
      () => `SIMULATION on ${describeBackend(backend.identity)}, seed ${options.seed}\n${text}`,
    );
  });
}

export function addStudies(study: Command): void {
  addStudy(
    study,
    'rich-selection',
    "print tables 6.2 to 6.6 of Pantaleo's thesis beside their equivalents",
    studySelection,
  );
  addStudy(study, 'rich-finders', 'compare the ring finders with the truth', studyFinders);
}
