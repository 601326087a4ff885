import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../../common/text/errors.js';
import { count, quantity } from '../../../common/parameters/parameters.js';
import type { Setup } from '../../../common/setup/setup.js';
import { AddressTable } from '../../protocols/ipbus/address-table.js';
import { DEFAULT_PACKET_BYTES } from '../../formats/mupix/packet.js';
import { packageRoot } from '../../runtime/paths.js';

export const MUPIX_READOUT_KIND = 'mupix-readout';

export const readoutSettingsSchema = z.strictObject({
  host: z
    .string()
    .min(1)
    .meta({ description: "The board's name or IPv4 address", isExpert: true })
    .default('127.0.0.1'),
  port: count(1, 65_535, "The board's IPbus port").default(50_001),
  dataHost: z
    .ipv4()
    .meta({ description: "This computer's address on the board's network, where hits are sent", isExpert: true })
    .default('127.0.0.1'),
  dataPort: count(0, 65_535, 'The UDP port that hits are sent to; 0 takes any free one').default(0),
  maxPacketB: quantity('B', 64, 8972, 'The largest hit packet; above 1472 B it needs jumbo frames').default(
    DEFAULT_PACKET_BYTES,
  ),
  coincidenceWindowNs: quantity('ns', 1, 1000, 'Scintillator pulses this close are a coincidence').default(10),
  replyTimeoutS: quantity('s', 0.001, 10, 'After this long without a reply, IPbus loss recovery starts').default(0.25),
  addressTable: z
    .string()
    .meta({ description: 'A uHAL address table to use instead of the built-in one', isFile: true, isExpert: true })
    .optional(),
});
export type ReadoutSettings = z.output<typeof readoutSettingsSchema>;

/** The table that the settings name, else the built-in one. */
export function addressTableOf(
  { addressTable }: Pick<ReadoutSettings, 'addressTable'>,
  setup: Pick<Setup, 'files'>,
): AddressTable {
  if (addressTable === undefined) {
    const path = join(packageRoot, 'resources/address-tables/mupix-readout.xml');
    return new AddressTable(readFileSync(path, 'utf8'), path);
  }
  if (!Object.hasOwn(setup.files, addressTable)) {
    throw new InputError(addressTable, 'the address table has not been read', 'Load the setup again');
  }
  return new AddressTable(setup.files[addressTable], addressTable);
}
