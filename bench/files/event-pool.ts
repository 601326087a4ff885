import { type Geometry, geometrySchema, planeSchema } from '../../common/geometry/geometry.js';
import { unpackHits } from '../../main/formats/hit-packet.js';
import { MIMOSA26 } from '../../main/formats/mimosa26.js';
import { measureResolutionMm } from '../../main/simulation/telescope/measure-resolution.js';
import { misalign } from '../../main/simulation/telescope/misalign.js';
import { TelescopeSimulation } from '../../main/simulation/telescope/telescope-simulation.js';

export const MOMENTUM_GEV = 5;
const PLANE_Z_MM = [0, 20, 40, 70, 100, 120, 140];
const DUT_INDEX = 3;
const PARTICLES_PER_EVENT = 3;
const RESPONSE = { efficiency: 0.995, noisePerEvent: 1.3, hotPixelCount: 2 };
const DUT_EFFICIENCY = 0.95;

export interface PoolEvent {
  /** By plane: row * columns + column. */
  pixels: number[][];
  /** Particles that all six tracking planes saw. */
  crossingAll: number;
}

/** Six Mimosa26 planes around a seventh as the DUT, so that one NI event holds all hits and no decoder script is timed. */
export function mimosaTelescope(): { nominal: Geometry; truth: Geometry } {
  const { chip: type, columns, rows } = MIMOSA26;
  const sensor = { type, columns, rows, pitchMm: [0.0184, 0.0184], materialBudget: 0.00075 };
  const plane = planeSchema.parse({ ...sensor, name: 'plane', positionMm: [0, 0, 0] });
  const resolutionMm = measureResolutionMm(plane, RESPONSE);
  const planes = PLANE_Z_MM.map((zMm, index) => {
    const [isReference, isDut] = [index === 0, index === DUT_INDEX];
    return {
      ...plane,
      name: isDut ? 'dut' : `plane${index}`,
      positionMm: [0, 0, zMm],
      resolutionMm,
      isReference,
      isDut,
    };
  });
  const nominal = geometrySchema.parse({ planes });
  return { nominal, truth: misalign(nominal, { seed: 1, offsetMm: 0.3, rotationRad: 0.005 }) };
}

/** Triggered events of about three particles and 50 hits. */
export function simulateEvents(geometry: Geometry, count: number, seed: number): PoolEvent[] {
  const events = Array.from({ length: count }, (): PoolEvent => ({
    pixels: geometry.planes.map(() => []),
    crossingAll: 0,
  }));
  const simulation = new TelescopeSimulation({
    geometry,
    timing: 'triggered',
    seed,
    // More than enough: the loop below ends with the last event.
    particles: 2 * PARTICLES_PER_EVENT * count + 100,
    momentumGeV: MOMENTUM_GEV,
    beam: { sizeMm: [3, 2], particlesPerEvent: PARTICLES_PER_EVENT, multiplicity: 'poisson' },
    sensors: geometry.planes.map(({ isDut }) => (isDut ? { ...RESPONSE, efficiency: DUT_EFFICIENCY } : RESPONSE)),
    onParticle({ time: event, crossings }) {
      const isSeen = crossings.every(({ detected }, plane) => detected || plane === DUT_INDEX);
      if (isSeen && event < count) events[event].crossingAll++;
    },
  });
  for (const { bytes } of simulation.packets()) {
    for (const { plane, column, row, time: event } of unpackHits(bytes)) {
      if (event >= count) return events;
      const [pixels, pixel] = [events[event].pixels[plane], row * MIMOSA26.columns + column];
      if (!pixels.includes(pixel)) pixels.push(pixel);
    }
  }
  return events;
}
