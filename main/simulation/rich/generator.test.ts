import { expect, test } from 'vitest';
import { MASS_GEV, richSettingsSchema } from '../../../common/rich/rich.js';
import { builtInChannelMap, focalPlanePositions } from '../../../common/rich/rich-lattice.js';
import { Random } from '../random.js';
import { Flight } from './apparatus.js';
import { decay, DECAY_NAMES, DECAYS, massOf, momentumOf } from './decays.js';
import { KaonGenerator } from './generator.js';
import { RichResponse } from './rich-response.js';

const SETTINGS = richSettingsSchema.parse({});
const mean = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const repeat = <Value>(length: number, make: () => Value) => Array.from({ length }, make);

test('the lattice has two flanges of 976 PMTs, 18 mm apart, on channels of their own', () => {
  const map = builtInChannelMap();
  expect(new Set(map.map(({ channel }) => channel)).size).toBe(1952);
  const jura = map.filter(({ flange }) => flange === 0);
  expect(jura).toHaveLength(976);
  for (const pmt of jura) {
    const distances = jura.map((other) =>
      other === pmt ? Infinity : Math.hypot(pmt.xMm - other.xMm, pmt.yMm - other.yMm),
    );
    expect(Math.min(...distances)).toBeCloseTo(18);
    expect(Math.hypot(pmt.xMm, pmt.yMm)).toBeLessThan(305);
  }
});

test.each(DECAY_NAMES)('%s conserves energy and momentum', (name) => {
  const kaon = { species: 'kaon', charge: 1, px: 0.1, py: -0.2, pz: 75 } as const;
  const energy = (particle) => Math.hypot(momentumOf(particle), massOf(particle.species));
  const random = new Random(1);
  for (const products of repeat(50, () => decay(kaon, DECAYS[name].products, random))) {
    expect(products.length * mean(products.map(energy))).toBeCloseTo(energy(kaon), 9);
    expect(products.length * mean(products.map(({ px }) => px))).toBeCloseTo(0.1, 9);
  }
});

test('three-body decays fill phase space evenly: three pions share the momentum alike', () => {
  const random = new Random(2);
  const kaon = { species: 'kaon', charge: 1, px: 0, py: 0, pz: 0 } as const;
  const decays = repeat(5000, () => decay(kaon, DECAYS.threePions.products, random));
  const [first, second] = [0, 1].map((pion) => mean(decays.map((products) => momentumOf(products[pion]))));
  expect(first / second).toBeCloseTo(1, 1.4);
});

test('thresholds, radii, hits and their scatter are those of the detector', () => {
  const map = builtInChannelMap();
  const rich = new RichResponse(SETTINGS, map);
  expect(rich.thresholdGeV(MASS_GEV.pion)).toBeCloseTo(12.5, 1);
  expect([12, 15, 25].map((p) => Math.round(rich.radiusMm(MASS_GEV.pion, p)))).toEqual([0, 104, 164]);
  expect(Math.round(rich.radiusMm(MASS_GEV.muon, 20))).toBe(167);

  // A track whose ring lies wholly on the flanges, and is shared between them.
  const flight = new Flight(200, 600, -150 / SETTINGS.focalLengthMm, 0, -0.0036);
  const random = new Random(3);
  const rings = repeat(3000, () => rich.channels(flight, 189.65, random));
  expect(mean(rings.map((channels) => channels.length))).toBeCloseTo(12.89, 0);
  expect(mean(rings.flat().map((channel) => Number(channel >= 1024)))).toBeCloseTo(0.5, 0.3);
  const positions = focalPlanePositions(map, SETTINGS);
  // One ring meets the lattice in its own way, so the radius varies.
  const residuals = repeat(1000, () => 130 + 60 * random.uniform()).flatMap((radiusMm) =>
    rich
      .channels(flight, radiusMm, random)
      .map((channel) => Math.hypot(positions[2 * channel] + 150, positions[2 * channel + 1]) - radiusMm),
  );
  expect(Math.sqrt(mean(residuals.map((mm) => mm * mm)))).toBeCloseTo(4.9, 0.5);
});

test('the magnet kicks each charge its own way', () => {
  const generator = new KaonGenerator({ seed: 4 });
  const tracks = repeat(2000, () => generator.next('threePions').tracks).flat();
  for (const charge of [1, -1]) {
    const px = tracks
      .filter((track) => track.charge === charge)
      .map(({ ring, momentumGeV }) => (momentumGeV * ring.xMm) / 17_020);
    expect(mean(px)).toBeCloseTo(-0.27 * charge, 2);
  }
});

test('samples keep their promises, and a seed gives the same events whatever the noise', () => {
  const [quiet, noisy] = [0, 10].map((noiseHits) => {
    const generator = new KaonGenerator({ seed: 5, noiseHits });
    return repeat(200, () => generator.next('signal', 'accepted'));
  });
  expect(noisy.map(({ tracks }) => tracks)).toEqual(quiet.map(({ tracks }) => tracks));
  expect(Math.min(...quiet.flatMap(({ tracks }) => tracks.map(({ ring }) => ring.hits)))).toBe(7);
  expect(mean(noisy.map(({ channels }, event) => channels.length - quiet[event].channels.length))).toBeCloseTo(
    10,
    -0.3,
  );

  const generator = new KaonGenerator({ seed: 6 });
  const pions = repeat(300, () => generator.next('threePions', 'geometrical').tracks).flat();
  expect(Math.min(...pions.map(({ momentumGeV }) => momentumGeV))).toBeGreaterThan(15);
});
