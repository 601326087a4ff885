import { basename } from 'node:path';
import { isSameCalibration } from '../../../common/geometry/calibration.js';
import type { Geometry, Plane } from '../../../common/geometry/geometry.js';
import { withCalibration, withoutTable } from '../../../common/geometry/plane-constants.js';
import {
  type AnalysisRequest,
  analysisRequestSchema,
  type RunSource,
  type Settings,
} from '../../../common/review/analysis.js';
import type { EtaChoice } from '../../../common/planes/alignment.js';
import { AS_RECORDED, type Reanalysis } from '../../../common/review/review.js';
import { geometryOf, type Setup } from '../../../common/setup/setup.js';
import { InputError } from '../../../common/text/errors.js';
import { settingParameters } from '../../analysis/analysis-settings.js';
import { withGivenConstants } from '../../analysis/given-constants.js';
import { withCalibrationPath } from '../../formats/calibration/calibration-choice.js';
import { readMask } from '../../formats/corryvreckan/masks.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { diffSetups, formatParameter, withParameter } from '../../setup/parameters.js';
import type { StoredResults } from './stored-results.js';

const ALIGNED_ANEW = 'aligned anew';
const ETA_LEARNT = 'η learnt anew';

const originText = (origin: string): string =>
  /^[a-z]+\/\d+$/.test(origin) ? origin.replace('/', ' ') : basename(origin);

/** The planes of `geometry` in the order of the run's, which they must match in name and matrix. */
function planesFor(setup: Setup, geometry: Geometry, origin: string): Plane[] {
  return setup.planes.map(({ geometry: { name, columns, rows } }) => {
    const plane = geometry.planes.find((candidate) => candidate.name === name);
    if (plane?.columns === columns && plane.rows === rows) return plane;
    const problem = plane
      ? `its plane "${name}" has ${plane.columns} x ${plane.rows} pixels, and the run's has ${columns} x ${rows}`
      : `it has no plane "${name}", only ${geometry.planes.map((known) => known.name).join(', ')}`;
    throw new InputError(originText(origin), problem, "Choose a geometry of the run's planes");
  });
}

/** The run's regions and calibration stay where another geometry has none. */
function withConstantsOf(recorded: Plane, given: Plane, notes: string[]): Plane {
  const regions = given.regions ?? (given.isDut ? recorded.regions : undefined);
  const plane = withCalibration({ ...given, regions }, given.calibration ?? recorded.calibration, notes);
  if (!isSameCalibration(plane.calibration, recorded.calibration)) return plane;
  // The replay finds the table in the raw file.
  return withoutTable(plane);
}

function masksOf(
  setup: Setup,
  { masksFrom, maskFiles }: Reanalysis,
  stored: StoredResults,
  notes: string[],
): Record<string, number[]> {
  const masks = new Map<string, number[]>();
  if (masksFrom === 'none') for (const { geometry } of setup.planes) masks.set(geometry.name, []);
  else if (masksFrom !== undefined) {
    for (const plane of planesFor(setup, stored.geometry(masksFrom, { notes }), masksFrom))
      masks.set(plane.name, plane.maskedPixels);
  }
  const planes = setup.planes.map(({ geometry }) => geometry);
  for (const [name, path] of Object.entries(maskFiles)) {
    const plane = planes.find((candidate) => candidate.name === name);
    const names = planes.map((known) => known.name).join(', ');
    if (!plane) throw new InputError(path, `the run has no plane "${name}"`, `Use one of ${names}`);
    masks.set(name, readMask(path, plane, notes));
  }
  // A pixel that could not fire would count as inefficient.
  for (const { geometry, chipMask } of setup.planes) {
    if (masks.has(geometry.name)) masks.set(geometry.name, [...masks.get(geometry.name)!, ...chipMask]);
  }
  return Object.fromEntries(masks);
}

/** Cuts that were widened for want of an alignment would spoil the results of one. */
export function narrowedSettings(kind: string, settings: Settings): Record<string, number> {
  const aligned = definitionOf(kind).planes?.alignment?.alignedSettings ?? {};
  return Object.fromEntries(Object.entries(aligned).filter(([key, value]) => (settings[key] ?? value) !== value));
}

const changesOf = (kind: string, settings: Settings): Reanalysis['changes'] =>
  settingParameters(kind, 'run', settings).flatMap(({ field, info }) =>
    field.key in settings ? { path: info.path, value: formatParameter(info) } : [],
  );

function withCuts(setup: Setup, { changes, align, geometryFrom }: Reanalysis): Setup {
  const { kind, settings } = setup.pipeline;
  const narrowed = align || geometryFrom !== undefined ? narrowedSettings(kind, settings) : {};
  return [...changesOf(kind, narrowed), ...changes].reduce((changed, { path, value }) => {
    const key = path.includes('.') ? path : `pipeline.${path}`;
    if (key.startsWith('pipeline.') && key !== 'pipeline.kind') return withParameter(changed, key, value);
    throw new InputError(path, 'a re-analysis cannot change this', 'Name a cut, such as pipeline.time_window');
  }, setup);
}

