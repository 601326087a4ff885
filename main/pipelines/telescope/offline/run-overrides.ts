import type { RunSource } from '../../../../common/review/analysis.js';
import { InputError } from '../../../../common/text/errors.js';
import type { Geometry, Plane } from '../../../../common/geometry/geometry.js';
import { telescopeSettingsSchema } from '../../../../common/telescope/telescope.js';
import type { TelescopeSetup } from '../model.js';

/** A recorded setup as the request wants it. */
export function overridden(recorded: TelescopeSetup, source: RunSource): TelescopeSetup {
  const geometry = source.geometry ? inRecordedOrder(source.geometry, recorded.geometry) : recorded.geometry;
  const masks = new Map(Object.entries(source.masks ?? {}));
  for (const name of masks.keys()) planeNamed(geometry, name, 'masks');
  const planes = geometry.planes.map((plane) => withMask(plane, masks.get(plane.name) ?? plane.maskedPixels));
  const settings = telescopeSettingsSchema.safeParse({ ...recorded.settings, ...source.settings });
  if (!settings.success) {
    const [{ path, message }] = settings.error.issues;
    throw new InputError(['settings', ...path].join('.'), message, 'Correct it, or leave it as it was recorded');
  }
  return { ...recorded, geometry: { ...geometry, planes }, settings: settings.data };
}

/** An alignment's constants and hot pixels, with what was masked at that point of the run. */
export function withAlignment(setup: TelescopeSetup, aligned: Geometry): TelescopeSetup {
  const planes = aligned.planes.map((plane, index) =>
    withMask(plane, [...plane.maskedPixels, ...setup.geometry.planes[index].maskedPixels]),
  );
  return { ...setup, geometry: { ...aligned, planes } };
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
