import { setTimeout as sleep } from 'node:timers/promises';
import { type DeviceReading, readingsOf } from '../../common/devices/devices.js';
import type { DeviceSet } from '../devices/device-set.js';
import { settlesWithin } from '../runtime/thread.js';

/** For the last decisions to reach a device and show in its counters. */
const SETTLING_MS = 250;
const POLL_WAIT_MS = 1000;

/**
 * The read-backs to keep with a run. Rates and voltages are those of `atStop`, since the stop and a ramp-down change
 * them. What sums up the run is read again, now that its data are drained, and is left out if its device does not answer.
 */
export async function finalReadings(
  atStop: DeviceReading[],
  devices: Pick<DeviceSet, 'refresh' | 'statuses'>,
): Promise<DeviceReading[]> {
  if (!atStop.some(({ isOfRun }) => isOfRun)) return atStop;
  await sleep(SETTLING_MS);
  const askedAtMs = Date.now();
  await settlesWithin(devices.refresh(), POLL_WAIT_MS);
  const fresh = readingsOf(devices.statuses.filter(({ polledAtMs }) => (polledAtMs ?? 0) >= askedAtMs));
  return [...atStop.filter(({ isOfRun }) => !isOfRun), ...fresh.filter(({ isOfRun }) => isOfRun)];
}
