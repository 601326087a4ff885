import type { HitWordLayout } from '../../../common/setup/chip.js';
import type { EmulatorTruth } from '../../../common/setup/simulation.js';
import { MupixEncoder, type StreamStart } from '../../formats/mupix/encoder.js';
import { HEADER } from '../../formats/mupix/packet.js';
import type { HitSink } from './counting.js';
import type { FaultyLink } from '../emulators/faulty-link.js';

export interface StreamSettings extends StreamStart {
  /** When the run starts, on the detector's clock. */
  startNs: number;
  host: string;
  port: number;
}

export interface SourceSettings {
  name: string;
  layout: HitWordLayout;
  /** How far a hit can precede its particle. */
  leadNs: number;
}

/** One source's packets in one run, and the exact count of them. */
export class RunStream implements HitSink {
  readonly sent: EmulatorTruth['sources'][number];
  /** Sees each packet as it is made. */
  onPacket: ((bytes: Uint8Array) => void) | undefined;
  private readonly encoder: MupixEncoder;
  private isEnding = false;

  constructor(
    number: number,
    readonly source: SourceSettings,
    private readonly settings: StreamSettings,
    private readonly link: FaultyLink,
  ) {
    this.sent = { name: source.name, packets: 0, hits: 0, lostPackets: 0 };
    this.encoder = new MupixEncoder(number, source.layout, settings, (bytes) => {
      this.onPacket?.(bytes);
      this.send(Buffer.from(bytes));
    });
  }

  add(column: number, row: number, timeNs: number, totNs: number): void {
    this.encoder.add(column, row, Math.max(0, timeNs - this.settings.startNs), totNs);
  }

  /** Everything before `nowNs` has been made. */
  advance(nowNs: number): void {
    this.encoder.advance(nowNs - this.settings.startNs - this.source.leadNs);
  }

  flush(): void {
    this.encoder.flush();
  }

  end(): void {
    this.isEnding = true;
    this.flush();
  }

  /** Gives the packet the next number. */
  send(bytes: Buffer): void {
    const { sent, link } = this;
    const { host, port, firstSequence = 0 } = this.settings;
    const sequence = (firstSequence + sent.packets++) >>> 0;
    sent.hits = (sent.hits ?? 0) + bytes.readUInt16LE(HEADER.hits);
    bytes.writeUInt32LE(link.sequenceOf(sent.name, sequence), HEADER.sequence);
    if (!link.send({ source: sent.name, bytes, host, port }, this.isEnding)) sent.lostPackets++;
  }
}
