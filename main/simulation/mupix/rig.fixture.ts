import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth } from '../../../common/setup/simulation.js';
import { DEVICE_KINDS } from '../../devices/kinds.js';
import { MupixReadout, sourceNames } from '../../devices/mupix/driver.js';
import type { ReadoutSettings } from '../../devices/mupix/settings.js';
import type { Device } from '../../devices/device.js';
import { chargeOf, type Hit } from '../../formats/hit-packet.js';
import { HEADER, readHeader, SCINTILLATOR_HIT_WORD, sinceRunStartNs } from '../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../formats/mupix/unpacker.js';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import type { Emulators } from '../emulators/emulators.js';
import { openEmulators } from '../emulators/world.js';

export interface Received {
  source: string;
  run: number;
  sequence: number;
  startClockNs: bigint;
  watermarkNs: number;
  hits: Hit[];
}

export function presetWith(changes: Record<string, string> = {}, preset = 'mupix-desy'): Setup {
  return Object.entries(changes).reduce((setup, [path, text]) => withParameter(setup, path, text), loadSetup(preset));
}

export function until(isMet: () => boolean | Promise<boolean>): Promise<boolean> {
  return vi.waitUntil(isMet, { timeout: 60_000, interval: 10 });
}

/** The real drivers and a listener, around the emulators. */
export class Rig {
  packets: Received[] = [];
  readonly readout: MupixReadout;
  readonly hv: Device;
  readonly lv: Device;
  private readonly socket = createSocket({ type: 'udp4', recvBufferSize: 4e6 });
  private readonly unpacker = new MupixUnpacker();
  private run = 0;

  private constructor(
    readonly setup: Setup,
    readonly emulators: Emulators,
  ) {
    const [readout, ...supplies] = ['readout', 'hv', 'lv'].map(
      (name) => setup.devices.filter((it) => it.name === name)[0],
    );
    this.readout = new MupixReadout(readout as DeviceSetup<ReadoutSettings>, setup);
    [this.hv, this.lv] = supplies.map((it) => DEVICE_KINDS.filter(({ kind }) => kind === it.kind)[0].create(it, setup));
    this.socket.on('message', (bytes) => this.receive(bytes));
  }

  /** Configured, powered and biased, until the test ends. */
  static async open(
    changes: Record<string, string> = {},
    start: (setup: Setup) => Promise<Emulators> = openEmulators,
  ): Promise<Rig> {
    const setup = presetWith({ 'hv.ramp_rate': '5000V/s', 'lv.ramp_rate': '100V/s', ...changes });
    const emulators = await start(setup);
    const rig = new Rig(emulators.addressed(setup), emulators);
    onTestFinished(async () => {
      rig.socket.close();
      await Promise.all([rig.readout.disconnect(), rig.hv.disconnect(), rig.lv.disconnect()]);
      await emulators.close();
    });
    await once(rig.socket.bind(0, '127.0.0.1'), 'listening');
    for (const device of [rig.lv, rig.readout, rig.hv]) {
      await device.connect();
      await device.configure(rig.setup);
      await device.powerUp?.(new AbortController().signal);
    }
    return rig;
  }

  from(source: string): Received[] {
    return this.packets.filter((packet) => packet.source === source);
  }

  hitsOf(source: string): Hit[] {
    return this.from(source).flatMap(({ hits }) => hits);
  }

  async start(): Promise<void> {
    this.packets = [];
    await this.readout.start({ run: ++this.run, dataPort: this.socket.address().port });
  }

  /** Stops, and waits for every packet that is not lost. */
  async finish(): Promise<{ sent: Record<string, number>; truth: EmulatorTruth }> {
    const sent = await this.readout.stop();
    const truth = await this.emulators.truth();
    await until(() => truth.sources.every((it) => this.from(it.name).length >= it.packets - it.lostPackets));
    return { sent, truth };
  }

  /** One run, which lasts until each source has delivered so many packets. */
  async take(packets: number): ReturnType<Rig['finish']> {
    await this.start();
    await until(() => sourceNames(this.setup).every((source) => this.from(source).length >= packets));
    return this.finish();
  }

  private receive(bytes: Buffer): void {
    const header = { source: 0, run: 0, sequence: 0, hits: 0 };
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const refusal = readHeader(bytes, header);
    const plane = this.setup.planes.at(header.source);
    const layout = plane ? this.setup.chips[plane.chip].hitWord : SCINTILLATOR_HIT_WORD;
    if (refusal !== undefined || !this.unpacker.unpack(view, header.hits, header.source, layout)) {
      throw new Error(`The emulator sent a bad packet: ${refusal ?? 'broken markers'}`);
    }
    const { times, words } = this.unpacker;
    const hits = Array.from({ length: header.hits }, (_, slot) => ({
      plane: header.source,
      column: words[4 * slot + 2] >>> 16,
      row: words[4 * slot + 2] & 0xffff,
      charge: chargeOf(words[4 * slot + 3]),
      time: times[2 * slot],
    }));
    this.packets.push({
      ...header,
      source: sourceNames(this.setup)[header.source],
      startClockNs: view.getBigUint64(HEADER.runStart, true),
      watermarkNs: sinceRunStartNs(view, HEADER.watermark),
      hits,
    });
  }
}
