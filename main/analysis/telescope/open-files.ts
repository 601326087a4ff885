import { eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { FileNeed } from '../../../common/review/analysis.js';
import { geometryOf } from '../../../common/setup/setup.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import { InputError } from '../../../common/text/errors.js';
import { readGeometry } from '../../formats/corryvreckan/geometry.js';
import { eventSourceOf } from '../../formats/eudaq/event-source.js';
import { readHead } from '../../formats/input-file.js';
import { openHitFiles, type OpenOptions, recogniseHitFiles } from '../../formats/open-hit-files.js';
import { readText } from '../../formats/toml/setup-files.js';
import { loadSetup } from '../../setup/load-setup.js';
import type { FileOpener } from '../analysis-input.js';
import { hitInput } from './hit-input.js';

/** A setup gives its planes, and its decoders and rules for EUDAQ2 events. */
function describedBy(path: string): { geometry: Geometry } & Pick<OpenOptions, 'decoders' | 'building'> {
  if (!/^\s*\[pipeline\]/m.test(readHead(path).toString()) && !path.endsWith('.toml'))
    return { geometry: readGeometry(path) };
  const setup = loadSetup(path);
  if (setup.planes.length === 0) throw new InputError(path, 'this setup has no planes', 'Give that of a telescope');
  const device = eudaqDeviceOf(setup);
  const scripts = (device?.settings.decoders ?? []) as string[];
  return {
    geometry: geometryOf(setup),
    decoders: Object.fromEntries(scripts.map((script) => [script, setup.files[script]])),
    building: device && eventSourceOf(device, setup).building,
  };
}

const GEOMETRY: FileNeed = {
  key: 'geometryPath',
  title: 'Geometry',
  description: 'Give a Corryvreckan geometry, or a setup for its planes and decoders',
  isRequired: true,
};
const DECODERS: FileNeed = {
  key: 'decoderPaths',
  title: 'Decoder scripts',
  description: 'For kinds of EUDAQ2 events that Beamdesk does not know',
  isRequired: false,
};

export const telescopeFiles: FileOpener = {
  async recognise(paths) {
    const formats = (await recogniseHitFiles(paths)).map(({ format }) => format);
    const needs = formats.some(({ usesDecoders }) => usesDecoders) ? [GEOMETRY, DECODERS] : [GEOMETRY];
    return { format: formats.map(({ name }) => name).join(' and '), needs };
  },
  async open({ geometryPath, hitPaths, decoderPaths = [] }, settings, options) {
    const { geometry, building, decoders: ofSetup } = describedBy(geometryPath!);
    const decoders = { ...ofSetup, ...Object.fromEntries(decoderPaths.map((path) => [path, readText(path)])) };
    const hits = await openHitFiles(hitPaths, geometry, { ...options, decoders, building });
    return hitInput({ geometry, hits, settings: settings as TelescopeSettings });
  },
};
