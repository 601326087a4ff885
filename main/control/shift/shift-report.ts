import type { AlarmRecord } from '../../../common/alarms.js';
import { formatCount, formatDateTime, formatDuration, formatPercent, NO_VALUE } from '../../../common/format.js';
import type { Note, ReportSection, ShiftReport } from '../../../common/logbook.js';
import type { RunListing } from '../../../common/runs.js';
import type { Daq } from '../daq.js';
import { accountTime, type Span, type TimedRun } from './beam-time.js';

const USUAL_SHIFT_MS = 8 * 3600 * 1000;
const BEAM_SAMPLE_MS = 2000;
const MAX_BEAM_BUCKETS = 15_000;
const ALL = 100_000;
/** So that the report fits one page. */
const MAX_ROWS = 8;
const MAX_CELL_CHARACTERS = 200;
const MAX_PLAN_CHARACTERS = 1000;

const timeOf = (atMs: number): string => formatDateTime(atMs).slice(5, 16);
const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text);

/** Keeps the first rows, and says where the others are. */
function section(title: string, columns: string[], rows: string[][], view: string): ReportSection {
  const more = rows.length > MAX_ROWS ? `And ${rows.length - MAX_ROWS} more: see ${view}.` : undefined;
  return {
    title,
    columns,
    rows: rows.slice(0, MAX_ROWS).map((row) => row.map((cell) => cut(cell.replace(/\s+/g, ' '), MAX_CELL_CHARACTERS))),
    remark: rows.length === 0 ? 'None.' : more,
  };
}

function spansWithoutBeam({ supervision }: Daq, [fromMs, toMs]: Span): Span[] {
  const bucketMs = Math.max(BEAM_SAMPLE_MS, (toMs - fromMs) / MAX_BEAM_BUCKETS);
  const { atMs, mean } = supervision.trends.read('run.beam', fromMs, toMs, Math.ceil((toMs - fromMs + 1) / bucketMs));
  const spans: [number, number][] = [];
  mean.forEach((share, index) => {
    if (share >= 0.5) return;
    const last = spans.at(-1);
    // A sample speaks for the time since the one before.
    if (last && mean[index - 1] < 0.5) last[1] = atMs[index];
    else spans.push([atMs[index - 1] ?? fromMs, atMs[index]]);
  });
  return spans;
}

function timed(run: RunListing, nowMs: number): RunListing & TimedRun {
  return { ...run, endedAtMs: run.endedAtMs ?? (run.status === 'running' ? nowMs : run.startedAtMs) };
}

function timeSection({ goodS, lost }: Pick<ShiftReport, 'goodS' | 'lost'>, spanS: number): ReportSection {
  const row = (name: string, timeS: number): string[] => [
    name,
    formatDuration(timeS),
    formatPercent(timeS / (spanS || 1)),
  ];
  return {
    title: 'Beam time',
    columns: ['Spent as', 'Time', 'Share'],
    rows: [row('Good beam time', goodS), ...lost.map(({ cause, lostS }) => row(cause, lostS))],
    remark: 'Good: a run was recording, with beam and without an error alarm.',
  };
}

function runSection(runs: (RunListing & TimedRun)[]): ReportSection {
  const rows = runs.map(({ run, startedAtMs, endedAtMs, status, mode, flags, events, tracks }) => [
    String(run),
    timeOf(startedAtMs),
    formatDuration((endedAtMs - startedAtMs) / 1000),
    events === null ? NO_VALUE : formatCount(events),
    tracks === null ? NO_VALUE : formatCount(tracks),
    [status, ...(mode === 'SIMULATION' ? ['simulated'] : []), ...flags].join(', ').replaceAll('-', ' '),
  ]);
  const columns = ['Run', 'Started', 'Length', 'Events', 'Tracks', 'Status'];
  return section(`Runs taken: ${runs.length}`, columns, rows, 'the run table');
}

function alarmSection(alarms: AlarmRecord[], toMs: number): ReportSection {
  const rows = alarms
    .filter(({ clearedAtMs }) => (clearedAtMs ?? Infinity) > toMs)
    .map(({ sinceMs, severity, what, acknowledged }) => [
      timeOf(sinceMs),
      severity,
      what,
      acknowledged?.by ?? 'nobody',
    ]);
  const columns = ['Since', 'Severity', 'What', 'Acknowledged by'];
  return section(`Open alarms: ${rows.length}, of ${alarms.length} in the shift`, columns, rows, 'Alarms');
}

function noteSection(notes: Note[]): ReportSection {
  const rows = notes.map(({ atMs, author, run, text, plots }) => [
    timeOf(atMs),
    author,
    String(run ?? NO_VALUE),
    [text, ...plots.map(({ title }) => `[Plot: ${title}]`)].join(' '),
  ]);
  return section('Notes', ['Time', 'By', 'Run', 'Note'], rows, 'the logbook');
}

/** Without `fromMs`, since the hand-over before `toMs`; without one, eight hours or since the campaign began. */
export function shiftReport(daq: Daq, wanted: { fromMs?: number; toMs?: number }, nowMs = Date.now()): ShiftReport {
  const { logbook, supervision } = daq;
  const toMs = Math.min(wanted.toMs ?? nowMs, nowMs);
  const versions = daq.setupStore.list();
  const [opening] = logbook.list({ toMs: toMs - 1, handOversOnly: true, limit: 1 });
  const usualStartMs = opening?.atMs ?? Math.max(toMs - USUAL_SHIFT_MS, versions.at(-1)?.createdAtMs ?? toMs);
  const fromMs = Math.min(wanted.fromMs ?? usualStartMs, toMs);
  const shift: Span = [fromMs, toMs];

  const runs = daq.catalogue.list().map((run) => timed(run, nowMs));
  const alarms = supervision.alarmHistory.during(fromMs, toMs, ALL);
  const notes = logbook.list({ fromMs: fromMs + 1, toMs, limit: ALL });
  const closing = notes.find(({ handedTo }) => handedTo !== null);
  const account = accountTime(shift, runs, spansWithoutBeam(daq, shift), alarms);
  const changes = versions
    .filter(({ createdAtMs }) => createdAtMs >= fromMs && createdAtMs <= toMs)
    .map(({ createdAtMs, author, note }) => [timeOf(createdAtMs), author, note]);
  const plan = closing ?? opening;
  const names = closing ? `, ${closing.author} to ${closing.handedTo}` : opening ? `, ${opening.handedTo}` : '';
  return {
    fromMs,
    toMs,
    title: `Shift of ${formatDateTime(fromMs).slice(0, 16)} to ${formatDateTime(toMs).slice(0, 16)}${names}`,
    ...account,
    sections: [
      {
        title: closing || !plan ? 'Remaining plan' : `Plan, as ${plan.author} left it`,
        columns: [],
        rows: [],
        remark: cut(plan?.text || 'None written.', MAX_PLAN_CHARACTERS),
      },
      timeSection(account, (toMs - fromMs) / 1000),
      runSection(runs.filter(({ startedAtMs, endedAtMs }) => startedAtMs <= toMs && endedAtMs >= fromMs)),
      alarmSection(alarms, toMs),
      section('Settings changed', ['Time', 'By', 'Change'], changes, "the setup's history"),
      noteSection(notes.filter(({ handedTo }) => handedTo === null)),
    ],
  };
}
