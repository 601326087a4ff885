import { describe, expect, it } from 'vitest';
import type { Plane } from '../../../common/geometry/geometry.js';
import { sum } from '../../../common/statistics/sum.js';
import { misalignmentSymptom } from '../../../common/telescope/misalignment.js';
import { telescopeFigures } from './figures.js';
import {
  align,
  alignmentErrors,
  BOTH_BACKENDS,
  furthestFrom,
  hitsOf,
  pullWidths,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from './telescope.fixture.js';

describe.each<[string, Partial<Plane>[], 'triggered' | 'triggerless']>([
  ['one DUT', [{ isDut: true }], 'triggerless'],
  ['two tracking planes and a DUT', [{}, { isDut: true }, {}], 'triggered'],
])('%s', (_, planes, timing) => {
  const data = simulate(telescope(planes), { timing, particles: 300 });

  it.each(BOTH_BACKENDS)('gives hit maps, clusters and spectra, and no tracks, on the %s', async (backend) => {
    const { summary, histograms, tracks } = await reconstruct(data, { backend });
    const hits = hitsOf(data);
    summary.planes.forEach(({ name, clusters }, index) => {
      const crossed = data.particles.filter(({ crossings }) => crossings[index].detected).length;
      expect(sum(histograms.get(`hit-map/${name}`).bins)).toBe(hits.filter(({ plane }) => plane === index).length);
      expect(sum(histograms.get(`cluster-charge/${name}`).bins)).toBe(clusters);
      expect(Math.abs(clusters - crossed)).toBeLessThan(0.03 * crossed);
    });
    expect([tracks, summary.tracks, summary.showers, misalignmentSymptom(summary)]).toEqual([[], 0, 0, undefined]);
    const groups = new Set(histograms.specs.filter(({ hidden }) => !hidden).map(({ group }) => group));
    expect([...groups]).toEqual(planes.length === 1 ? ['Hits'] : ['Hits', 'Correlations']);
    expect(telescopeFigures(summary).filter(({ value }) => !value)).toEqual([]);
  });

  it('has nothing to align, and says why', () => {
    const { status, notes, before, after } = align(data);
    expect([status, after]).toEqual(['converged', before]);
    expect(notes[0]).toContain('a track needs 3 planes');
  });
});

describe('two DUTs side by side', () => {
  const dut = (xMm: number): Partial<Plane> => ({ isDut: true, columns: 60, positionMm: [xMm, 0, 37] });
  const truth = telescope([{}, {}, dut(-1.6), dut(1.6), {}]);
  const data = simulate(truth, { particles: 1500 });

  it.each(BOTH_BACKENDS)('are each probed by the tracks that cross them, on the %s', async (backend) => {
    const outcome = await reconstruct(data, { backend });
    for (const index of [2, 3]) {
      const { matched, total } = outcome.summary.planes[index].efficiency;
      const crossed = data.particles.filter(({ crossings }) => crossings[index].detected).length;
      expect(total / crossed).toBeGreaterThan(0.85);
      expect(total).toBeLessThan(1.02 * crossed);
      expect(matched / total).toBeGreaterThan(0.98);
    }
    expect(furthestFrom(1, pullWidths(outcome))).toBeLessThan(0.15);
  });

  it('are aligned each on its own', () => {
    const geometry = withPlanes(
      truth,
      ({ isDut, positionMm: [x, y, z] }) => isDut && { positionMm: [1.1 * x, y - x / 8, z] },
    );
    const { status, after } = align({ ...data, geometry });
    expect(status).toBe('converged');
    expect(alignmentErrors(after, truth).offsetUm).toBeLessThan(10);
  });
});
