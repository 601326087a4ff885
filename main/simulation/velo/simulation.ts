import { z } from 'zod';
import { count, quantity } from '../../../common/parameters/parameters.js';
import { collisionsSchema, pileUpSchema } from '../../../common/setup/simulation.js';
import type { TrueParticle, VeloTruth } from '../../../common/velo/velo.js';
import { Random } from '../random.js';
import { generateCrossing, type Particle, secondary } from './collisions.js';
import { type Deposit, PIXEL_MODEL, STRIP_MODEL, type VeloModel } from './detectors.js';

export const veloSimulationSchema = z.strictObject({
  sensors: z
    .enum(['pixels', 'strips'])
    .default('pixels')
    .describe('The pixel VELO, or the R/φ strip detector before it'),
  collisions: collisionsSchema.default('proton-proton'),
  pileUp: pileUpSchema.optional(),
  beautyShare: quantity(undefined, 0, 1, 'Share of crossings with an added Bs → φφ decay').default(0.1),
  seed: count(0, 2 ** 32 - 1, "With an event's number, this decides the event").default(1),
});
export type VeloSimulation = z.output<typeof veloSimulationSchema>;

export interface SimulatedVeloEvent {
  packet: Uint8Array;
  truth: VeloTruth;
}

/** The foil between beam and sensors, crossed at a grazing angle. */
const FOIL = { radiationLengths: 0.02, radiusShare: 0.75 };
const SECONDARIES_PER_RADIATION_LENGTH = 2.5;
const OUTER_RADIUS_MM = 51;
const LONG = { minEta: 1.9, maxEta: 4.9, minMomentumMeV: 2000 };

/** The same settings and number always give the same event, so truth need not travel with the data. */
export function simulateVeloEvent(settings: VeloSimulation, id: number): SimulatedVeloEvent {
  const random = new Random(settings.seed, id);
  const model = settings.sensors === 'pixels' ? PIXEL_MODEL : STRIP_MODEL;
  const { verticesMm, particles } = generateCrossing(
    { ...settings, pileUp: settings.pileUp ?? model.usualPileUp, meanCharged: model.meanCharged },
    random,
  );
  const deposits = Array.from(model.sensorZMm, (): Deposit[] => []);
  const byZ = [...deposits.keys()].sort((a, b) => model.sensorZMm[a] - model.sensorZMm[b]);
  const strays = model.noiseHits + model.strayHitsPerParticle * particles.length;
  // Secondaries join the list while it is worked through.
  for (let particle = 0; particle < particles.length; particle++)
    transport(particles, particle, byZ, model, deposits, random);
  deposits.forEach((own, sensor) => {
    for (let left = random.poisson(strays); left > 0;) {
      const [radiusMm, azimuth] = [OUTER_RADIUS_MM * random.uniform(), 2 * Math.PI * random.uniform()];
      const [xMm, yMm] = [radiusMm * Math.cos(azimuth), radiusMm * Math.sin(azimuth)];
      if (!model.covers(sensor, xMm, yMm)) continue;
      own.push({ xMm, yMm });
      left--;
    }
  });

  const { packet, hits } = model.read(id, deposits, random);
  const hitsOf = particles.map((): number[] => []);
  hits.forEach(({ makers }, hit) => makers.forEach((maker) => hitsOf[maker].push(hit)));
  const seen = particles.flatMap((particle, index) => {
    const own = hitsOf[index];
    return own.length < 3 ? [] : describe(particle, own, model.suffices(own.map((hit) => hits[hit].sensor)));
  });
  const vertices = verticesMm.map(([xMm, yMm, zMm], vertex) => {
    return { xMm, yMm, zMm, tracks: seen.filter((particle) => particle.hasVelo && particle.vertex === vertex).length };
  });
  return { packet, truth: { particles: seen, vertices } };
}

function transport(
  particles: Particle[],
  particle: number,
  byZ: number[],
  model: VeloModel,
  deposits: Deposit[][],
  random: Random,
): void {
  const { originMm, momentumMeV, massMeV } = particles[particle];
  const direction = Math.sign(momentumMeV[2]);
  const size2 = momentumMeV[0] ** 2 + momentumMeV[1] ** 2 + momentumMeV[2] ** 2;
  const betaPMeV = size2 / Math.sqrt(size2 + massMeV ** 2);
  let [x, y, z] = originMm;
  let [slopeX, slopeY] = [momentumMeV[0] / momentumMeV[2], momentumMeV[1] / momentumMeV[2]];
  const moveTo = (nextZ: number): void => {
    x += slopeX * (nextZ - z);
    y += slopeY * (nextZ - z);
    z = nextZ;
  };
  const scatter = (radiationLengths: number): void => {
    // Highland's width, with one kick in fifty from a tail three times as wide.
    const width = (13.6 / betaPMeV) * Math.sqrt(radiationLengths) * (1 + 0.038 * Math.log(radiationLengths));
    const kick = width * (1 + slopeX ** 2 + slopeY ** 2) * (random.uniform() < 0.02 ? 3 : 1);
    slopeX += kick * random.gaussian();
    slopeY += kick * random.gaussian();
    if (random.uniform() > SECONDARIES_PER_RADIATION_LENGTH * radiationLengths || size2 < 1e6) return;
    particles.push(secondary([x, y, z], slopeX, slopeY, direction, random));
  };
  const toFoilMm = FOIL.radiusShare * model.innerRadiusMm - Math.hypot(x, y);
  if (toFoilMm > 0) {
    moveTo(z + (direction * toFoilMm) / Math.hypot(slopeX, slopeY));
    scatter(FOIL.radiationLengths);
  }
  for (let step = 0; step < byZ.length && x * x + y * y < OUTER_RADIUS_MM ** 2; step++) {
    const sensor = byZ[direction > 0 ? step : byZ.length - 1 - step];
    if ((model.sensorZMm[sensor] - z) * direction <= 0) continue;
    moveTo(model.sensorZMm[sensor]);
    if (!model.covers(sensor, x, y)) continue;
    if (random.uniform() < model.efficiency) deposits[sensor].push({ xMm: x, yMm: y, particle });
    scatter(model.radiationLengths);
  }
}

function describe(particle: Particle, hits: number[], hasVelo: boolean): TrueParticle {
  const { pdgCode, vertex, isFromBeauty = false, isFromStrange = false } = particle;
  const [px, py, pz] = particle.momentumMeV;
  const [momentumMeV, ptMeV] = [Math.hypot(px, py, pz), Math.hypot(px, py)];
  const eta = Math.asinh(pz / ptMeV);
  const isLong = hasVelo && eta > LONG.minEta && eta < LONG.maxEta && momentumMeV > LONG.minMomentumMeV;
  return { pdgCode, momentumMeV, ptMeV, eta, hasVelo, isLong, isFromBeauty, isFromStrange, hits, vertex };
}