function differingSettings(recorded: Setup, wanted: Setup): RunSource['settings'] {
  const [before, after] = [recorded, wanted].map(({ pipeline }) => pipeline.settings);
  const keys = Object.keys({ ...before, ...after }).filter(
    (key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]),
  );
  if (keys.length === 0) return undefined;
  const settings = Object.fromEntries(keys.map((key) => [key, after[key]]));
  if (Object.values(settings).every((value) => ['number', 'string', 'boolean'].includes(typeof value))) {
    return settings as RunSource['settings'];
  }
  const paths = diffSetups(recorded, wanted).map(({ path }) => path);
  throw new InputError(
    paths.join(', '),
    'a re-analysis can neither unset a cut nor change a list',
    'Give single values',
  );
}

/** The analysis that a re-analysis asks for, and in words how it differs from the recording. */
export function planReanalysis(
  wanted: Reanalysis,
  stored: StoredResults,
): { request: AnalysisRequest; description: string } {
  const { run, geometryFrom, masksFrom, maskFiles, align, eta, unbiasedOnly, regions, calibrations } = wanted;
  const recorded = stored.firstSetupOf(run);
  const { kind, title, planes: hasPlanes } = definitionOf(recorded.pipeline.kind);
  const ofPlanes = [...Object.keys(maskFiles), ...(regions ?? []), ...(calibrations ?? [])];
  if (!hasPlanes && (geometryFrom || masksFrom || align || eta || ofPlanes.length > 0)) {
    throw new InputError(`run ${run}`, `its pipeline (${title}) has no geometry and no masks`, 'Change its cuts alone');
  }
  const setup = withCuts(recorded, wanted);
  const source: RunSource = { kind: 'run', run, rawPath: stored.rawPathOf(run), unbiasedOnly, regions, calibrations };
  source.settings = differingSettings(recorded, setup);
  const notes: string[] = [];
  if (geometryFrom !== undefined) {
    // The recorded masks stay unless others are asked for.
    const geometry = stored.geometry(geometryFrom, { noMasks: masksFrom !== geometryFrom, notes });
    const ownPlanes = stored.geometry(`run/${run}`).planes;
    const planes = planesFor(recorded, geometry, geometryFrom).map((plane, index) => ({
      ...withConstantsOf(recorded.planes[index].geometry, plane, notes),
      maskedPixels: ownPlanes[index].maskedPixels,
    }));
    source.geometry = { ...geometry, planes };
  }
  // A slip in a region is refused before anything starts. A table is left to the analysis' own thread.
  withGivenConstants(source.geometry ?? geometryOf(recorded), { regions }, []);
  source.masks = masksOf(recorded, wanted, stored, notes);
  if (notes.length > 0) source.notes = [...new Set(notes)];

  const differences = [
    geometryFrom && `geometry of ${originText(geometryFrom)}`,
    masksFrom && (masksFrom === 'none' ? 'no masks' : `masks of ${originText(masksFrom)}`),
    ...Object.entries(maskFiles).map(([plane, path]) => `${plane} mask ${basename(path)}`),
    ...diffSetups(recorded, setup).map(({ path, to }) => `${path.replace('pipeline.', '')} = ${to}`),
    ...(regions ?? []).map((text) => `region ${text}`),
    ...(calibrations ?? []).map((text) => `calibration ${withCalibrationPath(text, basename)}`),
    align && ALIGNED_ANEW,
    eta && ETA_LEARNT,
    unbiasedOnly && 'unbiased sample',
  ];
  return {
    // The replay takes its settings from the source; clients read these.
    request: analysisRequestSchema.parse({
      source,
      align,
      eta,
      pipeline: kind,
      settings: setup.pipeline.settings,
    }),
    description: differences.filter(Boolean).join('; ') || AS_RECORDED,
  };
}

/** The description of a re-analysis once it has been aligned too, with these settings narrowed. */
export function alignedDescription(description: string, kind: string, narrowed: Settings, eta?: EtaChoice): string {
  const added = [...(eta === 'only' ? [] : [ALIGNED_ANEW]), ...(eta ? [ETA_LEARNT] : [])];
  const changes = changesOf(kind, narrowed);
  const isKept = (part: string): boolean =>
    ![AS_RECORDED, ...added].includes(part) && !changes.some(({ path }) => part.startsWith(`${path} = `));
  const kept = description.split('; ').filter(isKept);
  return [...kept, ...changes.map(({ path, value }) => `${path} = ${value}`), ...added].join('; ');
}
