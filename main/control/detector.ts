import { EventEmitter } from 'node:events';
import type { DeviceMessage, DeviceStatus } from '../../common/devices/devices.js';
import type { DeviceSetup, Setup } from '../../common/setup/setup.js';
import type { ActiveFault, Fault } from '../../common/setup/simulation.js';
import type { Acquisition } from './acquisition/acquisition.js';
import type { Address, DataLink } from '../dataplane/data-link.js';
import { DeviceSet, type DeviceSetOptions } from '../devices/device-set.js';
import type { Emulators } from '../simulation/emulators/emulators.js';
import { Refusal } from './refusal.js';

export type DataPath = Pick<
  Acquisition,
  'ports' | 'histograms' | 'startRun' | 'status' | 'event' | 'changeSetup' | 'note' | 'stopRun' | 'close'
>;

export interface DetectorOptions extends DeviceSetOptions {
  openDataPath: (links: DataLink[], isLowLatency: boolean) => Promise<DataPath>;
  startEmulators: (setup: Setup) => Promise<Emulators>;
}

export function needsEmulators({ simulation }: Setup): boolean {
  return simulation !== undefined && !simulation.external;
}

/** The devices of the open setup, their emulators and the path of their data. Each is started when first needed. */
export class Detector extends EventEmitter<{
  lost: [device: string];
  restored: [device: string, hadLostSettings: boolean];
  message: [DeviceMessage];
}> {
  /** The devices hold the setup, so a change goes to them at once. */
  isConfigured = false;
  faults: ActiveFault[] = [];
  private emulators: Emulators | null = null;
  private devices: DeviceSet | null = null;
  private data: { path: DataPath; key: string } | null = null;

  constructor(private readonly options: DetectorOptions) {
    super();
  }

  get isConnected(): boolean {
    return this.devices !== null;
  }

  get statuses(): DeviceStatus[] {
    return this.devices?.statuses ?? [];
  }

  get hasTripped(): boolean {
    return this.statuses.some(({ conditions }) => conditions.some(({ code }) => code.endsWith('-trip')));
  }

  /** The setup as the drivers need it: with the emulators' addresses, which are never stored. */
  addressed(setup: Setup): Setup {
    return this.emulators?.addressed(setup) ?? setup;
  }

  dataLinks(setup: Setup): DataLink[] {
    return this.devices?.dataLinks(this.addressed(setup)) ?? [];
  }

  decisionAddress(setup: Setup): Address | undefined {
    const addressOf = (device: DeviceSetup): Address | undefined =>
      this.options.kinds.find(({ kind }) => kind === device.kind)?.decisionAddress?.(device);
    return this.addressed(setup).devices.map(addressOf).find(Boolean);
  }

  async connect(setup: Setup): Promise<DeviceSet> {
    if (this.devices) return this.devices;
    if (needsEmulators(setup)) this.emulators ??= await this.options.startEmulators(setup);
    this.devices = new DeviceSet(this.addressed(setup), this.options)
      .on('lost', (device) => this.emit('lost', device))
      .on('message', (message) => this.emit('message', message))
      .on('restored', (device, hadLostSettings) => this.emit('restored', device, hadLostSettings));
    return this.devices;
  }

  /** One serves run after run, for as long as the links and `trigger.low_latency` stay the same. */
  async dataPath(setup: Setup): Promise<DataPath> {
    const links = this.dataLinks(setup);
    // A new path has new ports, which such a device would not hear of.
    const isLowLatency = setup.trigger.lowLatency && !links.some((link) => link.needsPortAtConfigure);
    const key = JSON.stringify([links, isLowLatency]);
    if (this.data?.key !== key) await this.closeDataPath();
    this.data ??= { path: await this.options.openDataPath(links, isLowLatency), key };
    return this.data.path;
  }

  /** Of the emulators. Dead ones have none, and their devices fail the start. */
  async busyThreadIds(): Promise<number[]> {
    return (await this.emulators?.busyThreadIds?.().catch(() => [])) ?? [];
  }

  async configure(setup: Setup, signal: AbortSignal): Promise<void> {
    this.isConfigured = false;
    const devices = await this.connect(setup);
    const needsPorts = this.dataLinks(setup).some((link) => link.needsPortAtConfigure);
    const path = needsPorts ? await this.dataPath(setup) : undefined;
    await devices.configure(this.addressed(setup), signal, path?.ports);
    this.isConfigured = true;
  }

  async apply(setup: Setup): Promise<void> {
    await this.emulators?.update(setup);
    if (this.isConfigured) await this.devices?.apply(this.addressed(setup));
  }

  /** New drivers and links. The emulators go on, as hardware would; only dead ones are replaced. */
  async reconnect(setup: Setup): Promise<void> {
    const wasConnected = this.isConnected;
    await this.disconnect();
    await this.emulators?.update(setup).catch(() => this.close());
    if (wasConnected) await this.connect(setup);
  }

  async inject(fault: Fault): Promise<void> {
    await this.changeFaults((emulators) => emulators.inject(fault));
  }

  async clear(fault: Parameters<Emulators['clear']>[0]): Promise<void> {
    await this.changeFaults((emulators) => emulators.clear(fault));
  }

  /** Changes nothing on real devices. */
  async close(): Promise<void> {
    await this.disconnect();
    await this.emulators?.close();
    this.emulators = null;
    this.faults = [];
  }

  private async disconnect(): Promise<void> {
    const { devices } = this;
    this.devices = null;
    this.isConfigured = false;
    await Promise.all([devices?.close(), this.closeDataPath()]);
  }

  private async closeDataPath(): Promise<void> {
    const { data } = this;
    this.data = null;
    await data?.path.close();
  }

  private async changeFaults(change: (emulators: Emulators) => Promise<void>): Promise<void> {
    const { emulators } = this;
    if (!emulators) {
      throw new Refusal('wrong-state', 'The engine runs no emulators. Open a simulated setup, and configure it.');
    }
    await change(emulators);
    this.faults = (await emulators.truth()).faults;
  }
}
