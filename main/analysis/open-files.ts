import type { AnalysisSource } from '../../common/review/analysis.js';
import { InputError } from '../../common/text/errors.js';
import { eudaqDeviceOf } from '../../common/devices/eudaq.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import { geometryOf } from '../../common/setup/setup.js';
import { readGeometry } from '../formats/corryvreckan/geometry.js';
import { eventSourceOf } from '../formats/eudaq/event-source.js';
import type { HitSource } from '../formats/hit-source.js';
import { readHead } from '../formats/input-file.js';
import { openHitFiles, type OpenOptions } from '../formats/open-hit-files.js';
import { loadSetup } from '../setup/load-setup.js';
import { readText } from '../formats/toml/setup-files.js';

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

export async function openFiles(
  { geometryPath, hitPaths, decoderPaths = [] }: Extract<AnalysisSource, { kind: 'files' }>,
  options: OpenOptions,
): Promise<{ geometry: Geometry; hits: HitSource }> {
  const { geometry, building, decoders: ofSetup } = describedBy(geometryPath);
  const decoders = { ...ofSetup, ...Object.fromEntries(decoderPaths.map((path) => [path, readText(path)])) };
  return { geometry, hits: await openHitFiles(hitPaths, geometry, { ...options, decoders, building }) };
}
