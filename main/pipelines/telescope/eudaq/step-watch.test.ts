import { expect, it } from 'vitest';
import { buildingSchema } from '../../../../common/eudaq/eudaq.js';
import { Records } from '../../../formats/sources/record-store.js';
import { hitsOf, simulate, telescope } from '../telescope.fixture.js';
import { StepWatch } from './step-watch.js';

const geometry = telescope([{}, { isDut: true }, {}]);
const run = hitsOf(simulate(geometry, { particles: 9000, beam: { sizeMm: [2, 1] } }));

/** The alarms, if the DUT's counter is `behind` from the trigger `from` on. */
function alarmsOf(behind: number, from: number): string[] {
  const hits = run
    .filter(({ plane, time }) => plane !== 1 || time < from || time >= from + behind)
    .map((hit) => (hit.plane === 1 && hit.time >= from ? { ...hit, time: hit.time - behind } : hit))
    .sort((a, b) => a.time - b.time);
  const watch = new StepWatch(geometry, buildingSchema.parse({}), 100);
  watch.sink = { add() {}, advance() {} };
  const { doubles, words } = new Records(1);
  for (const { plane, column, row, time } of hits) {
    watch.advance(time);
    watch.sender = plane === 1 ? 'dut' : 'telescope';
    [doubles[0], words[2], words[3]] = [time, (column << 16) | row, plane];
    watch.add(doubles, words, 0, 1);
  }
  return watch.conditions().map(({ what }) => what);
}

it.each([
  [1000, 0],
  [3000, 0],
  [2000, 1500],
])('finds a counter that is %i behind from trigger %i on, once the telescope has caught up', (behind, from) => {
  expect(alarmsOf(behind, from)).toEqual([expect.stringContaining(`an offset of +${behind}`)]);
});

it('raises nothing in a clean run', () => {
  expect(alarmsOf(0, 0)).toEqual([]);
});
