import { EventEmitter } from 'node:events';
import type { DeviceMessage, DeviceStatus } from '../../common/devices/devices.js';
import { messageOf } from '../../common/text/errors.js';
import type { Setup } from '../../common/setup/setup.js';
import type { DataLink } from '../dataplane/data-link.js';
import { type Device, type DeviceKind, RAMP_TRIPPED } from './device.js';
import { DeviceLink, type LinkTiming } from './device-link.js';

const DEFAULT_TIMING = { pollMs: 500, firstRetryMs: 100, longestRetryMs: 2000 };

export interface DeviceSetOptions {
  kinds: readonly DeviceKind[];
  timing?: Partial<LinkTiming>;
}

interface Member {
  link: DeviceLink;
  kind: DeviceKind;
}

export interface StopOutcome {
  /** Packets per source, by the devices' own counters. */
  sent: Record<string, number>;
  failures: string[];
}

/** A setup's devices. They connect in any order, and go through transitions in their kinds' `order`. */
export class DeviceSet extends EventEmitter<{
  lost: [device: string];
  restored: [device: string, hadLostSettings: boolean];
  message: [DeviceMessage];
}> {
  private readonly members: Member[];
  private readonly timing: LinkTiming;

  constructor(setup: Setup, { kinds, timing }: DeviceSetOptions) {
    super();
    this.timing = { ...DEFAULT_TIMING, timeoutMs: 1000 * setup.run.deviceTimeoutS, ...timing };
    const drivers = setup.devices.map((entry) => {
      const kind = kinds.find((candidate) => candidate.kind === entry.kind);
      if (!kind) throw new Error(`${entry.name} is of the kind "${entry.kind}", which this release does not know.`);
      return { name: entry.name, kind, device: kind.create(entry, setup) };
    });
    this.members = drivers
      .sort((a, b) => a.kind.order - b.kind.order)
      .map(({ name, kind, device }) => {
        const link = new DeviceLink(name, kind.kind, device, this.timing);
        link.on('lost', () => this.emit('lost', name));
        link.on('restored', (hadLostSettings) => this.emit('restored', name, hadLostSettings));
        link.on('message', (message) => this.emit('message', message));
        return { link, kind };
      });
  }

  get statuses(): DeviceStatus[] {
    return this.links.flatMap((link) => [link.status, ...link.parts]);
  }

  dataLinks(setup: Setup): DataLink[] {
    return setup.devices.flatMap(
      (entry) => this.members.find(({ link }) => link.name === entry.name)?.kind.dataLink?.(entry, setup) ?? [],
    );
  }

  async configure(setup: Setup, signal: AbortSignal, dataPorts: Record<string, number> = {}): Promise<void> {
    this.timing.timeoutMs = 1000 * setup.run.deviceTimeoutS;
    for (const link of this.links) {
      link.isConfigured = false;
      await link.call('be configured', () => link.device.configure(setup, dataPorts[link.name]), signal);
      link.isConfigured = true;
    }
    await this.refresh();
  }

  /** Passes over devices that are out of reach: a change must never be made later, by a reconnection. */
  async apply(setup: Setup): Promise<void> {
    this.timing.timeoutMs = 1000 * setup.run.deviceTimeoutS;
    for (const link of this.links.filter(({ status }) => status.isConnected)) {
      await link.call('take the new settings', () => link.device.apply(setup));
    }
    await this.refresh();
  }

  /** Chips wake up blank, so each supply is followed by a check of the readouts: no chip is biased unset. */
  async powerUp(signal: AbortSignal): Promise<void> {
    const readouts = this.links.filter(({ device, isConfigured }) => isConfigured && device.start !== undefined);
    for (const link of this.links.filter(({ device }) => device.powerUp !== undefined)) {
      try {
        await link.ramp('ramp up', (ending) => link.device.powerUp!(ending), signal);
      } catch (error) {
        // The trip's alarm stands for this failure, so it must not wait for the next poll.
        if (messageOf(error).includes(RAMP_TRIPPED)) await link.refresh();
        throw error;
      }
      for (const readout of readouts) await readout.call('be verified', () => readout.device.verify(), signal);
    }
    await this.refresh();
  }

  /** Supplies of one order go down together. If one fails, the lower orders stay on: a biased chip needs its power. */
  async powerDown(signal: AbortSignal): Promise<void> {
    for (const { device } of this.links) device.expectPowerLoss?.();
    const supplies = this.members.filter(({ link }) => link.device.powerDown !== undefined);
    for (const order of new Set(supplies.map(({ kind }) => kind.order).reverse())) {
      const outcomes = await Promise.allSettled(
        supplies
          .filter(({ kind }) => kind.order === order)
          .map(({ link }) => link.ramp('ramp down', (ending) => link.device.powerDown!(ending), signal)),
      );
      const failures = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? messageOf(outcome.reason) : []));
      if (failures.length > 0) throw new Error(failures.join(' '));
    }
    await this.refresh();
  }

  /** All or none: after a failure, whatever may have started is stopped again. */
  async start(run: number, dataPorts: Record<string, number>, signal: AbortSignal): Promise<void> {
    const touched: DeviceLink[] = [];
    for (const link of this.links) link.isInRun = true;
    try {
      for (const link of this.links.filter(({ device }) => device.start !== undefined)) {
        const start = (): Promise<void> => {
          touched.push(link);
          return link.device.start!({ run, dataPort: dataPorts[link.name] });
        };
        await link.call('start', start, signal);
      }
    } catch (error) {
      await this.stop(touched);
      throw error;
    }
  }

  /** Never rejects: one device's failure must not leave the others running. */
  async stop(links = this.links): Promise<StopOutcome> {
    const outcome: StopOutcome = { sent: {}, failures: [] };
    for (const link of links.filter(({ device }) => device.stop !== undefined).reverse()) {
      await link
        .call('stop', () => link.device.stop!())
        .then(
          (sent) => Object.assign(outcome.sent, sent),
          (error) => outcome.failures.push(messageOf(error)),
        );
    }
    for (const link of this.links) link.isInRun = false;
    return outcome;
  }

  /** For what only one kind of driver can do. It takes its turn among the polls. */
  use<Driver extends Device, Result>(
    driver: abstract new (...parts: never[]) => Driver,
    action: string,
    work: (device: Driver) => Promise<Result>,
  ): Promise<Result> {
    const link = this.links.find(({ device }) => device instanceof driver);
    if (!link) throw new Error(`No device of this setup can ${action}.`);
    return link.call(action, () => work(link.device as Driver));
  }

  /** Why the supplies are not all on at their working points, as they are read now. */
  async supplyObjections(): Promise<string[]> {
    const supplies = this.links.filter(({ device }) => device.powerUp !== undefined);
    const objectionsOf = async (link: DeviceLink): Promise<string[]> => {
      // A link that is only just being opened is waited for.
      await link.call('be read', () => Promise.resolve());
      await link.refresh();
      return link.status.objections;
    };
    return (await Promise.all(supplies.map((link) => objectionsOf(link).catch(messageOf)))).flat();
  }

  async refresh(): Promise<void> {
    await Promise.all(this.links.map((link) => link.refresh()));
  }

  /** Changes nothing on any device. */
  async close(): Promise<void> {
    this.removeAllListeners();
    await Promise.all(this.links.map((link) => link.close()));
  }

  private get links(): DeviceLink[] {
    return this.members.map(({ link }) => link);
  }
}
