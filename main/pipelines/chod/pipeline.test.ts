import { expect, test } from 'vitest';
import { triggerSettingsSchema } from '../../../common/trigger/trigger.js';
import { Random } from '../../simulation/random.js';
import { hodoscopeEvent } from '../../simulation/chod/hodoscope.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { PASSED } from '../channel-events/layout.js';
import { packetsOf, testBackend } from '../hit-count/hit-count.fixture.js';
import { correctionsFromGeometry, readCorrections } from './corrections.js';
import { TICK_NS, TOO_BUSY } from './layout.js';
import { chodPipeline } from './pipeline.js';

const random = new Random(1);
const truths = Array.from({ length: 3000 }, () => hodoscopeEvent(random, { slabWidthMm: 35, lightDelayNs: 6.5 }));
const busy = { hits: Array.from({ length: 65 }, (_, channel) => ({ channel, adc: 1000 })) };

async function reconstruct(choice) {
  const words = [];
  const trigger = new Trigger({
    pipeline: chodPipeline({ corrections: correctionsFromGeometry(35, 1000 / 6.5), windowNs: 1.2, minCrossings: 2 }),
    backend: await testBackend(choice),
    source: new PulledSource(
      packetsOf(
        [...truths, busy].map(({ hits }, id) => ({ id, hits })),
        100,
      ),
    ),
    settings: triggerSettingsSchema.parse({}),
    onResults: (_, results) => words.push(...results),
  });
  await trigger.run();
  return { words, sums: [...trigger.histograms.sums] };
}

test('the table restores the true time, and removes most false crossings', async () => {
  const { words } = await reconstruct('cpu');
  const of = (particles) =>
    truths.flatMap((truth, at) =>
      truth.hits.length === 2 * particles && truth.crossings.length === particles ? { ...truth, word: words[at] } : [],
    );
  const crossingsOf = ({ word }) => (word >>> 16) & 0x3fff;
  const found = of(1).filter((event) => crossingsOf(event) === 1);
  const errorsNs = found.map(({ word, timeNs }) => (word & 0xffff) * TICK_NS - timeNs);
  expect(found.length / of(1).length).toBeGreaterThan(0.99);
  // Two slabs of 0.25 ns each; uncorrected, the light's way spreads the mean time by 3 ns.
  expect(Math.hypot(...errorsNs) / Math.sqrt(errorsNs.length)).toBeLessThan(0.21);
  const pairs = of(2);
  expect(pairs.filter(({ word }) => word & PASSED).length / pairs.length).toBeGreaterThan(0.98);
  expect(pairs.filter((event) => crossingsOf(event) === 2).length / pairs.length).toBeGreaterThan(0.7);
  expect(words.at(-1)).toBe((PASSED | TOO_BUSY) >>> 0);
});

test('the GPU agrees with the CPU to the bit', async () => {
  expect(await reconstruct('gpu')).toEqual(await reconstruct('cpu'));
});

test('measured corrections are read as spreadsheets save them, and a bad row is named', () => {
  const read = (text) => readCorrections(text, 'table.csv', new Int32Array(2 * 64 * 64));
  const table = read('Measured in May\nVertical;Horizontal;horizontal (ns);vertical_ns\n2;1;0,975;-1,95\n\n');
  expect([...table.subarray(2 * 66, 2 * 67)]).toEqual([10, -20]);
  expect(() => read('horizontal,vertical,horizontal_ns,vertical_ns\n64,0,1,1')).toThrow('table.csv, line 2');
  expect(() => read('horizontal,vertical\n1,1')).toThrow('lacks "horizontal_ns"');
});
