import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlledValue, DeviceReport } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import { type Configuration, parseConfiguration } from '../../formats/eudaq/configuration.js';
import { requiredComponents } from '../../formats/eudaq/event-source.js';
import type { Device, RunStart } from '../device.js';
import { absentStatus, componentStatus } from './component-report.js';
import { configText, initText } from './component-texts.js';
import { ControlServer } from './control-server.js';
import { ORDER_KEYS } from './ignored-keys.js';
import type { RemoteComponent } from './remote-component.js';
import { retain, type Retained } from './retained.js';
import { componentTables, configurationOf, parameterValues, type RunControlSettings } from './settings.js';

const LOG_LEVELS = ['info', 'warning', 'error'] as const;
/** So that the component at fault is named before the framework gives up on the whole call. */
const TIMEOUT_SHARE = 0.9;
const TIME_TO_DIAL_MS = 5000;
const ARRIVAL_POLL_MS = 20;

/** Waits for all, and names every failure. */
async function forAll(components: RemoteComponent[], act: (one: RemoteComponent) => Promise<void>): Promise<void> {
  const outcomes = await Promise.allSettled(components.map(act));
  const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? messageOf(outcome.reason) : []));
  if (failures.length > 0) throw new Error(failures.join('; '));
}

/** Takes the place of euRun. Its components are reported as devices of their own. */
export class EudaqRunControl implements Device {
  private retained: Retained<ControlServer> | undefined;
  private settings!: RunControlSettings;
  private required!: { all: string[]; producers: string[] };
  private configuration!: Configuration;
  private dataPort: number | undefined;
  /** What each component last accepted from this driver. */
  private readonly given = new WeakMap<RemoteComponent, { init: string; config?: string }>();
  /** Those that were started, while a run goes on. */
  private inRun: RemoteComponent[] | undefined;
  private readonly createdAtMs = Date.now();

  constructor(
    private readonly name: string,
    private setup: Setup,
  ) {
    this.adopt(setup);
  }

  async connect(): Promise<void> {
    const { host, port, logPort } = this.settings;
    this.retained = await retain(`port ${port}`, `${host} ${logPort}`, () => ControlServer.open(host, port, logPort));
  }

  poll(): Promise<DeviceReport> {
    const { server, driven, required } = this;
    const { host, port, logLevel } = this.settings;
    server.levels = LOG_LEVELS.slice(LOG_LEVELS.indexOf(logLevel));
    const present = server.components.map((component) => {
      component.ask();
      return componentStatus(component, {
        isDriven: driven.includes(component),
        isInRun:
          this.inRun !== undefined && (this.inRun.includes(component) || required.all.includes(component.peer.name)),
        isTriggerUnit: this.isNamedIn(ORDER_KEYS.lastStart, component),
        values: this.valuesOf(component),
      });
    });
    const why =
      Date.now() - this.createdAtMs > TIME_TO_DIAL_MS ? `start its program with -r tcp://${host}:${port}` : null;
    const absent = this.absent.map((name) =>
      absentStatus(name, required.producers.includes(name) ? 'Producer' : 'Component', why),
    );
    const identity = `EUDAQ2 run control at tcp://${host}:${port}`;
    const parts = [...present, ...absent]
      .map((part) => ({ ...part, partOf: this.name }))
      .sort((a, b) => a.name.localeCompare(b.name));
    return Promise.resolve({
      identity,
      values: [],
      readings: [],
      conditions: [],
      objections: [],
      parts,
      messages: server.takeMessages(),
    });
  }

  async configure(setup: Setup, dataPort?: number): Promise<void> {
    this.adopt(setup);
    this.dataPort = dataPort;
    const signal = this.deadline();
    await this.awaitRequired(signal);
    await this.prepare(signal, true);
  }

  async apply(setup: Setup): Promise<void> {
    this.adopt(setup);
    if (!this.inRun) await this.prepare(this.deadline());
  }

  verify(): Promise<boolean> {
    return Promise.resolve(false);
  }

  /** Those that take data start before those that send it, and the trigger unit last. */
  async start({ run, dataPort }: RunStart): Promise<void> {
    this.dataPort = dataPort;
    const signal = this.deadline();
    await this.awaitRequired(signal);
    const components = (this.inRun = await this.prepare(signal));
    for (const stage of this.stages(components, ORDER_KEYS.lastStart)) {
      await forAll(stage, (component) => component.command('START', String(run), signal));
    }
  }

