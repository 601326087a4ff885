import type { AcquisitionStatus, RunEvent, RunStatus } from '../../../common/runs/acquisition.js';
import { InputError } from '../../../common/text/errors.js';
import type { Setup } from '../../../common/setup/setup.js';
import { RECORD_CHANNEL } from './mcap-layout.js';
import { packetsIn } from './packet-block.js';
import { type OnDamage, RawFile } from './raw-file.js';
import { RAW_FORMAT_VERSION, type RawPacket, type RunHeader, type RunRecord } from './records.js';

export interface SetupChange {
  setup: Setup;
  /** Since the start of the run. */
  arrivalMs: number;
  /** The first event reconstructed with it, where a replay builds the same events. */
  atEvent?: number;
}

/** All that a raw file says about its run. */
export interface RunSummary extends RunHeader {
  /** `interrupted` if the file records no end. */
  status: Exclude<RunStatus, 'running'>;
  /** Of an interrupted run: the time of its last chunk. */
  endedAtMs: number;
  reason: string | null;
  problems: string[];
  events: RunEvent[];
  changes: SetupChange[];
  /** Of an interrupted run: the last accounts that were noted, if any. */
  final: AcquisitionStatus | null;
  sizeB: number;
  /** False until `recoverRawFile` has given the file its index. */
  isClosed: boolean;
}

export function readRunHeader(path: string): RunHeader {
  return RawFile.read(path, headerOf);
}

/** Reads no packets, so it is quick on large files. Damage that it meets is among the `problems`. */
export function readRunSummary(path: string): RunSummary {
  return RawFile.read(path, (file) => {
    const header = headerOf(file);
    const summary: RunSummary = {
      ...header,
      status: 'interrupted',
      endedAtMs: header.startedAtMs,
      reason: null,
      problems: [],
      events: [],
      changes: [],
      final: null,
      sizeB: file.sizeB,
      isClosed: file.isClosed,
    };
    const damage: string[] = [];
    const onDamage: OnDamage = (problem) => damage.push(problem);
    for (const chunk of file.chunks(onDamage)) {
      summary.endedAtMs = Math.max(summary.endedAtMs, Number(chunk.timeNs / 1_000_000n));
      const data = chunk.channel === RECORD_CHANNEL && file.data(chunk, onDamage);
      if (data) addRecord(summary, recordIn(data));
    }
    return damage.length > 0 ? withDamage(summary, damage) : summary;
  });
}

/** Streams the packets in the order in which they were stored. */
export function* readPackets(
  path: string,
  onProgress?: (share: number) => void,
  onDamage?: OnDamage,
): Generator<RawPacket> {
  const file = new RawFile(path);
  try {
    headerOf(file);
    for (const chunk of file.chunks(onDamage)) {
      onProgress?.(chunk.offset / file.sizeB);
      // The channel number is believed only once the checksum has covered it.
      const data = file.data(chunk, onDamage);
      if (data && chunk.channel !== RECORD_CHANNEL) yield* packetsIn(data);
    }
    onProgress?.(1);
  } finally {
    file.close();
  }
}

/** Adds each damage to the notes once, however often the file is read. */
export function notingDamage(notes: string[]): OnDamage {
  return (problem) => notes.includes(`${problem}.`) || notes.push(`${problem}.`);
}

function withDamage(summary: RunSummary, damage: string[]): RunSummary {
  return {
    ...summary,
    status: summary.status === 'complete' ? 'incomplete' : summary.status,
    problems: [...summary.problems, ...damage],
    // Events no longer have the numbers that they had online.
    changes: summary.changes.map(({ setup, arrivalMs }) => ({ setup, arrivalMs })),
  };
}

function recordIn(data: Buffer): RunRecord {
  return JSON.parse(data.toString()) as RunRecord;
}

function headerOf(file: RawFile): RunHeader {
  const [first] = file.chunks();
  if (!first) throw new InputError(file.path, 'the file ends before its header does', 'It holds no data: delete it');
  const { kind, ...header } = recordIn(file.data(first)!) as RunHeader & { kind: string };
  if (kind !== 'header' || header.formatVersion > RAW_FORMAT_VERSION) {
    throw new InputError(
      file.path,
      `it is in raw format ${header.formatVersion}, and this release reads up to ${RAW_FORMAT_VERSION}`,
      'Read it with a newer Beamdesk',
    );
  }
  return header;
}

/** Kinds that a later release has added are passed over. */
function addRecord(summary: RunSummary, record: RunRecord): void {
  if (record.kind === 'event') summary.events.push(record.event);
  if (record.kind === 'setup') summary.changes.push({ setup: record.setup, arrivalMs: record.arrivalMs });
  if (record.kind === 'swap' && record.change <= summary.changes.length) {
    summary.changes[record.change - 1].atEvent = record.atEvent;
  }
  if (record.kind === 'accounts') summary.final = record.accounts;
  if (record.kind === 'end') {
    const { status, endedAtMs, reason, problems, final } = record;
    Object.assign(summary, { status, endedAtMs, reason, problems, final });
  }
}
