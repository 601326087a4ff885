import type { RunTag } from '../../../common/review/review.js';
import { describeRunEvent } from '../../../common/runs/run-labels.js';
import type { RunRecord } from '../../../common/runs/runs.js';
import { analysedShare } from '../../../common/runs/sampling.js';
import { type Setup } from '../../../common/setup/setup.js';
import { formatDuration, formatPercent, formatQuantity } from '../../../common/text/format.js';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { listed } from '../../../common/text/listed.js';
import { settingParameters } from '../../analysis/analysis-settings.js';
import { AlarmStore } from '../store/alarm-store.js';
import type { Connection } from '../store/connection.js';
import { LogbookStore } from '../store/logbook-store.js';
import { SetupStore } from '../store/setup-store.js';
import { acceptedAlignment } from './accepted-alignment.js';
import { fittedTable } from './conditions.js';
import { facts, headed, type Html, remark, type Row, table } from './page.js';
import type { Subject } from './subject.js';
import { utcText } from './words.js';

const MAX_ENTRIES = 100;

export const setupOf = (database: Connection, { setupVersion }: Pick<RunRecord, 'setupVersion'>): Setup =>
  new SetupStore(database).get(setupVersion)!.setup;

export function taggingOf(database: Connection, run: number): { tag: RunTag | null; comment: string } {
  const row = database.prepare<[number], ReturnType<typeof taggingOf>>(
    'SELECT tag, comment FROM run_tags WHERE run = ?',
  );
  return row.get(run) ?? { tag: null, comment: '' };
}

function timeTable(title: string, columns: Row, newestFirst: Row[]): Html[] {
  const cut = newestFirst.length > MAX_ENTRIES ? remark(`Only the last ${MAX_ENTRIES} are listed.`) : [];
  return headed(title, [...table('facts', ['Time', ...columns], newestFirst.slice(0, MAX_ENTRIES).reverse()), ...cut]);
}

export function alarmBlocks(database: Connection, fromMs: number, toMs: number): Html[] {
  const alarms = new AlarmStore(database).during(fromMs, toMs, MAX_ENTRIES + 1);
  const rows = alarms.map(({ sinceMs, severity, what }) => [utcText(sinceMs), severity, what]);
  return timeTable('Alarms', ['Severity', 'What'], rows);
}

export function noteBlocks(database: Connection, runs: readonly number[]): Html[] {
  const logbook = new LogbookStore(database);
  const rows = runs
    .flatMap((run) => logbook.list({ run, limit: MAX_ENTRIES + 1 }))
    .sort((a, b) => b.id - a.id)
    .map(({ atMs, run, author, text }) => [utcText(atMs), String(run), author, text]);
  return timeTable('Logbook', ['Run', 'Author', 'Note'], rows);
}

/** Also for a re-analysis, whose data they are. */
export function runFacts(database: Connection, record: RunRecord): Parameters<typeof facts>[0] {
  const { run, mode, status, startedAtMs, endedAtMs, endReason, files, bytes } = record;
  const { tag, comment } = taggingOf(database, run);
  const length =
    endedAtMs === null ? '' : ` to ${utcText(endedAtMs)} (${formatDuration((endedAtMs - startedAtMs) / 1000)})`;
  return {
    Run: [run, mode, status, endReason && `ended by ${endReason}`].filter(Boolean).join(', '),
    Taken: utcText(startedAtMs) + length,
    Tag: tag,
    Comment: comment,
    'Raw files': files.length > 0 ? `${files.join(', ')} (${formatQuantity(bytes, 'B')})` : 'none',
    Setup: `${record.setupName}, version ${record.setupVersion}`,
    'Taken with': `Beamdesk ${record.softwareVersion}`,
  };
}

/** What is wrong with a run's data, and so also with any re-analysis of them. */
export function dataWarnings(database: Connection, { run, status, problem, runEvents }: RunRecord): string[] {
  const { tag, comment } = taggingOf(database, run);
  const changes = listed(runEvents.map(describeRunEvent), 5, '; ');
  return [
    tag === 'bad' && `Run ${run} is tagged as bad. ${comment}`.trim(),
    status !== 'complete' && `Run ${run} is ${status}. ${problem ?? ''}`.trim(),
    changes !== '' && `The conditions changed during the run, and its results are of all of it: ${changes}.`,
  ].filter((warning) => warning !== false);
}

export function runHistory(database: Connection, { run, startedAtMs, endedAtMs, runEvents }: RunRecord): Html[] {
  const changes = runEvents.map((event) => [utcText(event.atMs), describeRunEvent(event)]).reverse();
  return [
    ...timeTable('Changes during the run', ['What'], changes),
    ...alarmBlocks(database, startedAtMs, endedAtMs ?? startedAtMs),
    ...noteBlocks(database, [run]),
  ];
}

export function runSubject(database: Connection, record: RunRecord): Subject {
  const { acquisition, startedAtMs, setupName, setupVersion, readings = [] } = record;
  const setup = setupOf(database, record);
  const share = acquisition ? analysedShare(acquisition) : 1;
  const trigger = acquisition?.trigger;
  const alignment = acceptedAlignment(database, setupVersion);
  const supplies = readings.filter(({ role }) => role === 'bias' || role === 'leakage' || role === 'temperature');
  return {
    marks: taggingOf(database, record.run).tag === 'bad' ? ['tagged as bad'] : [],
    subtitle: `${setupName}, taken ${utcText(startedAtMs)}`,
    warnings: [
      ...dataWarnings(database, record),
      ...(acquisition ? [] : ['No results were stored. A re-analysis makes them from the raw data.']),
      ...(share < 1 ? [`These results are of a sample: only ${formatPercent(share)} of the data were analysed.`] : []),
      ...(acquisition?.conditions.map(({ what }) => what) ?? []),
    ],
    settings: settingParameters(setup.pipeline.kind, 'run', setup.pipeline.settings).map(({ info }) => info),
    setup,
    sources: acquisition?.sources ?? [],
    accounts: [...(acquisition?.recording.accounts ?? []), ...(trigger?.accounts ?? [])],
    provenance: [
      ...facts({
        ...runFacts(database, record),
        'Alignment at the start': alignment?.text,
        'Read back at the end': supplies
          .map(({ path, value, unit }) => `${path} ${formatQuantity(value, unit)}`)
          .join(', '),
        'Back end': trigger && describeBackend(trigger.backend),
      }),
      ...fittedTable(alignment?.report),
    ],
    history: runHistory(database, record),
  };
}
