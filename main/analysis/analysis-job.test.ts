import { expect, onTestFinished, test, vi } from 'vitest';
import { analysisRequestSchema } from '../../common/review/analysis.js';
import { CpuBackend } from '../dataplane/backends/cpu-backend.js';
import { NO_DRIVER } from '../dataplane/backends/gpu/problems.js';
import { GPU_OPENERS } from '../dataplane/backends/open-backend.js';
import { AnalysisJob, AnalysisOutcome } from './analysis-job.js';
import { Analysis } from './analysis.js';
import { LocalJob } from './local-job.js';

function start(source: object, more: object = {}): AnalysisJob {
  const request = { source: { kind: 'simulation', ...source }, backend: 'cpu', ...more };
  const job = new AnalysisJob(analysisRequestSchema.parse(request));
  onTestFinished(async () => void (await job.stop()));
  return job;
}

test('a paced simulation has its pace as beam rate, and no more noise per particle', async () => {
  const [paced, free] = await Promise.all(
    [5000, undefined].map((paceHz) => start({ particles: 4000, paceHz }).finished),
  );
  expect(paced.summary?.detectorTimeS).toBeCloseTo(0.8, 1);
  expect(paced.summary!.planes[1].hits / free.summary!.planes[1].hits).toBeCloseTo(1, 1);
});

test('an alignment reports between its steps, and can be stopped there', async () => {
  const source = { kind: 'simulation', particles: 5000 };
  const job = new LocalJob(analysisRequestSchema.parse({ source, backend: 'cpu', align: true }));
  job.on('snapshot', ({ alignment }) => alignment?.iterations.length === 2 && void job.stop());
  const last = await job.finished;
  expect(last).toMatchObject({ phase: 'stopped', error: null, alignment: { status: 'failed' } });
  expect(last.alignment?.iterations).toHaveLength(2);
});

test('a back end that cannot be opened ends the analysis with its own message', async () => {
  const open = vi.spyOn(GPU_OPENERS, 'vulkan').mockResolvedValue(NO_DRIVER);
  onTestFinished(() => open.mockRestore());
  const source = { kind: 'simulation', particles: 1e9 };
  const last = await new LocalJob(analysisRequestSchema.parse({ source, backend: 'vulkan', align: true })).finished;
  expect(last).toMatchObject({ phase: 'failed', pass: 0, error: { isInput: true } });
  expect(last.error?.message).toContain('finds no adapter');
});

test('aligning in mid-run clears the warning, and starts the histograms afresh', async () => {
  const job = start({ particles: 20_000, paceHz: 5000 });
  await expect.poll(() => job.snapshot.alarms, { timeout: 60_000 }).toMatchObject([{ code: 'not-aligned' }]);
  job.align('least-squares');
  expect(await job.finished).toMatchObject({ pass: 2, alarms: [], alignment: { status: 'converged' } });
});

test('an analysis whose last report fails still frees its back end, whose threads would keep it alive', async () => {
  const request = analysisRequestSchema.parse({ source: { kind: 'simulation', particles: 10 }, backend: 'cpu' });
  const dispose = vi.spyOn(CpuBackend.prototype, 'dispose');
  onTestFinished(() => dispose.mockRestore());
  const analysis = new Analysis(
    { ...request, trigger: { ...request.trigger, workers: 0 } },
    {
      ...new AnalysisOutcome(request).listener,
      snapshot({ phase }) {
        if (phase === 'complete') throw new Error('no report');
      },
    },
  );
  await expect(analysis.run()).rejects.toThrow('no report');
  expect(dispose).toHaveBeenCalledOnce();
});
