import { encodePixelEvent, encodeStripEvent, PIXEL_PACKET } from '../../formats/velo/packet.js';
import {
  radialStripAt,
  SENSOR_STRIPS,
  SENSOR_Z_MM,
  StripFan,
  STRIPS,
  ZONE_STRIPS,
  ZONES,
} from '../../formats/velo/strip-geometry.js';
import type { Random } from '../random.js';

/** A particle's passage through a sensor. Noise has no particle. */
export interface Deposit {
  xMm: number;
  yMm: number;
  particle?: number;
}

export interface Readout {
  packet: Uint8Array;
  /** For each hit, its sensor and the particles that made it. */
  hits: { sensor: number; makers: number[] }[];
}

export interface VeloModel {
  sensorZMm: ArrayLike<number>;
  /** Of the years in which it ran. */
  usualPileUp: number;
  meanCharged: number;
  /** Of a sensor with its share of supports and foil. */
  radiationLengths: number;
  innerRadiusMm: number;
  efficiency: number;
  /** Per sensor: electronic noise, and for each particle of the crossing what curls, spills over or splashes back. */
  noiseHits: number;
  strayHitsPerParticle: number;
  covers(sensor: number, xMm: number, yMm: number): boolean;
  /** Whether hits on these sensors make a particle reconstructible. */
  suffices(sensors: number[]): boolean;
  read(id: number, deposits: Deposit[][], random: Random): Readout;
}

const PAIR_Z_MM = [-287.5, -262.5, -237.5, -212.5, -137.5, -62.5]
  .concat(Array.from({ length: 13 }, (_, pair) => -37.5 + 25 * pair))
  .concat(312.5, 387.5, 487.5, 587.5, 637.5, 687.5, 737.5);
const MODULE_Z_MM = Array.from(
  { length: PIXEL_PACKET.groups },
  (_, module) => PAIR_Z_MM[module >> 1] + 12.5 * (module & 1),
);
const PIXEL_SIGMA_MM = 0.012;

function ends(hits: Readout['hits'], sensors: number): number[] {
  const counts = new Array<number>(sensors).fill(0);
  for (const { sensor } of hits) counts[sensor]++;
  let sum = 0;
  return counts.map((count) => (sum += count));
}

/** Two L-shaped halves around a square hole that stands on its corner, overlapping a little. */
export const PIXEL_MODEL: VeloModel = {
  sensorZMm: MODULE_Z_MM,
  usualPileUp: 7.6,
  meanCharged: 58,
  radiationLengths: 0.01,
  innerRadiusMm: 5.1,
  efficiency: 0.99,
  noiseHits: 0.5,
  strayHitsPerParticle: 0.015,
  covers(module, xMm, yMm) {
    const sideMm = (Math.abs(xMm) + Math.abs(yMm)) / Math.SQRT2;
    return sideMm > 5.1 && sideMm < 35.5 && (module & 1 ? xMm : -xMm) > -0.2;
  },
  suffices: (modules) => modules.length >= 3,
  read(id, deposits, random) {
    const all = deposits.flatMap((own, sensor) =>
      own.map((deposit) => ({ deposit, sensor, shuffle: random.uniform() })),
    );
    all.sort((a, b) => a.sensor - b.sensor || a.shuffle - b.shuffle);
    const hits = all.map(({ sensor, deposit: { particle } }) => ({
      sensor,
      makers: particle === undefined ? [] : [particle],
    }));
    const packet = encodePixelEvent({
      id,
      moduleEnds: ends(hits, PIXEL_PACKET.groups),
      xMm: all.map(({ deposit }) => deposit.xMm + PIXEL_SIGMA_MM * random.gaussian()),
      yMm: all.map(({ deposit }) => deposit.yMm + PIXEL_SIGMA_MM * random.gaussian()),
      zMm: all.map(({ sensor }) => MODULE_Z_MM[sensor]),
    });
    return { packet, hits };
  },
};

const STRIP_SIGMA = 0.2;
/** Clusters closer than this touch, and are read as one, up to the widest that the readout makes. */
const MERGE_STRIPS = 1.5;
const MAX_CLUSTER_STRIPS = 4;
const fan = new StripFan();

/** The strip under a point, and the first and last of its zone or region. */
function stripUnder(sensor: number, xMm: number, yMm: number): [number, number, number] | undefined {
  const radiusMm = Math.sqrt(xMm * xMm + yMm * yMm);
  if (radiusMm < STRIPS.innerRadiusMm || radiusMm > STRIPS.outerRadiusMm) return undefined;
  const azimuthRad = sensor & 2 ? Math.atan2(-yMm, -xMm) : Math.atan2(yMm, xMm);
  if (sensor & 1) {
    const strip = fan.aim(sensor >> 1, radiusMm).stripAt(azimuthRad);
    return fan.covers(strip) ? [strip, fan.first, fan.end - 1] : undefined;
  }
  const zone = Math.floor(ZONES * (azimuthRad / Math.PI + 0.5));
  const first = ZONE_STRIPS * zone;
  return first >= 0 && first < SENSOR_STRIPS
    ? [first + radialStripAt(radiusMm), first, first + ZONE_STRIPS - 1]
    : undefined;
}

export const STRIP_MODEL: VeloModel = {
  sensorZMm: SENSOR_Z_MM,
  usualPileUp: 2.5,
  meanCharged: 44,
  radiationLengths: 0.005,
  innerRadiusMm: STRIPS.innerRadiusMm,
  efficiency: 0.99,
  noiseHits: 1.5,
  strayHitsPerParticle: 0.03,
  covers: (sensor, xMm, yMm) => stripUnder(sensor, xMm, yMm) !== undefined,
  suffices: (sensors) => [0, 1].every((kind) => sensors.filter((sensor) => sensor % 2 === kind).length >= 3),
  read(id, deposits, random) {
    const clusters: { sensor: number; makers: number[]; first: number; low: number; high: number }[] = [];
    deposits.forEach((own, sensor) => {
      const fired = own.flatMap(({ xMm, yMm, particle }) => {
        const under = stripUnder(sensor, xMm, yMm);
        if (!under) return [];
        const [strip, first, last] = under;
        return { particle, first, strip: Math.min(Math.max(strip + STRIP_SIGMA * random.gaussian(), first), last) };
      });
      let open: (typeof clusters)[number] | undefined;
      for (const { particle, first, strip } of fired.sort((a, b) => a.strip - b.strip)) {
        if (open?.first !== first || strip - open.high > MERGE_STRIPS || strip - open.low > MAX_CLUSTER_STRIPS) {
          clusters.push((open = { sensor, makers: [], first, low: strip, high: strip }));
        }
        open.high = strip;
        if (particle !== undefined) open.makers.push(particle);
      }
    });
    // The readout's order is not that of the strips.
    const hits = clusters
      .map((cluster) => ({ ...cluster, shuffle: random.uniform() }))
      .sort((a, b) => a.sensor - b.sensor || a.shuffle - b.shuffle);
    const strips = hits.map(({ low, high }) => (low + high) / 2);
    return { packet: encodeStripEvent({ id, sensorEnds: ends(hits, SENSOR_Z_MM.length), strips }), hits };
  },
};
