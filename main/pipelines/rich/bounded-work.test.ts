import { expect, test } from 'vitest';
import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import { richLiveSchema } from '../../../common/rich/rich-live.js';
import { richSettingsSchema } from '../../../common/rich/rich.js';
import { KaonGenerator } from '../../simulation/rich/generator.js';
import { RICH_HISTOGRAMS } from './histograms.js';
import { areSameRings } from './live/comparison.js';
import { richMonitoring } from './live/monitoring.js';
import { reconstruct } from './rich.fixture.js';

const { maxWork } = richLiveSchema.parse({});

/** Events of so many signal decays each. */
function piledUp(decays: number[]) {
  const generator = new KaonGenerator({ seed: 4 });
  return decays.map((length) => ({
    channels: [...new Set(Array.from({ length }, () => generator.next('signal', 'accepted').channels).flat())],
  }));
}

test("a live run's limit leaves single decays alone", async () => {
  const generator = new KaonGenerator({ seed: 5 });
  const events = Array.from({ length: process.env.BEAMDESK_LONG ? 50_000 : 2000 }, (_, event) =>
    event % 2 ? generator.next('signal', 'accepted') : generator.next('threePions', 'geometrical'),
  );
  const { results } = await reconstruct('cpu', events, { maxWork });
  expect(results.filter(({ conditions }) => conditions.tooMuchWork).length).toBeLessThan(1e-4 * events.length);
});

test('an event that takes too much work keeps its rings so far, is flagged, and is decided by `overflow`', async () => {
  const events = piledUp([1, 3]);
  const { results: whole } = await reconstruct('cpu', events);
  expect(whole.map(({ conditions }) => conditions.tooMuchWork)).toEqual([false, false]);
  for (const overflow of ['accept', 'reject'] as const) {
    const { results, bins } = await reconstruct('cpu', events, { maxWork, overflow });
    expect(results[0]).toEqual(whole[0]);
    expect(results[1].conditions).toMatchObject({ tooMuchWork: true, accepted: overflow === 'accept' });
    expect(results[1].rings.length).toBeGreaterThanOrEqual(whole[1].rings.length - 1);
    // Stored runs have the count of all events in bin 11.
    expect(bins('conditions').slice(9)).toEqual([0, 0, 2, 1]);
  }
});

test.each([
  ['gpu', 32, 3000],
  ['gpu', 128, maxWork],
  ['vulkan', 32, maxWork],
  ['vulkan', 64, 1000],
  ['vulkan', 128, 100_000],
  ['vulkan', 256, 6000],
] as const)('%s with %i lanes stops where the CPU does, at a limit of %i', async (kind, workgroupSize, limit) => {
  const events = piledUp([0, 1, 1, 1, 2, 2, 3, 4, 6]);
  const cpu = await reconstruct('cpu', events, { maxWork: limit });
  const gpu = await reconstruct(kind, events, { maxWork: limit }, { workgroupSize });
  expect(gpu.results.map(({ conditions }) => conditions)).toEqual(cpu.results.map(({ conditions }) => conditions));
  expect(gpu.results.filter(({ rings }, event) => !areSameRings(rings, cpu.results[event].rings))).toEqual([]);
  expect(gpu.bins('conditions')).toEqual(cpu.bins('conditions'));
});

test('a run that was stored before there was a limit has no figure for it', () => {
  const specs = RICH_HISTOGRAMS.map((spec) =>
    spec.id === 'conditions' ? { ...spec, x: { ...spec.x, bins: 12, max: 11.5 } } : spec,
  );
  const histograms = new HistogramSet(specs, new Float64Array(histogramOffsets(specs).length));
  histograms.get('conditions').bins.set([10, 40], 10);
  const figures = richMonitoring({ settings: richSettingsSchema.parse({}) }).figures(histograms, null);
  expect(figures[0]).toMatchObject({ id: 'events', value: 40 });
  expect(figures.at(-1)).toMatchObject({ id: 'condition.tooManyRings', value: 25 });
});
