import { buildingSchema, type BuildingSettings, eudaqDeviceOf } from '../../../common/eudaq/eudaq.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { FileNeed } from '../../../common/review/analysis.js';
import type { Reading } from '../../../common/review/reading.js';
import { geometryOf } from '../../../common/setup/setup.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import { InputError } from '../../../common/text/errors.js';
import { readGeometry } from '../../formats/corryvreckan/geometry.js';
import { countHits } from '../../formats/count-hits.js';
import { eventSourceOf } from '../../formats/eudaq/event-source.js';
import { openHitFiles, type OpenOptions, recogniseHitFiles } from '../../formats/open-hit-files.js';
import { readText } from '../../formats/toml/setup-files.js';
import { TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import { isSetupFile, loadSetup } from '../../setup/load-setup.js';
import type { FileOpener } from '../analysis-input.js';
import { withGivenConstants } from '../given-constants.js';
import { hitInput } from './hit-input.js';
import { stepReport } from './step-report.js';

/** A setup gives its planes, and its decoders and rules for EUDAQ2 events. */
function describedBy(
  path: string,
  { maskDir, noMasks }: Reading,
  notes: string[],
): { geometry: Geometry } & Pick<OpenOptions, 'decoders' | 'building'> {
  if (!isSetupFile(path)) return { geometry: readGeometry(path, { maskDir, noMasks, notes }) };
  const setup = loadSetup(path);
  if (setup.planes.length === 0) throw new InputError(path, 'this setup has no planes', 'Give that of a telescope');
  const device = eudaqDeviceOf(setup);
  const geometry = geometryOf(setup);
  const scripts = (device?.settings.decoders ?? []) as string[];
  return {
    geometry: noMasks
      ? { ...geometry, planes: geometry.planes.map((plane) => ({ ...plane, maskedPixels: [] })) }
      : geometry,
    decoders: Object.fromEntries(scripts.map((script) => [script, setup.files[script]])),
    building: device && eventSourceOf(device, setup).building,
  };
}

const scriptsAt = (paths: string[] = []): Record<string, string> =>
  Object.fromEntries(paths.map((path) => [path, readText(path)]));

/** What the request says goes before what a setup says. */
function buildingOf(reading: Reading, ofSetup = buildingSchema.parse({})): BuildingSettings {
  return {
    ...ofSetup,
    buildBy: reading.buildBy ?? ofSetup.buildBy,
    timeToleranceNs: reading.timeToleranceNs ?? ofSetup.timeToleranceNs,
    triggerOffsets: { ...ofSetup.triggerOffsets, ...reading.triggerOffsets },
    timeOffsetsNs: { ...ofSetup.timeOffsetsNs, ...reading.timeOffsetsNs },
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
  async recognise(paths, { columns } = {}) {
    const formats = (await recogniseHitFiles(paths, { columns })).map(({ format }) => format);
    const needs = formats.some(({ usesDecoders }) => usesDecoders) ? [GEOMETRY, DECODERS] : [GEOMETRY];
    return { format: formats.map(({ name }) => name).join(' and '), needs, joinsSources: true };
  },
  describe: (path, { decoderPaths, columns, signal }) =>
    countHits(path, { decoders: scriptsAt(decoderPaths), columns, signal }),
  async open(source, given, { onKernels, onGeometry, ...options }) {
    const { geometryPath, hitPaths, decoderPaths, reading = {} } = source;
    const settings = given as TelescopeSettings;
    const notes: string[] = [];
    const { geometry: described, building, decoders } = describedBy(geometryPath!, reading, notes);
    const geometry = withGivenConstants(described, source, notes);
    onGeometry?.(geometry);
    onKernels?.(() => new TelescopePipeline({ geometry, settings, timing: 'triggered' }));
    const hits = await openHitFiles(hitPaths, geometry, {
      ...options,
      decoders: { ...decoders, ...scriptsAt(decoderPaths) },
      building: buildingOf(reading, building),
      columns: reading.columns,
      planeByFile: reading.planeByFile,
      resync: reading.resync,
      timeWindowNs: settings.timeWindowNs,
    });
    const { outOfStep = [] } = hits;
    const { alarms, marks, notes: onStep } = stepReport(outOfStep);
    const input = hitInput({ geometry, hits, settings });
    if (reading.noMasks) marks.push('no masks');
    return { ...input, notes: [...notes, ...input.notes, ...onStep], alarms, marks, outOfStep };
  },
};
