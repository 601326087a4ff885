import type { DeviceKind } from './device.js';
import { EUDAQ_DEVICE_KINDS } from './eudaq/kinds.js';
import { mupixReadoutKind } from './mupix/kind.js';
import { SLOW_KINDS } from './slow/kinds.js';
import { PACKET_KINDS } from './sources/kinds.js';
import { SUPPLY_KINDS } from './supplies/kinds.js';

/** Every kind of device that a setup can name. */
export const DEVICE_KINDS: DeviceKind[] = [
  mupixReadoutKind,
  ...EUDAQ_DEVICE_KINDS,
  ...PACKET_KINDS,
  ...SUPPLY_KINDS,
  ...SLOW_KINDS,
];
