import { crc32 } from 'node:zlib';
import { INDEX_EVENTS, type LinkFormat, type PacketIdentity, type PacketIndexer } from '../../formats/link-format.js';
import type { DataLink } from '../data-link.js';
import { type LinkRings, packetWords, RECORD } from '../rings/link-rings.js';
import { arrivalAt, LinkWriter, RECORD_HEADER_BYTES, recordBytes } from '../rings/link-writer.js';
import { SequenceAccount } from './sequence-account.js';

export interface ReceivedSource {
  received: number;
  missing: number;
  overtaken?: number;
  duplicates: number;
  reusedNumbers: number;
  stuckBit: number | null;
  otherRun: number;
  hits: number;
  /** Found no room in the recording ring. */
  overflowed: number;
}

class SourceCounts {
  readonly sequence = new SequenceAccount();
  hits = 0;
  events = 0;
  overflowed = 0;
}

/** Accounts for one link's packets, indexes them and passes them to its ring. What strays in between runs counts in the next. */
export class LinkIntake {
  /** There during a run. */
  writer: LinkWriter | undefined;
  malformedPackets = 0;
  firstArrivalMs = Infinity;
  lastArrivalMs = -Infinity;
  private run = 0;
  private sources: SourceCounts[] = [];
  private readonly otherRun: number[];
  private readonly isUnnumbered: boolean;
  private readonly indexer: PacketIndexer | undefined;
  private readonly identity: PacketIdentity = { source: 0, run: 0, sequence: 0, hits: 0 };

  /** `firstSource` is the place of the link's first source among those of all links. An inlet has no `format`. */
  constructor(
    readonly link: Pick<DataLink, 'sources' | 'isUncounted'>,
    readonly number: number,
    private readonly firstSource: number,
    readonly format?: LinkFormat,
  ) {
    this.otherRun = link.sources.map(() => 0);
    this.indexer = format?.indexer;
    // A device that takes no commands knows neither the run's number nor when it began.
    this.isUnnumbered = !format || (format.isUnnumbered ?? link.isUncounted ?? false);
  }

  begin(run: number, rings: LinkRings, isRecorded: boolean): void {
    this.run = run;
    this.sources = this.link.sources.map(() => new SourceCounts());
    [this.firstArrivalMs, this.lastArrivalMs] = [Infinity, -Infinity];
    this.writer = new LinkWriter(rings, this.number);
    this.writer.queues.recording.isOpen = isRecorded;
  }

  end(): void {
    this.writer = undefined;
    this.otherRun.fill(0);
    this.malformedPackets = 0;
  }

  /** The most that a packet of this length needs in the ring. */
  recordBytes(lengthBytes: number): number {
    return recordBytes(lengthBytes, this.indexer?.maxWords(lengthBytes) ?? 0);
  }

  /** Copies a packet into the ring. An inlet names the source, and a datagram holds it. */
  take(bytes: Uint8Array, arrivalMs = NaN, source = 0): void {
    const { writer } = this;
    source = this.admit(bytes, source);
    if (source < 0 || !writer) return;
    if (writer.reserve(this.recordBytes(bytes.length)) === 0) {
      if (!writer.drop()) this.sources[source].overflowed++;
      return;
    }
    writer.rings.bytes.set(bytes, writer.at + RECORD_HEADER_BYTES);
    writer.rings.doubles[arrivalAt(writer.at)] = arrivalMs;
    this.commit(writer, writer.at, bytes.length, source);
  }

  /** For a datagram that the kernel has written to a record at `at`, in room that is reserved. It has its time. */
  takeInPlace(writer: LinkWriter, at: number, lengthBytes: number): void {
    let source = 0;
    if (this.indexer) this.sources[source].sequence.received++;
    else source = this.admit(new Uint8Array(writer.rings.memory, at + RECORD_HEADER_BYTES, lengthBytes), source);
    if (source >= 0) this.commit(writer, at, lengthBytes, source);
  }

  /** A packet of a run that has ended. */
  stray(source: number): void {
    this.otherRun[source]++;
  }

  /** Of the source that has sent most. */
  get events(): number {
    return Math.max(0, ...this.sources.map(({ events }) => events));
  }

  report(): ReceivedSource[] {
    return this.sources.map(({ sequence, hits, overflowed }, source) => {
      const { received, missing, overtaken, duplicates, reusedNumbers, stuckBit } = sequence;
      const otherRun = this.otherRun[source];
      return { received, missing, overtaken, duplicates, reusedNumbers, stuckBit, otherRun, hits, overflowed };
    });
  }

  /** Counts the packet. Returns its source, or -1 if it is not to be kept. */
  private admit(bytes: Uint8Array, source: number): number {
    const { format, identity } = this;
    if (format && !(format.inspect(bytes, identity) && (source = identity.source) < this.otherRun.length)) {
      this.malformedPackets++;
      return -1;
    }
    if (!this.writer || (!this.isUnnumbered && this.run !== identity.run)) {
      this.stray(source);
      return -1;
    }
    const counts = this.sources[source];
    if (this.isUnnumbered) counts.sequence.received++;
    else if (!counts.sequence.admit(identity.sequence, crc32(bytes))) return -1;
    counts.hits += identity.hits;
    return source;
  }

  private commit(writer: LinkWriter, at: number, lengthBytes: number, source: number): void {
    const { integers, doubles } = writer.rings;
    const counts = this.sources[source];
    const packetWord = (at >> 2) + RECORD.size;
    const indexWord = packetWord + packetWords(lengthBytes);
    const indexWords = this.indexer?.write(integers, packetWord, lengthBytes, indexWord) ?? 0;
    if (indexWords > 0) counts.events += integers[indexWord + INDEX_EVENTS];
    if (!writer.commit(at, lengthBytes, indexWords, this.firstSource + source)) counts.overflowed++;
    this.lastArrivalMs = doubles[arrivalAt(at)];
    this.firstArrivalMs = Math.min(this.firstArrivalMs, this.lastArrivalMs);
  }
}
