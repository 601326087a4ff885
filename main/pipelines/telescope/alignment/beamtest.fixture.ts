import type { Geometry, Plane, Vector3 } from '../../../../common/geometry/geometry.js';
import type { AlignmentReport } from '../../../../common/planes/alignment.js';
import { misalign } from '../../../simulation/telescope/misalign.js';
import type { SensorResponse } from '../../../simulation/telescope/sensor-response.js';
import {
  type Conditions,
  DEGREE_RAD,
  simulate,
  type SimulatedData,
  telescope,
  withPlanes,
} from '../telescope.fixture.js';

export const turned = (...anglesDeg: Vector3): Partial<Plane> => ({
  orientationRad: anglesDeg.map((angleDeg) => angleDeg * DEGREE_RAD) as Vector3,
});

export const anglesDeg = ({ after }: AlignmentReport, plane: number): number[] =>
  after.planes[plane].orientationRad.map((angleRad) => angleRad / DEGREE_RAD);

/** Five planes, of which the middle one is the DUT. */
export const aroundDut = (dut: Partial<Plane> = {}): Partial<Plane>[] => [{}, {}, { isDut: true, ...dut }, {}, {}];

export interface Beamtest extends SimulatedData {
  /** The data, with the geometry as it was built and these changes to it. */
  told(change?: (plane: Plane, at: number) => Partial<Plane> | false): SimulatedData;
}

/** The planes stand up to 0.5 mm and 10 mrad off. As in a real test, the resolution of a DUT is not stated. */
export function beamtest(
  planes: Partial<Plane>[],
  { duts = [], ...conditions }: Conditions & { duts?: Partial<SensorResponse>[] } = {},
): Beamtest {
  const built: Geometry = withPlanes(telescope(planes), ({ isDut }) => isDut && { resolutionMm: undefined });
  const dutPlanes = built.planes.filter(({ isDut }) => isDut);
  const sensors = built.planes.map((plane) => duts[dutPlanes.indexOf(plane)] ?? {});
  const truth = misalign(built, { seed: 3, offsetMm: 0.5, rotationRad: 0.01 });
  const data = simulate(truth, { particles: 5000, sensors, ...conditions });
  return { ...data, told: (change = () => false) => ({ ...data, geometry: withPlanes(built, change) }) };
}
