import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { testBackend } from '../main/pipelines/hit-count/hit-count.fixture.js';
import type { Backend } from '../main/dataplane/backends/backend.js';
import { chodBenchmark, hitCountBenchmark } from './channel-events.js';
import { roundTripBenchmark } from './floors.js';
import { formatBenchmark, runBenchmarks } from './index.js';

async function bench(names, options = {}) {
  const results = [];
  for await (const result of runBenchmarks({ names, backend: 'cpu', seed: 1, ...options })) results.push(result);
  return results;
}

test('a result gives the kernel, the host and the check', async () => {
  const [result] = await bench(['hit-count']);
  // An id, a count, 20 hits and the index's word.
  expect(result.profile.inputBytes / 4).toBeCloseTo(23, 0);
  expect(formatBenchmark(result)).toMatch(/^hit-count on CPU .*kernels alone: \d.*build \d.*checked: \d+ events pass/s);
});

test('a GPU times its passes, and agrees with the direct count', async () => {
  const { profile } = await chodBenchmark.run(await testBackend('gpu'), false, 1);
  expect(profile.kernelNs.match_crossings).toBeGreaterThan(0);
  expect(Object.keys(profile.hostNs)).toEqual(['build', 'upload', 'submit', 'readBack']);
});

test.each([hitCountBenchmark, roundTripBenchmark])('a back end that does nothing fails the check', async ({ run }) => {
  const done = () => Promise.resolve();
  const { identity } = await testBackend('cpu');
  const idle: Backend = { identity, load: done, run: done, drain: done, dispose: () => undefined };
  await expect(run(idle, false, 1)).rejects.toThrow(/should have|came back changed/);
});

test.runIf(process.env.BEAMDESK_LONG)('the curves are written as SVG', async () => {
  const plotFolder = mkdtempSync(join(tmpdir(), 'beamdesk-plots-'));
  onTestFinished(() => rmSync(plotFolder, { recursive: true }));
  await bench(['curves'], { plotFolder });
  expect(readdirSync(plotFolder)).toHaveLength(4);
  const svg = readFileSync(join(plotFolder, 'latency-by-rate-cpu.svg'), 'utf8');
  expect(svg).toContain('No timer, p99');
  expect(svg).not.toContain('NaN');
});

test('what cannot run is refused before anything does', async () => {
  await expect(bench(['hit-count', 'rings'])).rejects.toThrow('there is none of that name');
  await expect(bench(['hit-count', 'upload'])).rejects.toThrow('it needs a GPU');
});
