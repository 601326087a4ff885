import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { servedCampaign } from '../../api/served-campaign.fixture.js';
import { geometry, simulationRequest } from '../../control/analyses/fake-job.fixture.js';
import { readGeometry } from '../../formats/corryvreckan/geometry.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { runCommand, startCommand } from '../cli.fixture.js';

const SIMULATE = ['analyze', 'telescope', '--simulate', '300'];
const eventually = (read) => expect.poll(read, { timeout: 60_000 });

const counts = { hits: 120, maskedHits: 9, maskedPixels: 2, clusters: 100, isDut: false, isReference: false };
const placed = { ...counts, positionMm: [1, 2, 3], orientationDeg: [0, 0, 90] };
const cuts = { accidental: 0, matchUm: [1, 1], edgeUm: [0, 0] };
const planes = [
  {
    name: 'seen',
    ...placed,
    residual: {
      meanUm: [0.5, -0.5],
      rmsUm: [70, 15],
      coreMeanUm: [0, 0],
      coreSigmaUm: [60, 14],
      coreIsMisfit: [true, false],
      binaryRmsUm: [72.17, 14.43],
    },
    efficiency: { matched: 95, total: 100, interval: [0.92, 0.97], ...cuts },
  },
  {
    name: 'dark',
    ...placed,
    residual: { meanUm: null, rmsUm: null, coreMeanUm: null, coreSigmaUm: null },
    efficiency: { matched: 0, total: 0, interval: null, ...cuts },
  },
];
const cutFlow = [{ step: 'with a cluster in every plane', frames: 12 }];
const summary = { tracks: 100, frames: 110, showers: 0, detectorTimeS: null, cutFlow, planes };
const trigger = { backend: { kind: 'gpu', adapter: 'Test card', software: false }, accounts: [], latency: {} };

async function runWithOutcome(outcome, ...words) {
  const { folder, jobs } = await servedCampaign({ outcome: { summary, trigger, ...outcome } });
  return { root: folder.root, jobs, ...(await runCommand(folder.root, ...words)) };
}

test('the JSON has the promised shape, whole however large, and the engine gets absolute paths', async () => {
  const notes = ['n'.repeat(2_000_000)];
  const words = '--json analyze telescope --geometry g.conf --momentum 500MeV --backend gpu --set deadline=2s a.csv';
  const { status, stdout, jobs, root } = await runWithOutcome({ notes }, ...words.split(' '));
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    backend: 'gpu',
    // As in what earlier versions stored, this outcome names no API.
    gpu_api: 'webgpu',
    adapter: 'Test card',
    tracks: 100,
    notes,
    planes: [
      {
        name: 'seen',
        hits: 120,
        clusters: 100,
        masked: 2,
        position_mm: [1, 2, 3],
        orientation_deg: [0, 0, 90],
        residual_um: { mean: [0.5, -0.5], rms: [70, 15] },
        efficiency: { matched: 95, total: 100 },
      },
      { residual_um: { mean: [null, null], rms: [null, null] } },
    ],
  });
  expect(jobs[0].request).toMatchObject({
    source: { hitPaths: [join(realpathSync(root), 'a.csv')] },
    settings: { momentumGeV: 0.5 },
    trigger: { deadlineMs: 2000 },
    backend: 'gpu',
  });
});

test('the table says what was measured and what was not, and the geometry is written', async () => {
  const outcome = { summary: { ...summary, tracks: 0 }, notes: ['3 events skipped'] };
  const { stdout, stderr, root } = await runWithOutcome(outcome, ...SIMULATE, '--geometry-out', 'out.conf');
  expect(stdout).toContain('GPU (Test card)');
  expect(stdout).toContain('unbiased');
  expect(stdout).toMatch(/seen.*\[72\.2\], 14\.0 +95\.00 % +95\/100 +92\.00 to 97\.00 %/);
  expect(stdout).toContain('In brackets is pitch/√12');
  expect(stdout).toMatch(/dark( +no data){4}\n/);
  expect(stdout).toMatch(/with a cluster in every plane +12/);
  expect(stderr).toBe('note: 3 events skipped\n');
  expect(readGeometry(join(root, 'out.conf')).planes[1].maskedPixels).toEqual(geometry.planes[1].maskedPixels);
});

test('a failed alignment prints its reason and the result, writes no geometry, and exits with 1', async () => {
  const alignment = { status: 'failed', method: 'least-squares', reason: 'No peak.', notes: [], iterations: [] };
  const result = await runWithOutcome({ alignment }, ...SIMULATE, '--align', '--json', '--geometry-out', 'out.conf');
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('No peak.') });
  expect(JSON.parse(result.stdout)).toMatchObject({ tracks: 100, alignment: { status: 'failed' } });
  expect(existsSync(join(result.root, 'out.conf'))).toBe(false);
});

test.each([
  [true, 2],
  [false, 1],
])('a failure with isInput %j exits with %i', async (isInput, status) => {
  const result = await runWithOutcome({ phase: 'failed', error: { message: 'Cut short.', isInput } }, ...SIMULATE);
  expect(result).toMatchObject({ status, stdout: '', stderr: 'error: Cut short.\n' });
});

test('the command waits its turn, and Ctrl-C stops and stores its analysis', async () => {
  const { folder, client, jobs } = await servedCampaign();
  await client.api.analysis.start.mutate(simulationRequest);
  const command = startCommand(folder.root, ...SIMULATE, '--json');
  await eventually(() => command.output.stderr).toContain('waiting');
  jobs[0].end();
  await eventually(() => jobs.length).toBe(2);
  command.child.kill('SIGINT');
  expect((await command.ended).status).toBe(130);
  const listed = JSON.parse((await runCommand(folder.root, 'analyses', '--json')).stdout);
  expect(listed.map(({ status }) => status)).toEqual(['stopped', 'complete']);
});

test.each([
  ['analyse telescope', 'Use "analyze"'],
  ['analyze telescope a.csv', '--geometry: missing'],
  ['analyze telescope --simulate 5 --momentum 4', '--momentum: "4" has no unit'],
  ['analyze telescope --simulate 5 --backend tpu', 'auto, gpu, vulkan, cpu'],
  ['analyze telescope --simulate 5 --algin', '--align'],
  ['analyze telescope --simulate 5 --geometry-out absent/g.conf', 'folder is missing'],
])('"%s" is bad input', async (line, message) => {
  const result = await runCommand(scratchFolder(), ...line.split(' '));
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(result.stderr).not.toMatch(/^\s+at /m);
});
