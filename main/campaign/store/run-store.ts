import type { DeviceReading } from '../../../common/devices/devices.js';
import type { AcquisitionStatus, RunEvent } from '../../../common/runs/acquisition.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { RunFlag, RunListing, RunRecord } from '../../../common/runs/runs.js';
import { foundIn, fullCount } from '../../../common/runs/sampling.js';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';
import { HistogramTable, type PackedHistograms } from './histogram-table.js';
import { sampleEventInserts } from './sample-event-table.js';

export type RunBeginning = Pick<
  RunRecord,
  'run' | 'mode' | 'setupName' | 'setupVersion' | 'startedAtMs' | 'softwareVersion' | 'files'
>;

export type RunEnding = Omit<RunRecord, keyof RunBeginning> & Pick<RunRecord, 'files'>;

export type Row<Listing> = Omit<Listing, 'flags' | 'files'> & { flags: string; files: string };

export const LISTING_COLUMNS = `run, status, mode, setup_name AS setupName, setup_version AS setupVersion,
  started_at_ms AS startedAtMs, ended_at_ms AS endedAtMs, end_reason AS endReason, problem,
  flags_json AS flags, files_json AS files, bytes, packets, lost_packets AS lostPackets, events, tracks`;

export function parsedListing<Listing extends RunListing>(row: Row<Listing>): Listing {
  return { ...row, flags: JSON.parse(row.flags) as RunFlag[], files: JSON.parse(row.files) as string[] } as Listing;
}

/** The columns of the run table that follow from a run's account. */
export function countsOf(
  status: AcquisitionStatus,
): Pick<RunListing, 'bytes' | 'packets' | 'lostPackets' | 'events' | 'tracks'> {
  const { sources, recording } = status;
  return {
    bytes: recording.bytes,
    packets: sources.reduce((sum, { recorded }) => sum + recorded, 0),
    lostPackets: sources.reduce((sum, { lost, unrecorded }) => sum + lost + unrecorded, 0),
    events: fullCount(status, 'events')?.count ?? null,
    tracks: foundIn(status, 'tracks'),
  };
}

function eventStatements(run: number, events: readonly RunEvent[], flags: readonly RunFlag[]): Statement[] {
  const insert = 'INSERT OR IGNORE INTO run_events (run, position, at_ms, kind, event_json) VALUES (?, ?, ?, ?, ?)';
  return [
    ...events.map((event, at): Statement => [
      insert,
      run,
      at,
      Math.round(event.atMs),
      event.kind,
      JSON.stringify(event),
    ]),
    ['UPDATE runs SET flags_json = ? WHERE run = ?', JSON.stringify(flags), run],
  ];
}

/** The catalogue of runs. Only the engine that owns the campaign writes to it. */
export class RunStore {
  readonly histograms: HistogramTable;

  constructor(private readonly database: Connection) {
    this.histograms = new HistogramTable(database, 'run_histograms');
  }

  highestNumber(): number {
    return this.database.prepare<[], number | null>('SELECT max(run) FROM runs').pluck().get() ?? 0;
  }

  begin(beginning: RunBeginning): Promise<boolean> {
    return this.database.writes.add([
      `INSERT INTO runs (run, status, mode, setup_name, setup_version, started_at_ms, software_version, files_json)
       VALUES (@run, 'running', @mode, @setupName, @setupVersion, @startedAtMs, @softwareVersion, @files)`,
      { ...beginning, files: JSON.stringify(beginning.files) },
    ]);
  }

  /** Takes all of the run's events so far. */
  saveEvents(run: number, events: readonly RunEvent[], flags: readonly RunFlag[]): void {
    void this.database.writes.add(...eventStatements(run, events, flags));
  }

  saveFlags(run: number, flags: readonly RunFlag[]): void {
    this.saveEvents(run, [], flags);
  }

  /** All or nothing. */
  finish(
    run: number,
    { acquisition, readings, runEvents, flags, files, ...columns }: RunEnding,
    histograms: PackedHistograms = [],
    sampleEvents: readonly DisplayedEvent[] = [],
  ): Promise<boolean> {
    const results: Statement[] = acquisition
      ? [['INSERT INTO run_results VALUES (?, ?)', run, JSON.stringify(acquisition)]]
      : [];
    if (readings) results.push(['INSERT INTO run_readings VALUES (?, ?)', run, JSON.stringify(readings)]);
    return this.database.writes.add(
      [
        `UPDATE runs SET status = @status, ended_at_ms = @endedAtMs, end_reason = @endReason, problem = @problem,
           files_json = @files, bytes = @bytes, packets = @packets, lost_packets = @lostPackets, events = @events,
           tracks = @tracks WHERE run = @run`,
        { ...columns, run, files: JSON.stringify(files) },
      ],
      ...eventStatements(run, runEvents, flags),
      ...results,
      ...this.histograms.inserts(run, histograms),
      ...sampleEventInserts(`run/${run}`, sampleEvents),
    );
  }

  /** Newest first. */
  list(): RunListing[] {
    return this.database
      .prepare<[], Row<RunListing>>(`SELECT ${LISTING_COLUMNS} FROM runs ORDER BY run DESC`)
      .all()
      .map((row) => parsedListing(row));
  }

  files(): Pick<RunListing, 'run' | 'files' | 'flags'>[] {
    return this.database
      .prepare<[], Row<RunListing>>('SELECT run, files_json AS files, flags_json AS flags FROM runs')
      .all()
      .map((row) => parsedListing(row));
  }

  /** The runs that overlap a span, oldest first. */
  during(fromMs: number, toMs: number): Pick<RunListing, 'run' | 'startedAtMs' | 'endedAtMs'>[] {
    return this.database
      .prepare<[number, number], RunListing>(
        `SELECT run, started_at_ms AS startedAtMs, ended_at_ms AS endedAtMs FROM runs
         WHERE started_at_ms <= ? AND (status = 'running' OR ifnull(ended_at_ms, started_at_ms) >= ?) ORDER BY run`,
      )
      .all(toMs, fromMs);
  }

  unfinished(): number[] {
    return this.database.prepare<[], number>("SELECT run FROM runs WHERE status = 'running'").pluck().all();
  }

  get(run: number): RunRecord | undefined {
    const row = this.database
      .prepare<[number], Row<RunListing & { softwareVersion: string; acquisition: string | null }>>(
        `SELECT ${LISTING_COLUMNS}, software_version AS softwareVersion, acquisition_json AS acquisition
         FROM runs LEFT JOIN run_results USING (run) WHERE run = ?`,
      )
      .get(run);
    if (!row) return undefined;
    const runEvents = this.database
      .prepare<[number], string>('SELECT event_json FROM run_events WHERE run = ? ORDER BY position')
      .pluck()
      .all(run)
      .map((json) => JSON.parse(json) as RunEvent);
    const acquisition = row.acquisition === null ? null : (JSON.parse(row.acquisition) as AcquisitionStatus);
    const readings = this.database
      .prepare<[number], string>('SELECT readings_json FROM run_readings WHERE run = ?')
      .pluck()
      .get(run);
    return {
      ...parsedListing<RunListing & { softwareVersion: string }>(row),
      acquisition,
      runEvents,
      ...(readings && { readings: JSON.parse(readings) as DeviceReading[] }),
    };
  }
}
