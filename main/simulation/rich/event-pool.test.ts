import { expect, test } from 'vitest';
import { BOARD_CHANNELS } from '../../../common/rich/rich-lattice.js';
import { CLOCK_PERIOD_NS, encodeMgp, MGP_FORMAT } from '../../formats/na62/mgp.js';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { eventPoolOf, poolEvents, poolSettingsOf } from './event-pool.js';
import { KaonGenerator } from './generator.js';
import { eventsOf } from './pool-part.js';
import { tel62Feed } from './tel62-feed.js';

const setupWith = (changes: Record<string, string>) =>
  Object.entries(changes).reduce((setup, [path, text]) => withParameter(setup, path, text), loadSetup('na62-rich'));
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

test('a pool made by several threads has its pile-up, and begins like a small one', async () => {
  const events = await poolEvents({}, 12_000);
  const hits = events.map(({ channels }) => channels.length);
  expect(events.slice(0, 50)).toEqual(await poolEvents({}, 50));
  expect(new Set(events.map(({ channels }) => channels.join())).size).toBe(12_000);
  expect(events.every(({ channels }) => channels.every((channel, at) => at === 0 || channel > channels[at - 1]))).toBe(
    true,
  );
  expect(mean(hits)).toBeCloseTo(26.5, 0);
  expect(mean(hits.map((count) => Number(count >= 64)))).toBeCloseTo(0.012, 2);
  expect(Math.max(...hits)).toBeGreaterThan(128);
});

test.each([
  ['threePions', 'geometrical'],
  ['signal', 'accepted'],
] as const)('rejecting early leaves the sample of %s as it is', (name, sample) => {
  const [late, early] = [false, true].map((rejectsEarly) => {
    const generator = new KaonGenerator({ seed: 3, rejectsEarly });
    return mean(Array.from({ length: 1500 }, () => generator.next(name, sample).channels.length));
  });
  expect(Math.abs(early - late)).toBeLessThan(0.7);
});

test.each([
  ['1kHz', 4096],
  ['100kHz', 25_000],
  ['1MHz', 204_800],
  ['10MHz', 204_800],
])('at %s the pool has %i events', (rate, events) => {
  expect(poolSettingsOf(setupWith({ 'simulation.beam_rate': rate }))).toContain(events);
});

test.each([false, true])('with fine times %s, a board sends its share of the pool, round and round', async (isFine) => {
  const setup = setupWith({ 'simulation.pool_events': '700', 'simulation.fine_time': String(isFine) });
  const pool = await eventPoolOf(setup);
  const events = [...eventsOf(pool)];
  const feed = tel62Feed(setup, { index: 2, count: 4, name: 'saleve0' }, pool)(1);
  const [firstEvent, firstTick] = [2 ** 33 + 5, 2 ** 32 - 1000];
  const startNs = (firstTick - 0.5) * CLOCK_PERIOD_NS;
  let sent = 0;
  feed({ index: 9, firstEvent, events: 1000, startNs, durationNs: 4000 * CLOCK_PERIOD_NS }, (bytes, length) => {
    const fragments = Array.from({ length: bytes[6] }, () => {
      const { channels, level0 } = events[(firstEvent + sent) % events.length];
      const own = channels.filter((channel) => Math.floor(channel / BOARD_CHANNELS) === 2);
      return { timestamp: firstTick + 4 * sent++, channels: own, levelZero: level0 };
    });
    expect(bytes.slice(0, length)).toEqual(encodeMgp(fragments, 2, isFine ? MGP_FORMAT.fineTime : MGP_FORMAT.plain));
  });
  expect(sent).toBe(1000);
});
