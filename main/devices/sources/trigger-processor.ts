import type { Reading } from '../../../common/devices/devices.js';
import { CommandedDevice, type RunReading } from './commanded.js';
import type { TriggerProcessorSettings } from './settings.js';

/** In the order of the reply to `DECisions?`. */
const READINGS: RunReading[] = [
  ['decisions', 'Decisions received', ''],
  ['accepted', 'Decisions to accept', ''],
  ['marked_late', 'Decisions marked late', ''],
  ['seen_late', 'Decisions later than the deadline, seen from outside', ''],
  ['marked_but_in_time', 'Decisions marked late, but seen in time', ''],
  ['latency_p50', 'Outside latency, median', 'ms'],
  ['latency_p99', 'Outside latency, 99th percentile', 'ms'],
  ['latency_p999', 'Outside latency, 99.9th percentile', 'ms'],
  ['latency_max', 'Outside latency, maximum', 'ms'],
  ['dropped_packets', 'Packets of decisions dropped at its own socket', ''],
];

/** Where a trigger's decisions go. An emulated one also times them from outside. */
export class TriggerProcessor extends CommandedDevice {
  constructor(
    private readonly name: string,
    settings: TriggerProcessorSettings,
  ) {
    super(settings);
  }

  protected read(): Promise<Reading[]> {
    return this.runReadings(this.name, 'DEC?', READINGS);
  }
}