  /** One that fails gives no count, which marks the run incomplete; the others are stopped all the same. */
  async stop(): Promise<Record<string, number>> {
    const stages = this.stages(this.inRun ?? [], ORDER_KEYS.firstStop).filter(({ length }) => length > 0);
    const sent: Record<string, number> = {};
    const endMs = performance.now() + this.timeoutMs;
    this.inRun = undefined;
    for (let stage = stages.pop(); stage; stage = stages.pop()) {
      // A stage that hangs leaves time for the later ones.
      const leftMs = Math.max(0, endMs - performance.now());
      const signal = AbortSignal.timeout(Math.floor(stages.length > 0 ? 0.7 * leftMs : leftMs));
      await forAll(stage, async (component) => {
        if (component.state === 'error') return component.command('RESET', '', signal);
        if (component.state !== 'running') return;
        await component.command('STOP', '', signal);
        await component.refresh(signal);
        if (component.peer.type === 'Producer' && component.events !== null)
          sent[component.peer.name] = component.events;
      }).catch((error) => this.server.note('error', this.name, messageOf(error)));
    }
    return sent;
  }

  disconnect(): Promise<void> {
    this.retained?.release();
    this.retained = undefined;
    return Promise.resolve();
  }

  private get server(): ControlServer {
    if (!this.retained) throw new Error('it is not listening');
    return this.retained.service;
  }

  /** Collectors and monitors take part if they are there. */
  private get driven(): RemoteComponent[] {
    return this.server.components.filter(
      ({ peer }) => peer.type !== 'Producer' || this.required.producers.includes(peer.name),
    );
  }

  private get absent(): string[] {
    const { driven, required } = this;
    const isThere = (name: string): boolean =>
      driven.some(({ peer }) => peer.name === name && (peer.type === 'Producer' || !required.producers.includes(name)));
    return required.all.filter((name) => !isThere(name));
  }

  private get timeoutMs(): number {
    return Math.floor(TIMEOUT_SHARE * 1000 * this.setup.run.deviceTimeoutS);
  }

  private deadline(): AbortSignal {
    return AbortSignal.timeout(this.timeoutMs);
  }

  private adopt(setup: Setup): void {
    const device = setup.devices.find(({ name }) => name === this.name) as DeviceSetup<RunControlSettings>;
    [this.setup, this.settings] = [setup, device.settings];
    this.required = requiredComponents(device, setup);
    this.configuration = configurationOf(device.settings, setup.files);
  }

  private async awaitRequired(signal: AbortSignal): Promise<void> {
    while (this.absent.length > 0 && !signal.aborted) await sleep(ARRIVAL_POLL_MS);
    if (this.absent.length === 0) return;
    const { host, port } = this.settings;
    const remedy = `Start each with -t NAME -r tcp://${host}:${port}, or leave it out of ${this.name}.components`;
    throw new Error(`nothing has connected as ${this.absent.join(' or ')}. ${remedy}`);
  }

  /** Brings every component to the setup's settings, from whatever state. Returns those that took part. */
  private async prepare(signal: AbortSignal, isForced = false): Promise<RemoteComponent[]> {
    const { driven, given, settings, dataPort } = this;
    const { files } = this.setup;
    await forAll(driven, async (component) => {
      await component.refresh(signal);
      const init = initText(component, settings, files);
      const isUsable = ['unconfigured', 'configured', 'stopped'].includes(component.state);
      if (isUsable && given.get(component)?.init === init) return;
      if (component.state !== 'uninitialised') await component.command('RESET', '', signal);
      await component.command('INIT', init, signal);
      given.set(component, { init });
    });
    // Only now do all collectors have their ports.
    await forAll(driven, async (component) => {
      const [last, config] = [given.get(component)!, configText(component, driven, { settings, files, dataPort })];
      if (!isForced && last.config === config) return;
      last.config = undefined;
      await component.command('CONFIG', config, signal);
      last.config = config;
    });
    return driven;
  }

  private isNamedIn(key: string, { peer }: RemoteComponent): boolean {
    return peer.type === 'Producer' && this.configuration.get('RunControl')?.get(key) === peer.name;
  }

  /** Monitors and loggers, collectors, producers, and the producer that `key` names. */
  private stages(components: RemoteComponent[], key: string): RemoteComponent[][] {
    const stageOf = (component: RemoteComponent): number =>
      this.isNamedIn(key, component) ? 3 : 1 + ['DataCollector', 'Producer'].indexOf(component.peer.type);
    return [0, 1, 2, 3].map((stage) => components.filter((component) => stageOf(component) === stage));
  }

  private valuesOf(component: RemoteComponent): ControlledValue[] {
    const own = componentTables(this.configuration).find(({ type, name }) => `${type}.${name}` === component.section);
    if (!own) return [];
    const sent = parseConfiguration(this.given.get(component)?.config ?? '').get(component.section);
    const applied = new Map(sent && parameterValues(sent));
    return parameterValues(own.keys)
      .filter(([key]) => key !== 'EUDAQ_DC')
      .map(([key, requested]) => ({
        path: `${this.name}.${own.table}.${key}`,
        requested,
        applied: applied.get(key) ?? null,
        readBack: null,
        isWriteOnly: true,
      }));
  }
}
