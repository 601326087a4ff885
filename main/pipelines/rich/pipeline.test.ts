import { describe, expect, test } from 'vitest';
import { SELECTION_FLAGS, level0Word, ringFinderSchema, THESIS_CUTS } from '../../../common/rich/rich.js';
import { KaonGenerator } from '../../simulation/rich/generator.js';
import { circleHits, reconstruct } from './rich.fixture.js';

const ringAt = (xMm: number, yMm: number, radiusMm: number, hits: number) => ({
  xMm: expect.closeTo(xMm, 0),
  yMm: expect.closeTo(yMm, 0),
  radiusMm: expect.closeTo(radiusMm, 0),
  hits,
});

/** Rings on a grid, far enough apart not to cross. */
const apart = (rings: number, hits: number) =>
  Array.from({ length: rings }, (_, ring) =>
    circleHits(400 * (ring % 3), 400 * Math.floor(ring / 3), 110 + 9 * ring, hits),
  ).flat();

const CASES = {
  empty: [],
  two: [0, 0, 50, 50],
  line: Array.from({ length: 20 }, (_, hit) => [10 * hit, 5 * hit]).flat(),
  small: circleHits(-40, 25, 55, 8),
  far: circleHits(16_330, -9000, 150, 12),
  bright: circleHits(0, 0, 189, 128),
  repeated: [...circleHits(0, 0, 170, 9), ...circleHits(0, 0, 170, 9)],
  crossing: [...circleHits(-60, 0, 180, 13), ...circleHits(70, 30, 140, 10)],
  eight: apart(8, 16),
  nine: apart(9, 14),
  tooManyHits: apart(2, 65),
};

function mixedEvents(count: number) {
  const generator = new KaonGenerator({ seed: 3 });
  const next = (event: number) =>
    generator.next(event % 3 ? 'signal' : 'threePions', event % 3 ? 'accepted' : 'geometrical');
  // Every tenth is two decays at once, with an unmapped and a repeated channel.
  return Array.from({ length: count }, (_, event) =>
    event % 10 ? next(event) : { channels: [...next(1).channels, ...next(1).channels, 511, 40_000, 0, 0] },
  );
}

describe.each(['cpu', 'gpu'] as const)('the default finder on the %s', (kind) => {
  test('finds exact circles, none where there are none, and flags what it cannot hold', async () => {
    const { results, bins } = await reconstruct(
      kind,
      Object.values(CASES).map((positionsMm) => ({ positionsMm })),
    );
    const of = Object.fromEntries(Object.keys(CASES).map((name, event) => [name, results[event]]));
    for (const name of ['empty', 'two', 'line']) expect(of[name].rings).toEqual([]);
    expect(of.small.rings).toEqual([ringAt(-40, 25, 55, 8)]);
    expect(of.far.rings).toEqual([ringAt(16_330, -9000, 150, 12)]);
    expect(of.bright.rings).toEqual([ringAt(0, 0, 189, 128)]);
    expect(of.repeated).toMatchObject({ hits: 9, rings: [ringAt(0, 0, 170, 9)] });
    expect(of.crossing.rings).toEqual([ringAt(-60, 0, 180, 13), ringAt(70, 30, 140, 10)]);
    expect(of.eight.rings.map(({ radiusMm }) => Math.round(radiusMm)).sort()).toEqual([
      110, 119, 128, 137, 146, 155, 164, 173,
    ]);
    expect(of.eight.conditions).toMatchObject({ tooManyRings: false, tooManyHits: false, accepted: false });
    expect(of.nine).toMatchObject({ rings: { length: 8 }, conditions: { tooManyRings: true, accepted: true } });
    expect(of.tooManyHits).toMatchObject({ hits: 130, conditions: { tooManyHits: true, accepted: true } });
    expect(bins('ignored-hits')).toEqual([0, 9]);
  });
});

