import { geometrySchema, planeSchema, type Geometry, type Plane } from '../../../common/geometry/geometry.js';
import { measureResolutionMm } from './measure-resolution.js';
import { misalign } from './misalign.js';
import type { SensorResponse } from './sensor-response.js';
import { TelescopeSimulation, type TelescopeSimulationOptions } from './telescope-simulation.js';

type DemoRun = Pick<TelescopeSimulationOptions, 'seed' | 'particles' | 'momentumGeV'>;

export interface DemoTelescope {
  /** What the group believes it has built. */
  nominal: Geometry;
  truth: Geometry;
  options: Omit<TelescopeSimulationOptions, keyof DemoRun>;
}

const TIME_JITTER_NS = 4;
const TRACKER_Z_MM = [0, 20, 40, 100, 120, 140];

const TRACKER_RESPONSE: Partial<SensorResponse> = {
  efficiency: 0.995,
  timeJitterNs: TIME_JITTER_NS,
  noiseRateHz: 20_000,
  noisePerEvent: 0.02,
  hotPixelCount: 4,
};

const DUT_RESPONSE: Partial<SensorResponse> = {
  ...TRACKER_RESPONSE,
  efficiency: 0.95,
  readout: 'analogue',
  thicknessMm: 0.15,
  signalElectrons: 11_000,
  diffusionMm: 0.008,
  thresholdElectrons: 1000,
  noiseElectrons: 150,
  timeWalkNs: 70,
  delayPerRowNs: 0.03,
};

function withResolution(plane: Plane, response: Partial<SensorResponse>): Plane {
  return { ...plane, resolutionMm: measureResolutionMm(plane, response), timeResolutionNs: TIME_JITTER_NS };
}

function nominalGeometry(): Geometry {
  const tracker = withResolution(
    planeSchema.parse({
      name: 'plane',
      type: 'mimosa26',
      columns: 1152,
      rows: 576,
      pitchMm: [0.0184, 0.0184],
      positionMm: [0, 0, 0],
      materialBudget: 0.00075,
    }),
    TRACKER_RESPONSE,
  );
  const dut = withResolution(
    planeSchema.parse({
      name: 'dut',
      columns: 256,
      rows: 128,
      pitchMm: [0.08, 0.08],
      positionMm: [0, 0, 70],
      materialBudget: 0.002,
      isDut: true,
    }),
    DUT_RESPONSE,
  );
  const trackers = TRACKER_Z_MM.map((zMm, index) => ({
    ...tracker,
    name: `plane${index}`,
    positionMm: [0, 0, zMm],
    isReference: index === 0,
  }));
  return geometrySchema.parse({ planes: [...trackers.slice(0, 3), dut, ...trackers.slice(3)] });
}

/** Two arms of three planes around a device under test, listed along the beam, as freshly mounted and unaligned. */
export function demoTelescope(): DemoTelescope {
  const nominal = nominalGeometry();
  const truth = misalign(nominal, { seed: 1, offsetMm: 1, rotationRad: 0.02 });
  return {
    nominal,
    truth,
    options: {
      geometry: truth,
      timing: 'triggerless',
      beam: { sizeMm: [3, 2], divergenceRad: [0.001, 0.001], rateHz: 1e6 },
      sensors: nominal.planes.map((plane) => ({ ...(plane.isDut ? DUT_RESPONSE : TRACKER_RESPONSE) })),
      disorderNs: 2000,
    },
  };
}

export function demoSimulation(run: DemoRun): { nominal: Geometry; source: TelescopeSimulation } {
  const { nominal, options } = demoTelescope();
  return { nominal, source: new TelescopeSimulation({ ...options, ...run }) };
}
