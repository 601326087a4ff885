import type { AlarmCondition, DeviceReport, Reading } from '../../../common/devices/devices.js';
import type { Setup } from '../../../common/setup/setup.js';
import { ScpiClient } from '../../protocols/scpi/client.js';
import { parseNumber } from '../../protocols/scpi/values.js';
import type { Device } from '../device.js';
import type { ReadingSettings } from './settings.js';

/** An instrument that is only ever asked for one number. */
export class Gauge implements Device {
  private readonly client: ScpiClient;
  private settings: ReadingSettings;
  private identity: string | null = null;

  constructor(
    private readonly name: string,
    private readonly role: Reading['role'],
    private readonly settingsOf: (setup: Setup) => ReadingSettings,
    setup: Setup,
  ) {
    this.settings = settingsOf(setup);
    this.client = new ScpiClient({ ...this.settings, model: this.settings.identity });
  }

  async connect(): Promise<void> {
    this.identity = await this.client.connect();
  }

  async poll(): Promise<DeviceReport> {
    const { name, role, identity } = this;
    const { query, field, scale, offset, unit, planes } = this.settings;
    const reply = await this.client.exclusively((session) => session.query(query));
    const text = reply.split(',').at(field - 1);
    if (text === undefined) throw new Error(`The reply ${JSON.stringify(reply)} has no field ${field}`);
    const number = parseNumber(text);
    const value = number === null ? null : number * scale + offset;
    const title = this.settings.title || name;
    const readings = [{ path: `${name}.${role ?? 'value'}`, title, unit, value, role, planes }];
    return { identity, values: [], readings, conditions: this.conditionsOf(title, value), objections: [] };
  }

  configure(setup: Setup): Promise<void> {
    return this.apply(setup);
  }

  apply(setup: Setup): Promise<void> {
    this.settings = this.settingsOf(setup);
    return Promise.resolve();
  }

  /** The instrument holds no setting of ours. */
  verify(): Promise<boolean> {
    return Promise.resolve(false);
  }

  disconnect(): Promise<void> {
    this.client.close();
    return Promise.resolve();
  }

  private conditionsOf(title: string, value: number | null): AlarmCondition[] {
    const { warnBelow = -Infinity, warnAbove = Infinity, unit } = this.settings;
    const warning = { severity: 'warning', subject: this.name } as const;
    if (value === null) {
      const remedy = "Check the probe, its cable and the instrument's range";
      return [{ ...warning, code: 'reading-invalid', what: `${title} has no valid value`, remedy }];
    }
    if (value >= warnBelow && value <= warnAbove) return [];
    const limit = value < warnBelow ? `below ${warnBelow}` : `above ${warnAbove}`;
    const what = `${title} is ${limit} ${unit}`.trim();
    return [{ ...warning, code: 'reading-out-of-range', what, remedy: 'Look at its trend and at the apparatus' }];
  }
}
