import type { Geometry, Pair, Vector3 } from '../../../common/geometry/geometry.js';
import type { Timing } from '../../../common/planes/summary.js';
import { DEFAULT_BEAM, type Beam } from './beam.js';
import { DEFAULT_SENSOR_RESPONSE, type SensorResponse } from './sensor-response.js';
import { DEFAULT_SCATTERING, type Scattering } from './transport.js';

const ELECTRON_MASS_GEV = 0.000511;
const DEFAULT_DISORDER_NS = 1000;

export interface ParticleTruth {
  /** In ns, or the event number. */
  time: number;
  /** dx/dz and dy/dz before any material. */
  slope: Pair;
  /** False for the further particles of a triggered event, which only slow planes see. */
  isInTime: boolean;
  /** In the geometry's plane order. `electrons` is the charge before threshold and noise, or 0 if not detected. */
  crossings: { localMm: Pair; globalMm: Vector3; detected: boolean; electrons: number }[];
}

export interface TelescopeSimulationOptions {
  /** Where the planes really are. Masks and time offsets belong to the analysis; here an offset only moves the range of triggered times. */
  geometry: Geometry;
  timing: Timing;
  seed: number;
  /** In time or not. */
  particles: number;
  momentumGeV: number;
  massGeV?: number;
  beam?: Partial<Beam>;
  scattering?: Partial<Scattering>;
  /** One for all planes, or one each in the geometry's order. */
  sensors?: Partial<SensorResponse> | Partial<SensorResponse>[];
  /** No triggerless hit follows one that is later by more than this. */
  disorderNs?: number;
  /** Called for every particle, in every replay, before its hits are delivered. */
  onParticle?: (truth: ParticleTruth) => void;
}

export interface SimulationSettings extends TelescopeSimulationOptions {
  massGeV: number;
  beam: Beam;
  scattering: Scattering;
  sensors: SensorResponse[];
  disorderNs: number;
}

/** Fills in the defaults, and refuses settings under which a simulation would never end or would mean nothing. */
export function settingsOf(options: TelescopeSimulationOptions): SimulationSettings {
  const { geometry, sensors, massGeV = ELECTRON_MASS_GEV, disorderNs = DEFAULT_DISORDER_NS } = options;
  const beam = { ...DEFAULT_BEAM, ...options.beam };
  if (Array.isArray(sensors) && sensors.length !== geometry.planes.length) {
    throw new RangeError(`${sensors.length} sensor responses were given for ${geometry.planes.length} planes`);
  }
  const { rateHz, particlesPerEvent } = beam;
  for (const [name, value] of Object.entries({ momentumGeV: options.momentumGeV, rateHz, particlesPerEvent })) {
    if (!(value > 0)) throw new RangeError(`${name} must be positive, not ${value}`);
  }
  if (beam.multiplicity === 'fixed' && !Number.isInteger(particlesPerEvent)) {
    throw new RangeError(`A fixed particlesPerEvent must be a whole number, not ${particlesPerEvent}`);
  }
  return {
    ...options,
    massGeV,
    disorderNs,
    beam,
    scattering: { ...DEFAULT_SCATTERING, ...options.scattering },
    sensors: geometry.planes.map((_, plane) => ({
      ...DEFAULT_SENSOR_RESPONSE,
      ...(Array.isArray(sensors) ? sensors[plane] : sensors),
    })),
  };
}
