import type { Geometry } from '../../../common/geometry/geometry.js';
import { telescopeSettingsOf } from '../../../common/telescope/telescope.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, SimulationSetup } from '../../../common/setup/simulation.js';
import { type Beam, DEFAULT_BEAM, drawRay, type Ray } from '../telescope/beam.js';
import { simulationSettingsOf } from '../settings.js';
import { trueGeometry } from '../telescope/true-geometry.js';
import { PixelSensor } from '../telescope/pixel-sensor.js';
import type { Random } from '../random.js';
import { DEFAULT_SENSOR_RESPONSE } from '../telescope/sensor-response.js';
import { DEFAULT_SCATTERING, Transport } from '../telescope/transport.js';
import type { PixelHit } from './stand-in-events.js';

/** The hits of a plane at its lowest threshold, and the sigma by which a higher one thins them out. */
const NOISE = { hitsPerTrigger: 0.3, sigmaElectrons: 200 };
/** Noise hits lie evenly this far to either side of the trigger. */
const NOISE_REACH_NS = 200;
const TIME_JITTER_NS = 2;

/** By Rice's formula, the rate above a threshold falls as a Gaussian of it. */
function drawNoiseElectrons(random: Random): number {
  return Math.sqrt(
    DEFAULT_SENSOR_RESPONSE.thresholdElectrons ** 2 + 2 * NOISE.sigmaElectrons ** 2 * random.exponential(),
  );
}

/** A setup's beam and planes, for one particle to a trigger. */
export class TriggeredBeam {
  readonly geometry: Geometry;
  readonly simulation: SimulationSetup;
  private readonly beam: Beam;
  private readonly transport: Transport;
  private readonly sensors: PixelSensor[];
  private readonly ray: Ray = { xMm: 0, yMm: 0, slopeX: 0, slopeY: 0 };

  constructor(
    setup: Setup,
    private readonly faults: readonly ActiveFault[],
    private readonly random: Random,
  ) {
    const isLost = faults.some(({ kind }) => kind === 'beam-loss');
    this.simulation = { ...simulationSettingsOf(setup), ...(isLost && { beamRateHz: 0 }) };
    const { beamXMm, beamYMm, spotXMm, spotYMm, divergenceMrad } = this.simulation;
    const divergenceRad = divergenceMrad / 1000;
    this.beam = {
      ...DEFAULT_BEAM,
      centreMm: [beamXMm, beamYMm],
      sizeMm: [spotXMm, spotYMm],
      divergenceRad: [divergenceRad, divergenceRad],
    };
    this.geometry = trueGeometry(setup, faults);
    const { momentumGeV, massGeV } = telescopeSettingsOf(setup);
    this.transport = new Transport(this.geometry, momentumGeV, massGeV, DEFAULT_SCATTERING);
    this.sensors = this.geometry.planes.map((plane) => new PixelSensor(plane, DEFAULT_SENSOR_RESPONSE));
  }

  /** The hits of the next particle, with noise, by plane. */
  shoot(): PixelHit[][] {
    const { random, transport } = this;
    drawRay(this.beam, random, this.ray);
    transport.propagate(this.ray, random);
    return this.geometry.planes.map(({ name, columns, rows }, plane) => {
      if (this.faults.some((fault) => fault.kind === 'silent-plane' && fault.plane === name)) return [];
      const sensor = this.sensors[plane];
      const timeNs = TIME_JITTER_NS * random.gaussian();
      const signal = Array.from({ length: sensor.respond(transport.crossings[plane], random) }, (_, hit) => ({
        column: sensor.columns[hit],
        row: sensor.rows[hit],
        electrons: sensor.electrons[hit],
        timeNs,
      }));
      const noise = Array.from({ length: random.poisson(NOISE.hitsPerTrigger) }, () => ({
        column: Math.floor(columns * random.uniform()),
        row: Math.floor(rows * random.uniform()),
        electrons: drawNoiseElectrons(random),
        timeNs: NOISE_REACH_NS * (2 * random.uniform() - 1),
      }));
      return [...signal, ...noise];
    });
  }
}