test.each(ringFinderSchema.options)('%s: the GPU agrees with the CPU', async (finder) => {
  const events = mixedEvents(finder.startsWith('histogram') ? 12 : 60);
  const settings = {
    finder,
    gridCells: 16,
    trigger: 'level0-then-rings',
    ...(finder === 'almagest' && THESIS_CUTS),
  } as const;
  const [cpu, gpu] = [
    await reconstruct('cpu', events, settings),
    await reconstruct('gpu', events, settings, { batchEvents: 50 }),
  ];
  const near = (value: number | null, digits: number) => (value === null ? null : expect.closeTo(value, digits));
  const chi2 = (value: number | null) =>
    value !== null && value > 100 ? expect.toSatisfy((other) => other > 99) : near(value, 0);
  expect(gpu.results).toEqual(
    cpu.results.map((result) => ({
      ...result,
      rings: result.rings.map(({ xMm, yMm, radiusMm, hits }) => ringAt(xMm, yMm, radiusMm, hits)),
      invariantMassMeV: near(result.invariantMassMeV, 0),
      missingMassExcessMeV: near(result.missingMassExcessMeV, 0),
      signalChi2: chi2(result.signalChi2),
      threePionChi2: chi2(result.threePionChi2),
    })),
  );
  expect(cpu.results.some(({ rings }) => rings.length > 0)).toBe(true);
  for (const id of ['hits', 'channels', 'pmt-map', 'ignored-hits', 'ring-counts', 'ring-hits', 'conditions']) {
    expect(gpu.bins(id), id).toEqual(cpu.bins(id));
  }
});

test.each(ringFinderSchema.options)('%s finds an exact circle once', async (finder) => {
  const { results } = await reconstruct('cpu', [{ positionsMm: circleHits(-40, 25, 150, 14) }], { finder });
  expect(results[0].rings).toEqual([ringAt(-40, 25, 150, 14)]);
});

test.each(['almagest', 'histogram', 'histogram-two-step'] as const)(
  '%s separates two exact circles',
  async (finder) => {
    const positionsMm = [...circleHits(-150, 0, 180, 20), ...circleHits(200, 10, 130, 16)];
    const { results } = await reconstruct('cpu', [{ positionsMm }], { finder, toleranceMm: 2 });
    expect(results[0].rings).toEqual([ringAt(-150, 0, 180, 20), ringAt(200, 10, 130, 16)]);
  },
);

test('results depend neither on the batch nor on the order of the hits', async () => {
  const events = mixedEvents(40);
  const reversed = events.map((event) => ({ ...event, channels: event.channels.toReversed() }));
  expect((await reconstruct('cpu', reversed, {}, { batchEvents: 7 })).results).toEqual(
    (await reconstruct('cpu', events)).results,
  );
});

test('level 0 wants two quadrants in both CHOD planes, 25 to 64 hits and two muons', async () => {
  const event = (hits: number, level0: number) => ({ positionsMm: circleHits(0, 0, 180, hits), level0 });
  const good = level0Word(0b0110, 0b0111, 2);
  const events = [25, 64, 24, 65].map((hits) => event(hits, good));
  events.push(event(30, level0Word(0b0110, 0b1010, 2)), event(30, level0Word(0b1111, 0b1111, 1)));
  const accepted = async (settings) =>
    (await reconstruct('cpu', events, settings)).results.map(({ conditions }) => +conditions.accepted);
  expect(await accepted({ trigger: 'level0' })).toEqual([1, 1, 0, 0, 0, 0]);
  expect(await accepted({ trigger: 'rings', selection: 'ring-count', minRings: 1, minHits: 25 })).toEqual([
    1, 1, 0, 1, 1, 1,
  ]);
  expect(await accepted({ trigger: 'level0-then-rings', selection: 'ring-count', minRings: 1, maxHits: 30 })).toEqual([
    1, 0, 0, 0, 0, 0,
  ]);
  const bins = (await reconstruct('cpu', events)).bins('conditions');
  expect((['chod', 'richHits', 'muv3', 'level0'] as const).map((name) => bins[SELECTION_FLAGS.indexOf(name)])).toEqual([
    5, 4, 5, 2,
  ]);
  expect(bins[11]).toBe(6);
});
