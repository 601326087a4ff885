import { RepeatedPacket, repeatPeriodNs } from './repeat-packets.js';
import type { RunStream } from './run-stream.js';

/** Shorter than a heartbeat, since each lap ends with a packet from every source. */
const LEAST_LAP_NS = 4e6;
/** A board sends evenly. Longer bursts would overflow the receiver's socket, so such time is given up. */
const MAX_LAG_NS = 8e6;

/** Notes the packets of a run's first lap, and then sends them again and again with later times: far faster than simulating. */
export class BeamLoop {
  readonly firstLapEndNs: number;
  /** How far it has sent, on the detector's clock; undefined during the first lap. */
  repeatedNs: number | undefined;
  skippedNs = 0;
  /** The part of it that the first lap took. The rest is lag. */
  startUpNs = 0;
  private readonly lapNs: number;
  /** Each is changed in place, and `delayNs` is how far it has been moved. */
  private readonly packets: { stream: RunStream; datagram: RepeatedPacket; atNs: number; delayNs: number }[] = [];
  private next = 0;
  private delayNs = 0;

  constructor(
    private readonly streams: RunStream[],
    clock: { nowNs: number },
  ) {
    const layouts = streams.map(({ source }) => source.layout);
    this.lapNs = repeatPeriodNs(layouts, LEAST_LAP_NS);
    this.firstLapEndNs = clock.nowNs + this.lapNs;
    for (const stream of streams) {
      stream.onPacket = (bytes) => {
        const datagram = new RepeatedPacket(Buffer.from(bytes), stream.source.layout);
        this.packets.push({ stream, datagram, atNs: clock.nowNs, delayNs: 0 });
      };
    }
  }

  /** Call it at the end of the first lap. The time that simulating it took is given up. */
  startRepeating(wallNs: number): void {
    for (const stream of this.streams) {
      stream.flush();
      stream.onPacket = undefined;
    }
    this.delayNs = this.lapNs;
    this.repeatedNs = this.firstLapEndNs;
    this.skipTo(wallNs);
    this.startUpNs = this.skippedNs;
  }

  /** By whole laps, and never within the first. */
  skipTo(timeNs: number): void {
    if (this.repeatedNs === undefined) return;
    const skippedNs = this.lapNs * Math.max(0, Math.floor((timeNs - this.repeatedNs) / this.lapNs));
    this.delayNs += skippedNs;
    this.repeatedNs += skippedNs;
    this.skippedNs += skippedNs;
  }

  repeatUntil(timeNs: number): void {
    this.skipTo(timeNs - MAX_LAG_NS + this.lapNs);
    while (this.packets[this.next].atNs + this.delayNs <= timeNs) {
      const packet = this.packets[this.next];
      packet.datagram.delay(this.delayNs - packet.delayNs);
      packet.delayNs = this.delayNs;
      packet.stream.send(packet.datagram.bytes);
      this.next = (this.next + 1) % this.packets.length;
      if (this.next === 0) this.delayNs += this.lapNs;
    }
    this.repeatedNs = timeNs;
  }
}
