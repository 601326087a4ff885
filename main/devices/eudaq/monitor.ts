import type { DeviceReport } from '../../../common/devices/devices.js';
import { RELAY_TYPES } from '../../../common/eudaq/eudaq.js';
import type { DeviceSetup } from '../../../common/setup/setup.js';
import { Component } from '../../protocols/eudaq/component.js';
import { listen, type Listener } from '../../protocols/eudaq/connection.js';
import type { Device, RunStart } from '../device.js';
import { Relay } from './relay.js';
import { retain, type Retained } from './retained.js';
import type { MonitorSettings } from './settings.js';

/** What euRun and its collector see. It takes events whether or not the engine runs, so it never holds them up. */
class MonitorComponent {
  run: number | null = null;
  events = 0;
  relay: Relay | undefined;
  component!: Component;
  private listener!: Listener;

  static async open({ host, port, monitorName, dataHost, dataPort }: MonitorSettings): Promise<MonitorComponent> {
    const monitor = new MonitorComponent();
    const message = (event: Buffer): void => {
      monitor.events++;
      monitor.relay?.send(event);
    };
    monitor.listener = await listen('DATA', dataHost, dataPort, () => ({ message }));
    monitor.component = new Component(
      { type: 'Monitor', name: monitorName },
      { host, port },
      {
        start: (run) => void Object.assign(monitor, { run, events: 0 }),
        tags: () => ({ EventN: String(monitor.events), _SERVER: `tcp://${monitor.listener.port}` }),
      },
    );
    return monitor;
  }

  close(): Promise<void> {
    this.component.close();
    return this.listener.close();
  }
}

/** A monitor beside a stock euRun, which stays in control of the producers. */
export class EudaqMonitor implements Device {
  private retained: Retained<MonitorComponent> | undefined;
  private relay: Relay | undefined;

  constructor(private readonly device: DeviceSetup<MonitorSettings>) {}

  async connect(): Promise<void> {
    const { settings } = this.device;
    const key = `the monitor ${settings.monitorName} of ${settings.host}:${settings.port}`;
    this.retained = await retain(key, `${settings.dataHost} ${settings.dataPort}`, () =>
      MonitorComponent.open(settings),
    );
    this.retained.service.relay = this.relay;
  }

  poll(): Promise<DeviceReport> {
    const { name, settings } = this.device;
    const { component, run, events } = this.retained!.service;
    if (component.linkError !== null)
      return Promise.reject(new Error(`euRun cannot be joined (${component.linkError})`));
    return Promise.resolve({
      identity: `Monitor of euRun at ${settings.host}:${settings.port}`,
      state: component.state,
      values: [],
      readings: [
        { path: `${name}.run`, title: "euRun's run", unit: '', value: run },
        { path: `${name}.events`, title: 'Events from its collector', unit: '', value: events },
      ],
      conditions: [],
      objections: [],
    });
  }

  async configure(): Promise<void> {}

  async apply(): Promise<void> {}

  verify(): Promise<boolean> {
    return Promise.resolve(false);
  }

  async start({ dataPort }: RunStart): Promise<void> {
    this.relay = await Relay.open(RELAY_TYPES.monitor, this.device.name, dataPort);
    if (this.retained) this.retained.service.relay = this.relay;
  }

  stop(): Promise<Record<string, number>> {
    const sent = this.relay?.close() ?? {};
    this.relay = undefined;
    if (this.retained) this.retained.service.relay = undefined;
    return Promise.resolve(sent);
  }

  disconnect(): Promise<void> {
    if (this.retained) this.retained.service.relay = undefined;
    this.retained?.release();
    this.retained = undefined;
    return Promise.resolve();
  }
}
