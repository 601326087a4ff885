import { dacCode } from '../../../common/setup/chip.js';
import type { DeviceReport } from '../../../common/devices/devices.js';
import { InputError } from '../../../common/text/errors.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { AddressTable } from '../../protocols/ipbus/address-table.js';
import { IpbusClient, IpbusRestartError } from '../../protocols/ipbus/client.js';
import { fieldOf } from '../../protocols/ipbus/transactions.js';
import { UdpLink } from '../../protocols/ipbus/udp-link.js';
import { SCINTILLATOR_SOURCE_NAME } from '../../formats/mupix/packet.js';
import { ALL_PIXELS, REGISTER_MAP_VERSION } from '../../formats/mupix/registers.js';
import type { Device, RunStart } from '../device.js';
import { type BoardState, checkAddressTable, type PlaneState, ReadoutBoard } from './board.js';
import { differences, type PlaneImage, planeImage } from './plane-image.js';
import { Reporter } from './reporter.js';
import { addressTableOf, type ReadoutSettings } from './settings.js';

/** How long a restoration stays among the conditions. */
const RESTORED_NOTICE_MS = 60_000;

export interface PulseTrain {
  count: number;
  periodNs: number;
  /** row * columns + column; all pixels if absent. */
  pixel?: number;
}

export function sourceNames(setup: Setup): string[] {
  return [...setup.planes.map(({ geometry }) => geometry.name), SCINTILLATOR_SOURCE_NAME];
}

/** Drives a readout board whose ports hold the setup's planes, in their order. */
export class MupixReadout implements Device {
  private readonly name: string;
  private readonly table: AddressTable;
  private readonly reporter: Reporter;
  private settings: ReadoutSettings;
  private images: PlaneImage[];
  private connection: { link: UdpLink; board: ReadoutBoard } | undefined;
  private ports = 0;
  private isConfigured = false;
  private run: number | undefined;
  /** From a start until a ramp-down. Otherwise chips may well be without power, and that is no alarm. */
  private expectsPower = false;
  private readonly restoredAtMs = new Map<string, number>();

  constructor(
    device: DeviceSetup<ReadoutSettings>,
    private setup: Setup,
  ) {
    this.name = device.name;
    this.settings = device.settings;
    this.table = addressTableOf(device.settings, setup);
    checkAddressTable(this.table);
    this.images = imagesOf(setup);
    this.reporter = new Reporter(this.name, fieldOf(this.table.get('plane.link.errors'), -1));
  }

  private get board(): ReadoutBoard {
    if (!this.connection) throw new Error(`${this.name} is not connected`);
    return this.connection.board;
  }

  async connect(): Promise<void> {
    await this.disconnect();
    const { host, port, replyTimeoutS } = this.settings;
    const link = await UdpLink.open(host, port, 1000 * replyTimeoutS);
    this.connection = { link, board: new ReadoutBoard(new IpbusClient(link), this.table) };
    this.reporter.forgetCounts();
    try {
      this.ports = await this.board.identify();
    } catch (error) {
      link.close();
      throw error;
    }
  }

  disconnect(): Promise<void> {
    this.connection?.link.close();
    this.connection = undefined;
    return Promise.resolve();
  }

  async poll(): Promise<DeviceReport> {
    const { board, planes } = await this.acrossRestart(() => this.readAndRestore());
    const views = planes.map((state, port) => {
      const image = this.images[port];
      const wasRestored = performance.now() - (this.restoredAtMs.get(image.name) ?? -Infinity) < RESTORED_NOTICE_MS;
      return { image, state, isApplied: this.isConfigured, wasRestored, expectsPower: this.expectsPower };
    });
    const identity = `MuPix readout, register map ${REGISTER_MAP_VERSION}, ${this.ports} ports`;
    return { identity, ...this.reporter.report(board, views, this.run) };
  }

  async configure(setup: Setup): Promise<void> {
    this.adopt(setup);
    this.run = undefined;
    this.restoredAtMs.clear();
    await this.acrossRestart(async () => {
      // An engine that died may have left it running.
      await this.board.stopAndFlush(setup.run.deviceTimeoutS);
      await this.writeSettings(true);
    });
    this.isConfigured = true;
  }

  async apply(setup: Setup): Promise<void> {
    this.adopt(setup);
    if (this.isConfigured) await this.acrossRestart(() => this.writeSettings(false));
  }

  async verify(): Promise<boolean> {
    return (await this.acrossRestart(() => this.readAndRestore())).hadLost;
  }

  async start({ run, dataPort }: RunStart): Promise<void> {
    if (!this.isConfigured || dataPort === undefined)
      throw new Error(`${this.name} needs its settings and a data port to start`);
    await this.acrossRestart(async () => {
      await this.board.stopAndFlush(this.setup.run.deviceTimeoutS);
      await this.readAndRestore();
      await this.board.writeVerified({
        'data.host': this.settings.dataHost.split('.').reduce((address, byte) => 256 * address + Number(byte), 0),
        'data.port': dataPort,
        'data.max_bytes': 4 * Math.floor(this.settings.maxPacketB / 4),
        'run.planes': this.images.length,
        'run.number': run,
      });
      await this.board.writeVerified({ 'run.enable': 1 });
    });
    this.run = run;
    this.expectsPower = true;
    // What was restored before the start has spoilt no data of this run.
    this.restoredAtMs.clear();
  }

  expectPowerLoss(): void {
    this.expectsPower = false;
  }

