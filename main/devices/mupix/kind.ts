import { InputError } from '../../../common/text/errors.js';
import type { DeviceKind } from '../device.js';
import { checkAddressTable } from './board.js';
import { MupixReadout, sourceNames } from './driver.js';
import { addressTableOf, MUPIX_READOUT_KIND, readoutSettingsSchema } from './settings.js';
import { MUPIX_TUNINGS } from './tuning/tunings.js';

export const mupixReadoutKind: DeviceKind<typeof readoutSettingsSchema> = {
  kind: MUPIX_READOUT_KIND,
  title: 'MuPix telescope readout board',
  schema: readoutSettingsSchema,
  order: 50,
  emulator: 'main/simulation/mupix/readout.js',
  check({ name, settings }, setup) {
    const problems = [];
    const first = setup.devices.find(({ kind }) => kind === MUPIX_READOUT_KIND);
    if (first && first.name !== name) {
      problems.push({ key: 'host', problem: `${first.name} reads all planes already`, remedy: 'Keep one readout' });
    }
    const foreign = setup.planes.find(({ chip }) => setup.chips[chip].isExternal);
    if (foreign) {
      const problem = `it cannot read ${foreign.geometry.name}, whose chip "${foreign.chip}" has no [hit_word]`;
      problems.push({ key: 'kind', problem, remedy: 'Give that plane a MuPix chip' });
    }
    const isLocal = (host: string): boolean => host === 'localhost' || host.startsWith('127.');
    if (
      settings.dataHost === '0.0.0.0' ||
      (!setup.simulation && !isLocal(settings.host) && isLocal(settings.dataHost))
    ) {
      const problem = `the board at ${settings.host} cannot send hits to ${settings.dataHost}`;
      problems.push({
        key: 'dataHost',
        problem,
        remedy: "Set data_host to this computer's address on the board's network",
      });
    }
    try {
      checkAddressTable(addressTableOf(settings, setup));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ key: 'addressTable', problem: `${error.place}: ${error.problem}`, remedy: error.remedy });
    }
    return problems;
  },
  dataLink: ({ name, settings }, setup) => ({
    device: name,
    format: 'mupix',
    transport: { datagrams: 'main/formats/mupix/link-format.js' },
    host: settings.dataHost,
    port: settings.dataPort,
    sources: sourceNames(setup),
    // Without planes the board sends only its scintillators.
    isAuxiliary: setup.planes.length === 0,
  }),
  tunings: MUPIX_TUNINGS,
  create: (device, setup) => new MupixReadout(device, setup),
};
