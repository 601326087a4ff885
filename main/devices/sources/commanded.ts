import type { DeviceReport, Reading } from '../../../common/devices/devices.js';
import { ScpiClient } from '../../protocols/scpi/client.js';
import { parseNumber } from '../../protocols/scpi/values.js';
import type { Device } from '../device.js';
import type { TriggerProcessorSettings } from './settings.js';

export type RunReading = readonly [id: string, title: string, unit: string];

/** A device that holds no setting of ours, and may or may not take SCPI commands. */
export abstract class CommandedDevice implements Device {
  /** Undefined if another system runs the device. */
  protected readonly client: ScpiClient | undefined;
  private identity: string | null = null;

  constructor(settings: TriggerProcessorSettings) {
    if (settings.control === 'scpi') this.client = new ScpiClient({ ...settings, model: '' });
  }

  protected get isEmulated(): boolean {
    return /^Beamdesk,.*,EMULATED,/.test(this.identity ?? '');
  }

  protected abstract read(): Promise<DeviceReport['readings']>;

  async connect(): Promise<void> {
    this.identity = (await this.client?.connect()) ?? null;
  }

  async poll(): Promise<DeviceReport> {
    const readings = this.client ? await this.read() : [];
    return { identity: this.identity, values: [], readings, conditions: [], objections: [] };
  }

  configure(): Promise<void> {
    return Promise.resolve();
  }

  apply(): Promise<void> {
    return Promise.resolve();
  }

  verify(): Promise<boolean> {
    return Promise.resolve(false);
  }

  disconnect(): Promise<void> {
    this.client?.close();
    return Promise.resolve();
  }

  protected async command(text: string): Promise<void> {
    await this.client?.exclusively((session) => session.write(text));
  }

  /** `declared` is in the order of the reply. All of them sum up the present or last run. */
  protected async runReadings(device: string, query: string, declared: readonly RunReading[]): Promise<Reading[]> {
    const values = await this.numbers(query);
    return declared.map(([id, title, unit], at) => ({
      path: `${device}.${id}`,
      title,
      unit,
      value: values.at(at) ?? null,
      isOfRun: true,
    }));
  }

  protected async numbers(query: string): Promise<(number | null)[]> {
    const reply = await this.client?.exclusively((session) => session.query(query));
    return reply?.split(',').map(parseNumber) ?? [];
  }
}
