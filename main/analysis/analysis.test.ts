import { expect, test, vi } from 'vitest';
import { analysisRequestSchema } from '../../common/review/analysis.js';
import { Analysis } from './analysis.js';

const outcomes = vi.hoisted(() => []);

// No data converge once and fail the next time, so the fit is scripted.
vi.mock('../pipelines/telescope/alignment/alignment-thread.js', async (original) => ({
  telescopeAlignment: {
    ...(await original()).telescopeAlignment,
    fit: ({ geometry }, _hits, method) => [
      { status: outcomes.shift(), method, notes: [], hotPixels: [], iterations: [], before: geometry, after: geometry },
    ],
  },
}));

async function alarmsAfter(...statuses) {
  outcomes.push(...statuses);
  let last;
  const request = analysisRequestSchema.parse({
    source: { kind: 'simulation', particles: 50 },
    align: true,
    backend: 'cpu',
  });
  const analysis = new Analysis(request, {
    snapshot: (snapshot) => (last = snapshot),
    histograms: () => outcomes.length > 0 && analysis.align('least-squares'),
    events() {},
  });
  await analysis.run();
  expect(last).toMatchObject({ phase: 'complete', alignment: { status: statuses.at(-1) } });
  return last.alarms.map(({ code }) => code);
}

test('a failed fit warns that numbers are not results, unless good constants are still in use', async () => {
  expect(await alarmsAfter('failed')).toEqual(['not-aligned']);
  expect(await alarmsAfter('converged', 'failed')).toEqual([]);
});
