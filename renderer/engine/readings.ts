import { type DeviceReading, readingsOf } from '../../common/devices/devices.js';
import { useLive } from './live.js';
import type { Shown } from './shown.js';

/** The devices' read-backs: as of now while a run is taken, else as it ended. Undefined where none were kept. */
export function useReadings({ kind, isFilling, endedRun }: Shown): DeviceReading[] | undefined {
  const devices = useLive(({ control }) => (kind === 'live' && isFilling ? control?.devices : undefined));
  return devices ? readingsOf(devices) : endedRun?.readings;
}
