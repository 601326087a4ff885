import type { Reading } from '../../../common/devices/devices.js';
import { CommandedDevice } from './commanded.js';
import type { TriggerProcessorSettings } from './settings.js';

/** In the order of the reply to `DECisions?`. All are of the present or last run. */
const READINGS = [
  ['decisions', 'Decisions received', ''],
  ['accepted', 'Decisions to accept', ''],
  ['marked_late', 'Decisions marked late', ''],
  ['seen_late', 'Decisions later than the deadline, seen from outside', ''],
  ['marked_but_in_time', 'Decisions marked late, but seen in time', ''],
  ['latency_p50', 'Outside latency, median', 'ms'],
  ['latency_p99', 'Outside latency, 99th percentile', 'ms'],
  ['latency_p999', 'Outside latency, 99.9th percentile', 'ms'],
  ['latency_max', 'Outside latency, maximum', 'ms'],
];

/** Where a trigger's decisions go. An emulated one also times them from outside. */
export class TriggerProcessor extends CommandedDevice {
  constructor(
    private readonly name: string,
    settings: TriggerProcessorSettings,
  ) {
    super(settings);
  }

  protected async read(): Promise<Reading[]> {
    const values = await this.numbers('DEC?');
    return READINGS.map(([id, title, unit], at) => ({
      path: `${this.name}.${id}`,
      title,
      unit,
      value: values.at(at) ?? null,
      isOfRun: true,
    }));
  }
}
