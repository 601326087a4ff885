import type { StageAccount } from '../../common/trigger/trigger.js';
import type { RawPacket } from '../formats/raw/records.js';
import type { Packet, PacketSource } from '../dataplane/rings/packet-source.js';

/** Something to do just before the first packet that arrived at or after this time. */
export interface Cue {
  arrivalMs: number;
  act(): void;
}

/** A run's packets with their recorded arrival times, as fast as they are asked for. */
export class RecordedSource implements PacketSource {
  readonly isReplay = true;
  readonly fill = 0;
  isEnded = false;
  private packetCount = 0;
  private next: IteratorResult<RawPacket> | undefined;

  /** `cues` are in order of time. */
  constructor(
    private readonly packets: Iterator<RawPacket>,
    private readonly cues: Cue[],
  ) {}

  read(): Packet | undefined {
    const next = (this.next ??= this.packets.next());
    if (next.done) {
      this.isEnded = true;
      return undefined;
    }
    if (this.cues[0]?.arrivalMs <= next.value.arrivalMs) {
      this.cues.shift()?.act();
      return undefined;
    }
    this.next = undefined;
    this.packetCount++;
    return next.value;
  }

  /** Silence is judged by the recorded times alone. */
  silentUntilMs(): number {
    return -Infinity;
  }

  wait(): void {}

  account(): StageAccount {
    const received = this.packetCount;
    return { stage: 'raw file', unit: 'packets', received, passed: received, waiting: 0, dropped: {} };
  }
}
