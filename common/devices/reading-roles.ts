import type { DeviceStatus } from './devices.js';

/** The planes that a device reads or feeds. */
export const planesOf = ({ readings }: DeviceStatus): string[] => [
  ...new Set(readings.flatMap(({ planes = [] }) => planes)),
];

/** Whether the scintillators are read through this device, which then also sends the planes' data. */
export const isReadout = ({ readings }: DeviceStatus): boolean =>
  readings.some(({ role }) => role === 'coincidence-rate');

export function coincidenceRateHz(devices: DeviceStatus[]): number | null {
  const readout = devices.find((device) => device.isConnected && isReadout(device));
  return readout?.readings.find(({ role }) => role === 'coincidence-rate')?.value ?? null;
}
