import { setTimeout as sleep } from 'node:timers/promises';
import type { Reading } from '../../../common/devices/devices.js';
import type { RunStart } from '../device.js';
import { CommandedDevice, type RunReading } from './commanded.js';
import type { SourceSettings } from './settings.js';

const STOP_POLL_MS = 5;

/** In the order of the reply to `RUN:LAG?`, which only an emulator knows. */
const lagReadings = (name: string): RunReading[] => [
  ['lag_p50', `${name} lag, median`, 'ms'],
  ['lag_p99', `${name} lag, 99th percentile`, 'ms'],
  ['lag_p999', `${name} lag, 99.9th percentile`, 'ms'],
  ['lag_max', `${name} lag, maximum`, 'ms'],
  ['lag_over_deadline', `${name} events sent later than the deadline`, '%'],
  ['skipped_beam', `${name} beam left out`, 's'],
];

/** Sends events over UDP between a start and a stop, and counts them. */
export class PacketSourceDevice extends CommandedDevice {
  constructor(
    private readonly name: string,
    settings: SourceSettings,
  ) {
    super(settings);
  }

  start({ run, dataPort }: RunStart): Promise<void> {
    return this.command(`RUN:STAR ${run},${dataPort}`);
  }

  async stop(): Promise<Record<string, number>> {
    if (!this.client) return {};
    await this.command('RUN:STOP');
    // The framework's timeout ends this by closing the link.
    while ((await this.numbers('RUN:STAT?'))[0] === 1) await sleep(STOP_POLL_MS);
    const [packets] = await this.numbers('RUN:SENT?');
    return packets === null ? {} : { [this.name]: packets };
  }

  protected async read(): Promise<Reading[]> {
    const [value] = await this.numbers('RUN:RATE?');
    return [
      {
        path: `${this.name}.event_rate`,
        title: `${this.name} event rate`,
        unit: 'Hz',
        value,
        role: 'coincidence-rate',
      },
      ...(this.isEmulated ? await this.runReadings(this.name, 'RUN:LAG?', lagReadings(this.name)) : []),
    ];
  }
}