  async stop(): Promise<Record<string, number>> {
    const names = sourceNames(this.setup);
    const [[run], sent] = await this.acrossRestart(async () => {
      await this.board.stopAndFlush(this.setup.run.deviceTimeoutS);
      return this.board.access({}, ['run.number', ['run.packets_sent', names.length]]);
    });
    const ourRun = this.run ?? run;
    this.run = undefined;
    // A board that lost power has forgotten its counts; zeros would pass for the truth.
    return run === ourRun ? Object.fromEntries(names.map((name, source) => [name, sent[source]])) : {};
  }

  /** Starts to inject the plane's injection voltage. The hits arrive in the run's stream. */
  async pulse(plane: string, { count, periodNs, pixel }: PulseTrain): Promise<void> {
    const port = this.portOf(plane);
    const { columns, rows } = this.images[port].chip;
    const limits = [
      ['count', count, 0, 2 ** 32 - 1],
      ['period', periodNs, 1, 2 ** 32 - 1],
      ['pixel', pixel ?? 0, 0, columns * rows - 1],
    ] as const;
    for (const [what, value, min, max] of limits) {
      if (Number.isInteger(value) && value >= min && value <= max) continue;
      throw new InputError(
        plane,
        `the pulser's ${what} cannot be ${value}`,
        `Use a whole number from ${min} to ${max}`,
      );
    }
    await this.board.access({
      'plane.select': port,
      'plane.pulser.pixel': pixel ?? ALL_PIXELS,
      'plane.pulser.period': periodNs,
      'plane.pulser.count': count,
    });
  }

  /** Holds until the next `configure` or `apply`. Returns the injection before. */
  async setInjection(plane: string, injectionV: number): Promise<number> {
    const port = this.portOf(plane);
    const image = this.images[port];
    const injection = dacCode(image.chip.injection, injectionV);
    this.images[port] = { ...image, injection, plane: { ...image.plane, injectionV } };
    const [[held]] = await this.board.access({ 'plane.select': port, 'plane.injection': injection }, [
      'plane.injection',
    ]);
    if (held !== injection) throw new Error(`${plane} does not hold its injection`);
    return image.plane.injectionV;
  }

  /** The plane's hit counter, which wraps, and the board clock at one instant. */
  async countHits(plane: string): Promise<{ hits: number; clockNs: bigint }> {
    const writes = { 'plane.select': this.portOf(plane), 'board.latch': 1 };
    const [[low, high], [hits]] = await this.board.access(writes, [['board.clock', 2], 'plane.hits']);
    return { hits, clockNs: (BigInt(high) << 32n) | BigInt(low) };
  }

  async pulsesToCome(plane: string): Promise<number> {
    return (await this.board.access({ 'plane.select': this.portOf(plane) }, ['plane.pulser.count']))[0][0];
  }

  private portOf(plane: string): number {
    const names = this.images.map(({ name }) => name);
    if (!names.includes(plane)) throw new InputError(plane, 'there is no such plane', `Use one of ${names.join(', ')}`);
    return names.indexOf(plane);
  }

  /** Checks the whole setup before it keeps any of it. */
  private adopt(setup: Setup): void {
    const images = imagesOf(setup);
    if (this.connection && images.length > this.ports) {
      throw new InputError(
        this.name,
        `the board has ${this.ports} ports for ${images.length} planes`,
        'Remove planes from the setup',
      );
    }
    const settings = setup.devices.find(({ name }) => name === this.name)?.settings as ReadoutSettings | undefined;
    [this.setup, this.images, this.settings] = [setup, images, settings ?? this.settings];
  }

  private async writeSettings(isEverything: boolean): Promise<void> {
    await this.writeWindow();
    for (const [port, image] of this.images.entries()) {
      await this.board.writePlane(port, image, isEverything ? undefined : await this.readPlane(port));
      const state = await this.readPlane(port);
      const wrong = differences(image, state);
      // A chip without power holds nothing yet. Polls object to a start, and write again until it does.
      if (wrong.length > 0 && state.isLocked) throw new Error(`${image.name} does not hold its ${wrong.join(', ')}`);
    }
  }

  private async readAndRestore(): Promise<{ board: BoardState; planes: PlaneState[]; hadLost: boolean }> {
    const board = await this.board.latch();
    let hadLost = this.isConfigured && board.windowNs !== Math.round(this.settings.coincidenceWindowNs);
    if (hadLost) await this.writeWindow();
    const planes: PlaneState[] = [];
    for (const [port, image] of this.images.slice(0, this.ports).entries()) {
      planes[port] = await this.readPlane(port);
      if (!this.isConfigured || differences(image, planes[port]).length === 0) continue;
      hadLost = true;
      if (this.expectsPower) this.restoredAtMs.set(image.name, performance.now());
      await this.board.writePlane(port, image, planes[port]);
      planes[port] = await this.readPlane(port);
    }
    return { board, planes, hadLost };
  }

  private readPlane(port: number): Promise<PlaneState> {
    return this.board.readPlane(port, this.images[port].dacs.length);
  }

  private writeWindow(): Promise<void> {
    return this.board.writeVerified({ 'scintillators.window': Math.round(this.settings.coincidenceWindowNs) });
  }

  /** For steps that may be done twice: a board that has restarted is taken from the top. */
  private async acrossRestart<Result>(step: () => Promise<Result>): Promise<Result> {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof IpbusRestartError)) throw error;
      this.reporter.forgetCounts();
      this.ports = await this.board.identify();
      return step();
    }
  }
}

function imagesOf({ planes, chips }: Setup): PlaneImage[] {
  return planes.map((plane) => planeImage(plane, chips[plane.chip]));
}
