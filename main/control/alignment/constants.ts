import type { Geometry, Plane, Vector3 } from '../../../common/geometry/geometry.js';
import { anglesOf, rotationOf } from '../../../common/geometry/rotation.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import { formatQuantity } from '../../../common/parameters/units.js';
import { editSetup } from '../../setup/edit-setup.js';
import { withGeometry, withPlaneMask } from '../../setup/edit-planes.js';
import { Refusal } from '../refusal.js';
import { withEtaOf, withLearntEta } from './eta-constants.js';

const RADIANS_PER_DEGREE = Math.PI / 180;

/** To 10 nm and 0.2 µrad, which keeps a setup readable. */
const rounded = (value: number): number => Number(value.toFixed(5));

const zOf = ({ positionMm }: Plane): string => positionMm[2].toFixed(3);
const namesOf = ({ planes }: Geometry): string => planes.map((plane) => `${plane.name} at ${zOf(plane)} mm`).join(', ');
const geometryIn = ({ planes, scatterers }: Setup): Geometry => ({
  planes: planes.map(({ geometry }) => geometry),
  scatterers,
});

/** Only what an alignment finds is taken from it: time offsets, roles and material may have changed since. */
function placedAs(plane: Plane, { positionMm, orientationRad, orientationMode }: Plane): Plane {
  const zMm = positionMm[2] === plane.positionMm[2] ? positionMm[2] : rounded(positionMm[2]);
  return {
    ...plane,
    positionMm: [rounded(positionMm[0]), rounded(positionMm[1]), zMm],
    orientationRad: orientationRad.map((angle) => rounded(angle / RADIANS_PER_DEGREE) * RADIANS_PER_DEGREE) as Vector3,
    orientationMode,
  };
}

/** Emulated planes stand where the setup puts them, and must not follow its alignment. */
function withCorrectionsNoted(before: Setup, after: Setup): Setup {
  if (!after.simulation) return after;
  const edits = before.planes.flatMap(({ geometry: was, alignedShiftMm = [], alignedTurnDeg = [0, 0, 0] }, index) => {
    const is = after.planes[index].geometry;
    const wasRad = was.orientationMode === is.orientationMode ? was.orientationRad : anglesOf(rotationOf(was));
    const edit = (key: string, unit: string, values: number[]): { keys: string[]; value: string[] | undefined } => ({
      keys: ['planes', is.name, key],
      value: values.some(rounded) ? values.map((value) => formatQuantity(rounded(value), unit)) : undefined,
    });
    const shiftMm = is.positionMm.map((mm, axis) => (alignedShiftMm.at(axis) ?? 0) + mm - was.positionMm[axis]);
    return [
      edit('aligned_shift', 'mm', rounded(shiftMm[2]) ? shiftMm : shiftMm.slice(0, 2)),
      edit(
        'aligned_turn',
        'deg',
        alignedTurnDeg.map((sum, axis) => sum + (is.orientationRad[axis] - wasRad[axis]) / RADIANS_PER_DEGREE),
      ),
    ];
  });
  return editSetup(after, edits);
}

/** Constants hold as long as nothing but these alignments has changed the planes' names and z positions. */
function checkSamePlanes(present: Geometry, wanted: Geometry, alignments: AlignmentReport[]): void {
  const isSame = (plane: Plane, index: number): boolean => {
    const fits = alignments.map(({ before, after }) =>
      [before, after].flatMap(({ planes }) => planes.filter(({ name }) => name === plane.name).map(zOf)),
    );
    const reached = new Set([zOf(plane)]);
    for (const z of reached) for (const other of fits.filter((zs) => zs.includes(z)).flat()) reached.add(other);
    return plane.name === wanted.planes[index].name && reached.has(zOf(wanted.planes[index]));
  };
  if (present.planes.length === wanted.planes.length && present.planes.every(isSame)) return;
  const message = `These constants are for ${namesOf(wanted)}, and the setup now has ${namesOf(present)}. Align on a new run.`;
  throw new Refusal('wrong-state', message);
}

function withPlanes(setup: Setup, wanted: Geometry, change: (plane: Plane, index: number) => Plane): Setup {
  const present = geometryIn(setup);
  const planes = present.planes.map((plane, index) => change(placedAs(plane, wanted.planes[index]), index));
  return withCorrectionsNoted(setup, withGeometry(setup, { ...present, planes }));
}

/** The setup with an alignment's constants, the hot pixels that it found and the live areas. `all` are its stored fits. */
export function withAlignment(setup: Setup, report: AlignmentReport, all = [report]): Setup {
  const { before, after, onlyEta, planes } = report;
  if (onlyEta) return withGeometry(setup, withLearntEta(geometryIn(setup), after));
  checkSamePlanes(geometryIn(setup), before, all);
  // A DUT that could not be placed stays where it is now, which a later alignment may have found.
  const wanted = after.planes.map((plane, index) =>
    planes?.[index].unplacedReason ? setup.planes[index].geometry : plane,
  );
  return withPlanes(setup, { ...after, planes: wanted }, (placed, index) => {
    const plane = withEtaOf(placed, after.planes[index]);
    const known = new Set(before.planes[index].maskedPixels);
    const { maskedPixels, roi } = after.planes[index];
    const isFound = !plane.roi && !before.planes[index].roi;
    return { ...plane, maskedPixels: maskedPixels.filter((pixel) => !known.has(pixel)), ...(isFound && { roi }) };
  });
}

/** Takes back what led from `before` to `after`, and keeps whatever else has been changed since. */
export function withoutAlignment(setup: Setup, before: Setup, after: Setup): Setup {
  const [was, became] = [geometryIn(before), geometryIn(after)];
  const moved = withPlanes(setup, was, (placed, index) => {
    const isItsEta = JSON.stringify(placed.eta) === JSON.stringify(became.planes[index].eta);
    const plane = isItsEta ? withEtaOf(placed, was.planes[index]) : placed;
    const isItsRoi = JSON.stringify(plane.roi) === JSON.stringify(became.planes[index].roi);
    return isItsRoi ? { ...plane, roi: was.planes[index].roi } : plane;
  });
  return geometryIn(moved).planes.reduce((unmasked, { name, maskedPixels }, index) => {
    const [earlier, later] = [was, became].map(({ planes }) => new Set(planes[index].maskedPixels));
    const kept = maskedPixels.filter((pixel) => earlier.has(pixel) || !later.has(pixel));
    return kept.length < maskedPixels.length ? withPlaneMask(unmasked, name, 'analysis', kept) : unmasked;
  }, moved);
}
