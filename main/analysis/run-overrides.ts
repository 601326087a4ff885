import type { Geometry, Plane } from '../../common/geometry/geometry.js';
import { withTablesOf } from '../../common/geometry/plane-constants.js';
import type { RunSource } from '../../common/review/analysis.js';
import { geometryOf, type Setup } from '../../common/setup/setup.js';
import { InputError } from '../../common/text/errors.js';
import { definitionOf } from '../pipelines/definitions.js';
import { checkedSettings } from './analysis-settings.js';
import { constantsAdder } from './given-constants.js';

/** Gives a recorded setup as a replay is to use it. Its values are right, but not its text. */
export type Override = (recorded: Setup, aligned?: Geometry) => Setup;

const chosenGeometry = (recorded: Geometry, { geometry }: RunSource): Geometry =>
  geometry ? withTablesOf(inRecordedOrder(geometry, recorded), recorded.planes) : recorded;

/** For all setups of the run that began with `first`. */
export function overrideFor(first: Setup, source: RunSource, notes: string[]): Override {
  const addConstants = constantsAdder(source, chosenGeometry(geometryOf(first), source), notes);
  return (recorded, aligned) => {
    const geometry = addConstants(chosenGeometry(geometryOf(recorded), source));
    return overridden(recorded, source, withMasks(geometry, source, aligned));
  };
}

function withMasks(geometry: Geometry, source: RunSource, aligned: Geometry | undefined): Geometry {
  const masks = new Map(Object.entries(source.masks ?? {}));
  for (const name of masks.keys()) planeNamed(geometry, name, 'masks');
  const planes = geometry.planes.map((plane) => withMask(plane, masks.get(plane.name) ?? plane.maskedPixels));
  if (!aligned) return { ...geometry, planes };
  // An alignment's constants and hot pixels, with what was masked at that point of the run.
  const masked = (plane: Plane, at: number): Plane =>
    withMask(plane, [...plane.maskedPixels, ...planes[at].maskedPixels]);
  return { ...aligned, planes: aligned.planes.map(masked) };
}

function overridden(recorded: Setup, source: RunSource, { planes, ...otherDevices }: Geometry): Setup {
  const { kind } = recorded.pipeline;
  const { schema, settingsOfOlderRuns } = definitionOf(kind);
  const settings = checkedSettings(schema, {
    ...settingsOfOlderRuns,
    ...recorded.pipeline.settings,
    ...source.settings,
  });
  return {
    ...recorded,
    pipeline: { kind, settings },
    planes: recorded.planes.map((plane, at) => ({
      ...plane,
      // Decoders find their planes by type.
      geometry: { ...planes[at], type: plane.geometry.type },
      // The geometry's masks hold those of the chips already, or replace them.
      chipMask: [],
    })),
    ...otherDevices,
  };
}

function withMask(plane: Plane, pixels: number[]): Plane {
  const maskedPixels = [...new Set(pixels)].sort((a, b) => a - b);
  const last = maskedPixels.at(-1) ?? 0;
  if (last >= plane.columns * plane.rows) {
    throw new InputError(`mask of "${plane.name}"`, `it has no pixel ${last}`, 'Number pixels row * columns + column');
  }
  return { ...plane, maskedPixels };
}

/** Packets name a plane by its place in the recorded setup. */
function inRecordedOrder(geometry: Geometry, recorded: Geometry): Geometry {
  for (const { name } of geometry.planes) planeNamed(recorded, name, 'geometry');
  return { ...geometry, planes: recorded.planes.map(({ name }) => planeNamed(geometry, name, 'geometry')) };
}

function planeNamed({ planes }: Geometry, name: string, place: string): Plane {
  const plane = planes.find((candidate) => candidate.name === name);
  if (plane) return plane;
  const names = planes.map((known) => known.name).join(', ');
  throw new InputError(place, `the plane "${name}" is not among ${names}`, "Name the run's planes as its setup does");
}
