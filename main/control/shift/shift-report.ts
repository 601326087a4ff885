import type { AlarmRecord } from '../../../common/alarms/alarms.js';
import { countText, formatDateTime, formatDuration, formatPercent, NO_VALUE } from '../../../common/text/format.js';
import type { Note, ShiftReport } from '../../../common/logbook/logbook.js';
import type { RunTag } from '../../../common/review/review.js';
import type { RunListing } from '../../../common/runs/runs.js';
import type { AlarmStore } from '../../campaign/store/alarm-store.js';
import type { LogbookStore } from '../../campaign/store/logbook-store.js';
import type { RunStore } from '../../campaign/store/run-store.js';
import type { ScanStore } from '../../campaign/store/scan-store.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import type { TrendStore } from '../../campaign/store/trend-store.js';
import { beamGaps } from './beam-time-gaps.js';
import { accountTime, type Span, type TimedRun } from './beam-time.js';
import { fitToPage, type FullSection } from './fit-to-page.js';
import { scanSection } from './open-scans.js';

const USUAL_SHIFT_MS = 8 * 3600 * 1000;
const ALL = 100_000;
/** The authors of steps that are taken back at the end. What a person accepts of them is in that person's name. */
const PROCEDURE = /^(scan|tuning) \d+$/;

/** All that a report reads. None of it is run control's state, so any connection to the database can serve. */
export interface ReportStores {
  catalogue: Pick<RunStore, 'list'>;
  setupStore: SetupStore;
  scanStore: Pick<ScanStore, 'unfinished'>;
  logbook: Pick<LogbookStore, 'list'>;
  supervision: { alarmHistory: Pick<AlarmStore, 'during'>; trends: Pick<TrendStore, 'read'> };
}

type TaggedRun = RunListing & TimedRun & { tag: RunTag | undefined };

const timeOf = (atMs: number): string => formatDateTime(atMs).slice(5, 16);

function timed(run: RunListing, tag: RunTag | undefined, nowMs: number): TaggedRun {
  const endedAtMs = run.endedAtMs ?? (run.status === 'running' ? nowMs : run.startedAtMs);
  return { ...run, endedAtMs, tag, discarded: tag === 'bad' || tag === 'test' ? `Run tagged ${tag}` : undefined };
}

function timeSection({ goodS, lost }: Pick<ShiftReport, 'goodS' | 'lost'>, spanS: number): FullSection {
  const row = (name: string, timeS: number): string[] => [
    name,
    formatDuration(timeS),
    formatPercent(timeS / (spanS || 1)),
  ];
  return {
    title: 'Beam time',
    columns: ['Spent as', 'Time', 'Share'],
    rows: [row('Good beam time', goodS), ...lost.map(({ cause, lostS }) => row(cause, lostS))],
    remark: 'Good: a run was recording, with beam, without an error alarm, and is not tagged bad or test.',
  };
}

/** A fast campaign samples every run, so that flag alone must not crowd out the runs that went wrong. */
function rankOf({ status, flags }: RunListing): number {
  return (
    4 * Number(status !== 'complete') + 2 * Number(flags.some((flag) => flag !== 'sampled')) + Number(flags.length > 0)
  );
}

function runSection(runs: TaggedRun[]): FullSection {
  const rows = runs.map(({ run, startedAtMs, endedAtMs, status, tag, mode, flags, events, tracks }) => [
    String(run),
    timeOf(startedAtMs),
    formatDuration((endedAtMs - startedAtMs) / 1000),
    countText(events),
    countText(tracks),
    [status, ...(tag ? [`tagged ${tag}`] : []), ...(mode === 'SIMULATION' ? ['simulated'] : []), ...flags]
      .join(', ')
      .replaceAll('-', ' '),
  ]);
  const columns = ['Run', 'Started', 'Length', 'Events', 'Tracks', 'Status'];
  return { title: `Runs taken: ${runs.length}`, columns, rows, ranks: runs.map(rankOf), seeAlso: 'the run table' };
}

