import { expect, test } from 'vitest';
import { fastVeloSettingsSchema } from '../../../../common/velo/velo.js';
import { encodeStripEvent, hitCountOf, STRIP_PACKET } from '../../../formats/velo/packet.js';
import { Random } from '../../../simulation/random.js';
import { differingTracks } from '../comparison.js';
import { veloPipeline } from '../pipeline.js';
import { BACKENDS, IS_LONG, quality, reconstructor, simulated } from '../velo.fixture.js';
import { fastVeloPipeline, STRIP_DETECTOR } from './pipeline.js';

const reconstruct = reconstructor();
/** The cuts were tuned on seed 1. */
const WORLD = { sensors: 'strips', beautyShare: 1, seed: 11 };

test.each([2.5, 4.8])(
  'at a pile-up of %s the physics targets are met',
  async (pileUp) => {
    const events = simulated(IS_LONG ? 500 : 25, { ...WORLD, pileUp });
    const cpu = quality((await reconstruct('cpu', fastVeloPipeline(), events)).results, events);
    expect(cpu.long).toBeGreaterThanOrEqual(95);
    expect(cpu.ghosts).toBeLessThanOrEqual(7);
    expect(cpu.clones).toBeLessThanOrEqual(1);
    expect(cpu.vertices.found / cpu.vertices.reconstructible).toBeGreaterThan(0.85);
    if (!IS_LONG) return;
    const gpu = quality((await reconstruct('gpu', fastVeloPipeline(), events)).results, events);
    for (const figure of ['velo', 'long', 'ghosts', 'clones'])
      expect(Math.abs(gpu[figure] - cpu[figure])).toBeLessThan(0.1);
  },
  1_200_000,
);

function everySensor(hits, strip) {
  const sensorEnds = Array.from({ length: 84 }, (_, sensor) => hits * (sensor + 1));
  return { packet: encodeStripEvent({ id: 1, sensorEnds, strips: Array.from({ length: 84 * hits }, strip) }) };
}

test('the GPU gives the tracks of the CPU, and both flag the same events', async () => {
  const random = new Random(2);
  // Beyond the last strip too.
  const odd = [
    everySensor(0, () => 0),
    everySensor(5, () => 8191 * random.uniform()),
    everySensor(3, () => 700),
    everySensor(60, () => 5),
  ];
  const collisions = simulated(6, WORLD);
  const events = [...odd, ...collisions, collisions[0]];
  const pipeline = fastVeloPipeline(fastVeloSettingsSchema.parse({ maxHits: 5000 }));
  const outcomes = [];
  for (const kind of BACKENDS) outcomes.push(await reconstruct(kind, pipeline, events, 4));
  for (const { results, bins } of outcomes) {
    expect(results.map(({ status }) => status)).toEqual(
      events.map((_, event) => (event === 3 ? 'too-many-hits' : 'ok')),
    );
    expect(bins('event-status')).toEqual([events.length - 1, 1, 0, 0]);
    expect(results.at(-1)).toEqual(results[odd.length]);
    expect(new Set(results.flatMap(({ tracks }) => tracks.map(({ isBackward }) => isBackward))).size).toBe(2);
  }
  const [cpu, gpu] = outcomes.map(({ results }) => results);
  expect(cpu.reduce((sum, result, event) => sum + differingTracks(result, gpu[event]), 0)).toBeLessThanOrEqual(3);
  expect(gpu.at(-1).vertices.map(({ zMm }) => zMm)).toEqual(
    cpu.at(-1).vertices.map(({ zMm }) => expect.closeTo(zMm, 2)),
  );
});

test.each(BACKENDS)('on the %s, tracks that find no room refuse their event and no other', async (kind) => {
  const events = simulated(4, WORLD);
  const sizes = events.map(({ packet }) => hitCountOf(STRIP_PACKET, packet));
  const settings = fastVeloSettingsSchema.parse({});
  const { results: whole } = await reconstruct('cpu', fastVeloPipeline(settings), events);
  const { room } = STRIP_DETECTOR;
  // Too little for the candidates, for the tracks, and for their hits.
  const tracks = (hits) => [2, whole[1].tracks.length - 3][sizes.indexOf(hits)] ?? room.tracks(hits);
  const listEntries = (hits) => (hits === sizes[2] ? 10 : room.listEntries(hits));
  const pipeline = veloPipeline({ ...STRIP_DETECTOR, room: { ...room, tracks, listEntries } }, settings);
  const { results, bins } = await reconstruct(kind, pipeline, events);
  expect(results.slice(0, 3)).toMatchObject(new Array(3).fill({ status: 'too-many-tracks', tracks: [], vertices: [] }));
  expect(differingTracks(results[3], whole[3])).toBeLessThanOrEqual(1);
  expect(bins('event-status')).toEqual([1, 0, 3, 0]);
});

test('a heavy-ion event is reconstructed, or refused with a flag', async () => {
  const events = simulated(IS_LONG ? 60 : 6, { ...WORLD, collisions: 'heavy-ion' });
  const { results } = await reconstruct('cpu', fastVeloPipeline(), events);
  const isLarge = events.map(({ packet }) => hitCountOf(STRIP_PACKET, packet) > 8000);
  expect(new Set(isLarge).size).toBe(2);
  expect(results.map(({ status }) => status)).toEqual(isLarge.map((large) => (large ? 'too-many-hits' : 'ok')));
  const kept = (list) => list.filter((_, event) => !isLarge[event]);
  expect(quality(kept(results), kept(events)).long).toBeGreaterThan(80);
});
