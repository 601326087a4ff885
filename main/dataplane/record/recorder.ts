import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { RawWriter } from '../../formats/raw/raw-writer.js';
import type { RunEnd, RunHeader, RunRecord } from '../../formats/raw/records.js';
import { nowMs } from '../../runtime/clock.js';
import { loadDefault } from '../../runtime/load-default.js';
import { LinkRings, READER } from '../rings/link-rings.js';
import { type LinkPacket, MergingReader } from '../rings/merging-reader.js';
import { PacketRing } from '../rings/packet-ring.js';
import { BlockWriter, newBlocks } from './block-writer.js';
import type { CreateThinner, Thinner } from './thinner.js';

/** Polling spares the receiver from waking this thread for every packet. */
const POLL_MS = 2;
const PACKETS_PER_TURN = 4096;
/** A packet held for a decision is not on disk, so this counts towards the second that a crash may cost. */
const MAX_HOLD_MS = 600;
const MAX_HOLD_FILL = 0.5;

/** In the selection ring: its `arrivalMs` is the number of packets that the frames before it stand for. */
export const DECIDED_LINK = 0xffff;

export interface RecordingTask {
  rawPath: string;
  header: RunHeader;
  /** The run's start, on the clock of `nowMs`. */
  originMs: number;
  /** Of the `LinkRings`. */
  packets: SharedArrayBuffer;
  /** For triggered recording: a `PacketRing`, and the pipeline's module if it has a `Thinner`. */
  selections?: SharedArrayBuffer;
  thinner?: string;
  maxFileB?: number;
}

export interface RecorderReport {
  bytes: number;
  /** Packets, by source. */
  recorded: number[];
  failed: number[];
  /** Of `recorded`, those that triggered recording replaced by their selected frames. */
  decided: number;
  /** Triggered recording has gone over to keeping every packet. */
  hasGivenUpSelecting: boolean;
  /** It did so because the recorder itself was too slow, and not the reconstruction. */
  hasFallenBehind: boolean;
  error: string | null;
}

/** Writes one run after another. */
export class Recorder {
  private readonly blocks = newBlocks();
  private recording!: Recording;

  async start(task: RecordingTask): Promise<void> {
    const thinner = task.thinner === undefined ? undefined : (await loadDefault<CreateThinner>(task.thinner))();
    const writer = await RawWriter.create(task.rawPath, task.header, task.maxFileB);
    const sources = task.header.links.flatMap((link) => link.sources).length;
    this.recording = new Recording(task, writer, new BlockWriter(writer, this.blocks, sources, task.originMs), thinner);
  }

  note(record: RunRecord): Promise<void> {
    return this.recording.note(record);
  }

  report(): RecorderReport {
    return this.recording.report();
  }

  /** Resolves once the ring has been closed and all its packets are accounted for. */
  drain(): Promise<void> {
    return this.recording.drained;
  }

  async close(end: RunEnd): Promise<RecorderReport> {
    await this.recording.close(end);
    return this.report();
  }
}

/**
 * One run's recording. With triggered recording, packets wait in the ring until the reconstruction has decided on them.
 * Once it lags, dies or misses a packet, those that wait and all later ones are kept as they came.
 */
class Recording {
  readonly drained: Promise<void>;
  private readonly packets: MergingReader;
  private selections: PacketRing | undefined;
  /** Read from the ring, but not yet dealt with. */
  private head: LinkPacket | undefined;
  private decided = 0;
  private hasFallenBehind = false;

  constructor(
    private readonly task: RecordingTask,
    private readonly writer: RawWriter,
    private readonly blocks: BlockWriter,
    private readonly thinner: Thinner | undefined,
  ) {
    this.packets = new MergingReader(new LinkRings(task.packets), READER.recording);
    this.selections = task.selections && new PacketRing(task.selections);
    this.drained = this.run();
  }

  note(record: RunRecord): Promise<void> {
    return this.writer.writeRecord(record, nowMs() - this.task.originMs).catch((error) => this.blocks.fail(error));
  }

  report(): RecorderReport {
    if (this.writer.isDeleted) this.blocks.fail('it has been deleted, and its data with it');
    const { recorded, failed, error } = this.blocks;
    const hasGivenUpSelecting = this.task.selections !== undefined && !this.selections;
    const { decided, hasFallenBehind } = this;
    return { bytes: this.writer.bytes, recorded, failed, decided, hasGivenUpSelecting, hasFallenBehind, error };
  }

  async close(end: RunEnd): Promise<void> {
    await this.note({ kind: 'end', ...end });
    await this.writer.close().catch((error) => this.blocks.fail(error));
  }

  private async run(): Promise<void> {
    const { packets, blocks } = this;
    while (this.head || !packets.isEnded) {
      if (this.selections) await this.keepSelected(this.selections);
      const isBusy = !this.selections && (await this.keepPackets());
      if (blocks.isDue) await blocks.flush();
      await (isBusy ? nextTurn() : sleep(POLL_MS));
    }
    await blocks.finish();
  }

  /** True if more may be waiting. */
  private async keepPackets(): Promise<boolean> {
    const { blocks } = this;
    for (let taken = 0; taken < PACKETS_PER_TURN; taken++) {
      const packet = this.head ?? this.packets.read();
      this.head = undefined;
      if (!packet) return false;
      while (!blocks.add(packet.bytes, packet.link, packet.takenMs)) await blocks.flush();
      blocks.count(packet.source);
    }
    return true;
  }

  private async keepSelected(selections: PacketRing): Promise<void> {
    const { packets, blocks, thinner } = this;
    // Decisions count packets, so they hold only while both readers have seen the same ones.
    const isInStep = (): boolean => packets.account().dropped['ring full'] === 0;
    for (let item = selections.read(); item; item = selections.read()) {
      if (item.link !== DECIDED_LINK && thinner) thinner.takeVerdicts(item.bytes);
      else if (!isInStep()) break;
      else if (item.link === DECIDED_LINK) await this.passDecided(item.arrivalMs);
      else while (!blocks.add(item.bytes, item.link, item.arrivalMs)) await blocks.flush();
    }
    this.head ??= packets.read();
    if (!this.head) return;
    const isOverdue = nowMs() - this.head.takenMs > MAX_HOLD_MS;
    if (!isOverdue && !selections.isEnded && packets.fill < MAX_HOLD_FILL && isInStep()) return;
    // A late reconstruction would have ended the selection before the ring was full.
    this.hasFallenBehind = !isInStep();
    this.selections = undefined;
    await this.keepPackets();
    await blocks.flush();
  }

  /** Goes on until this many of the run's packets are dealt with. */
  private async passDecided(count: number): Promise<void> {
    const { blocks } = this;
    for (; this.decided < count && (this.head ??= this.packets.read()); this.decided++) {
      const { lease, link, source, takenMs } = this.head;
      const kept = this.thinner?.thin(lease, link);
      while (kept && !blocks.add(kept, link, takenMs)) await blocks.flush();
      blocks.count(source);
      this.head = undefined;
    }
  }
}
