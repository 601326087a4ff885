import { SCINTILLATOR_SOURCE_NAME } from '../../formats/mupix/packet.js';
import type { DeviceKind } from '../device.js';
import { MUPIX_READOUT_KIND, readoutSettingsSchema } from './settings.js';

export const mupixReadoutKind: DeviceKind<typeof readoutSettingsSchema> = {
  kind: MUPIX_READOUT_KIND,
  title: 'MuPix telescope readout board',
  schema: readoutSettingsSchema,
  order: 50,
  dataLink: ({ name, settings }, setup) => ({
    device: name,
    format: 'mupix',
    host: settings.dataHost,
    port: settings.dataPort,
    sources: [...setup.planes.map(({ geometry }) => geometry.name), SCINTILLATOR_SOURCE_NAME],
  }),
  create: () => {
    throw new Error('The MuPix readout has no driver yet');
  },
};