function alarmSection(alarms: AlarmRecord[], toMs: number): FullSection {
  const rows = alarms
    .filter(({ clearedAtMs }) => (clearedAtMs ?? Infinity) > toMs)
    .map(({ sinceMs, severity, what, acknowledged }) => [
      timeOf(sinceMs),
      severity,
      what,
      acknowledged?.by ?? 'nobody',
    ]);
  const columns = ['Since', 'Severity', 'What', 'Acknowledged by'];
  return {
    title: `Alarms that still hold: ${rows.length}, of ${alarms.length} in the shift`,
    columns,
    rows,
    seeAlso: 'Alarms',
  };
}

function noteSection(notes: Note[]): FullSection {
  const rows = notes.map(({ atMs, author, run, text, plots }) => [
    timeOf(atMs),
    author,
    String(run ?? NO_VALUE),
    [text, ...plots.map(({ title }) => `[Plot: ${title}]`)].join(' '),
  ]);
  return { title: 'Notes', columns: ['Time', 'By', 'Run', 'Note'], rows };
}

/** Without `fromMs`, since the hand-over before `toMs`; without one, eight hours or since the campaign began. */
export function shiftReport(
  { catalogue, setupStore, scanStore, logbook, supervision }: ReportStores,
  tags: ReadonlyMap<number, RunTag>,
  wanted: { fromMs?: number; toMs?: number },
): ShiftReport {
  const nowMs = Date.now();
  const toMs = Math.min(wanted.toMs ?? nowMs, nowMs);
  const versions = setupStore.list();
  const [opening] = logbook.list({ toMs: toMs - 1, handOversOnly: true, limit: 1 });
  const usualStartMs = opening?.atMs ?? Math.max(toMs - USUAL_SHIFT_MS, versions.at(-1)?.createdAtMs ?? toMs);
  const fromMs = Math.min(wanted.fromMs ?? usualStartMs, toMs);
  const shift: Span = [fromMs, toMs];

  const runs = catalogue.list().map((run) => timed(run, tags.get(run.run), nowMs));
  const alarms = supervision.alarmHistory.during(fromMs, toMs, ALL);
  const notes = logbook.list({ fromMs: fromMs + 1, toMs, limit: ALL });
  const closing = notes.find(({ handedTo }) => handedTo !== null);
  const account = accountTime(shift, runs, beamGaps(supervision.trends, shift), alarms);
  const changes = versions
    .filter(({ createdAtMs, author }) => createdAtMs >= fromMs && createdAtMs <= toMs && !PROCEDURE.test(author))
    .map(({ createdAtMs, author, note }) => [timeOf(createdAtMs), author, note]);
  const scans = scanStore.unfinished().filter(({ createdAtMs }) => createdAtMs <= toMs);
  const plan = closing ?? opening;
  const names = closing ? `, ${closing.author} to ${closing.handedTo}` : opening ? `, ${opening.handedTo}` : '';
  return {
    fromMs,
    toMs,
    title: `Shift of ${formatDateTime(fromMs).slice(0, 16)} to ${formatDateTime(toMs).slice(0, 16)}${names}`,
    ...account,
    sections: fitToPage([
      {
        title: closing || !plan ? 'Remaining plan' : `Plan, as ${plan.author} left it`,
        columns: [],
        rows: [],
        remark: plan?.text || 'None written.',
      },
      ...(scans.length > 0 ? [scanSection(scans, setupStore)] : []),
      timeSection(account, (toMs - fromMs) / 1000),
      runSection(runs.filter(({ startedAtMs, endedAtMs }) => startedAtMs <= toMs && endedAtMs >= fromMs)),
      alarmSection(alarms, toMs),
      { title: 'Settings changed', columns: ['Time', 'By', 'Change'], rows: changes, seeAlso: "the setup's history" },
      noteSection(notes.filter(({ handedTo }) => handedTo === null)),
    ]),
  };
}
