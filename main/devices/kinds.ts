import type { DeviceKind } from './device.js';
import { mupixReadoutKind } from './mupix/kind.js';
import { SLOW_KINDS } from './slow/kinds.js';
import { PACKET_KINDS } from './sources/kinds.js';
import { SUPPLY_KINDS } from './supplies/kinds.js';

/** Every kind of device that a setup can name. */
export const DEVICE_KINDS: DeviceKind[] = [mupixReadoutKind, ...PACKET_KINDS, ...SUPPLY_KINDS, ...SLOW_KINDS];
