import type { HitWordLayout } from '../../../common/setup/chip.js';
import {
  DEFAULT_PACKET_BYTES,
  HEADER,
  HEADER_BYTES,
  MARKER_TIME_BITS,
  MAX_HITS_PER_MARKER,
  MUPIX_MAGIC,
  MUPIX_VERSION,
  toGray,
} from './packet.js';

const MARKER_TIME_MASK = 2 ** MARKER_TIME_BITS - 1;
/** Half of what a marker can tell apart, which leaves room for its lead over its hits. */
const PACKET_REACH_BINS = 2 ** (MARKER_TIME_BITS - 2);

export interface StreamStart {
  run: number;
  /** The board clock when the run starts. */
  startClockNs: bigint;
  maxPacketBytes?: number;
  /** A board starts at 0; another value rehearses the wrap. */
  firstSequence?: number;
}

/** Makes one source's datagrams for one run, in one buffer that it reuses. Times are ns since the run's start. */
export class MupixEncoder {
  packetsSent = 0;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly firstSequence: number;
  private length = HEADER_BYTES;
  private hits = 0;
  private clockBin = 0;
  private markerAt = 0;
  private markerBin = 0;
  private markerHits = 0;
  private watermarkNs = 0;

  constructor(
    source: number,
    private readonly layout: HitWordLayout,
    start: StreamStart,
    /** The bytes are valid only during the call. */
    private readonly send: (bytes: Uint8Array) => void,
  ) {
    this.bytes = new Uint8Array(start.maxPacketBytes ?? DEFAULT_PACKET_BYTES);
    this.view = new DataView(this.bytes.buffer);
    this.firstSequence = start.firstSequence ?? 0;
    this.view.setUint16(HEADER.magic, MUPIX_MAGIC, true);
    this.view.setUint8(HEADER.version, MUPIX_VERSION);
    this.view.setUint8(HEADER.source, source);
    this.view.setUint32(HEADER.run, start.run, true);
    this.view.setBigUint64(HEADER.runStart, start.startClockNs, true);
  }

  /** In any order of time, but not before the watermark. Sends a packet if one is full. `totNs` saturates. */
  add(column: number, row: number, timeNs: number, totNs = 0): void {
    const { layout, view } = this;
    const { time, tot } = layout;
    const bin = Math.floor(timeNs / time.binNs);
    const isOutOfReach = this.hits > 0 && Math.abs(bin - this.clockBin) > PACKET_REACH_BINS;
    if (isOutOfReach || this.length + 8 > this.bytes.length) this.flush();
    if (this.hits === 0) this.clockBin = bin;

    const timeMask = (1 << time.bits) - 1;
    const age = this.markerBin - bin;
    if (this.hits === 0 || age < 0 || age > timeMask || this.markerHits === MAX_HITS_PER_MARKER) {
      // Most of a turn ahead: later hits share the marker, and so do slightly earlier ones.
      this.markerBin = bin + timeMask - (timeMask >> 2);
      this.markerAt = this.length;
      this.markerHits = 0;
      this.length += 4;
    }
    view.setUint32(this.markerAt, (++this.markerHits << MARKER_TIME_BITS) | (this.markerBin & MARKER_TIME_MASK), true);

    const stamp = time.isGray ? toGray(bin & timeMask) : bin & timeMask;
    let word = (column << layout.column.shift) | (row << layout.row.shift) | (stamp << time.shift);
    if (tot) {
      const steps = Math.max(0, Math.min(Math.floor(totNs / tot.binNs), (1 << tot.bits) - 1));
      word |= (tot.isGray ? toGray(steps) : steps) << tot.shift;
    }
    view.setUint32(this.length, word, true);
    this.length += 4;
    this.hits++;
  }

  /** Promises that no hit added from now on is earlier. The next packet carries it. */
  advance(watermarkNs: number): void {
    this.watermarkNs = Math.max(this.watermarkNs, Math.floor(watermarkNs));
  }

  /** Sends the hits held, or a heartbeat if there are none. */
  flush(): void {
    const { view } = this;
    view.setUint32(HEADER.sequence, this.firstSequence + this.packetsSent++, true);
    view.setUint16(HEADER.hits, this.hits, true);
    this.writeClock(
      HEADER.clock,
      this.hits > 0 ? Math.floor(this.clockBin * this.layout.time.binNs) : this.watermarkNs,
    );
    this.writeClock(HEADER.watermark, this.watermarkNs);
    const packet = this.bytes.subarray(0, this.length);
    this.length = HEADER_BYTES;
    this.hits = 0;
    this.send(packet);
  }

  private writeClock(field: number, sinceStartNs: number): void {
    const { view } = this;
    const sum = view.getUint32(HEADER.runStart, true) + sinceStartNs;
    view.setUint32(field, sum >>> 0, true);
    view.setUint32(field + 4, view.getUint32(HEADER.runStart + 4, true) + Math.floor(sum / 2 ** 32), true);
  }
}
