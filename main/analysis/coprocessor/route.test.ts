import { expect, test } from 'vitest';
import { MAX_PAYLOAD_BYTES } from '../../../common/api/coprocessor.js';
import { servedCampaign } from '../../api/served-campaign.fixture.js';
import { pixelVeloPipeline } from '../../pipelines/velo/pixels/pipeline.js';
import { reconstructVelo } from '../velo/reconstruct.js';
import { decodeVeloReply } from '../../pipelines/velo/results.js';
import { fastVeloPipeline } from '../../pipelines/velo/strips/pipeline.js';
import { simulateVeloEvent, veloSimulationSchema } from '../../simulation/velo/simulation.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { BatchRunner } from './batch-runner.js';
import { countedEvent, post } from './coprocessor.fixture.js';
import { SERVED_PIPELINES } from './served-pipelines.js';

test('clients at once each get their own result, and a mistake is answered to its sender alone', async () => {
  const { address, client } = await servedCampaign({ backend: 'cpu' });
  const events = Array.from({ length: 40 }, (_, hits) => countedEvent(hits));
  const careless = { 'Beamdesk-Client': 'careless' };
  const mistakes = Promise.all([
    post(address, 'vello', events[0].payload, careless),
    post(address, 'hit-count', 'abcde', careless),
    post(address, 'velo', events[39].payload, careless),
    post(address, 'rich', Float32Array.of(1, NaN), careless),
    post(address, 'hit-count', new Uint8Array(8 * MAX_PAYLOAD_BYTES), careless),
    post({ ...address, token: 'wrong' }, 'hit-count', events[0].payload),
  ]);
  const answers = await Promise.all(events.map(({ payload }) => post(address, 'hit-count', payload)));
  expect(answers).toEqual(events.map(({ answer }) => answer));
  expect((await mistakes).map(({ code, body }) => `${code} ${body}`)).toEqual(
    [
      /^404 .*"vello".*velo, fast-velo/,
      /^400 .*5 bytes, and a hit takes 4/,
      /^400 .*does not start with "VPX1"/,
      /^400 .*byte 4 is no position/,
      /^413 .*one event/,
      /^401 /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  const { clients, queues } = await client.api.coprocessor.status.query();
  expect(Object.fromEntries(clients.map(({ name, answered, refused }) => [name, [answered, refused]]))).toEqual({
    Unnamed: [40, 0],
    careless: [0, 5],
  });
  expect(queues).toMatchObject([{ pipeline: 'hit-count', events: 40, backend: { kind: 'cpu' } }]);
});

test.each([
  ['velo', 'pixels', pixelVeloPipeline],
  ['fast-velo', 'strips', fastVeloPipeline],
])('%s gives the tracks and vertices of an offline analysis', async (name, sensors, create) => {
  const { address } = await servedCampaign({ backend: 'cpu' });
  const simulation = veloSimulationSchema.parse({ sensors, pileUp: 2 });
  const packets = [1, 2, 3, 4].map((id) => simulateVeloEvent(simulation, id).packet);
  const expected = [];
  const onResult = (result) => expected.push(result);
  await reconstructVelo({ pipeline: create(), backend: new CpuBackend(), packets, onResult });
  const answers = await Promise.all(packets.map((packet) => post(address, name, packet)));
  expect(answers.map(({ body }) => decodeVeloReply(body))).toEqual(expected);
  expect(expected.flatMap(({ tracks }) => tracks).length).toBeGreaterThan(50);
});

test('rich finds the ring that the hits lie on, and none without hits', async () => {
  const { address } = await servedCampaign({ backend: 'cpu' });
  const angles = Array.from({ length: 20 }, (_, hit) => (2 * Math.PI * hit) / 20);
  const hits = Float32Array.from(angles.flatMap((angle) => [30 + 170 * Math.cos(angle), -20 + 170 * Math.sin(angle)]));
  const [none, { body }] = await Promise.all([post(address, 'rich', ''), post(address, 'rich', hits)]);
  expect(none).toEqual({ code: 200, body: Buffer.alloc(8) });
  expect([body.length, body.readUInt32LE(0), body.readUInt32LE(4)]).toEqual([24, 0, 1]);
  expect([8, 12, 16, 20].map((at) => Math.round(body.readFloatLE(at)))).toEqual([30, -20, 170, 20]);
});

test('the GPU answers, and the engine still ends in good order', async () => {
  const { address, engine, close } = await servedCampaign({ backend: 'gpu' });
  const { payload, answer } = countedEvent(9);
  expect(await post(address, 'hit-count', payload)).toEqual(answer);
  expect(engine.coprocessor.status().queues).toMatchObject([{ backend: { kind: 'gpu' }, gpuLoss: null }]);
  await close();
});

test('after the loss of a GPU the CPU redoes the batch, and says so', async () => {
  const backend = await openBackend('gpu');
  const [runner, pipeline] = [new BatchRunner(backend), SERVED_PIPELINES.get('hit-count').create()];
  const outcome = async () => {
    const batch = { input: Uint32Array.of(1, 4, 501, 502, 0, 2, 2), scratchWords: 0, results: new Uint32Array(1) };
    let entries;
    await runner.run(pipeline, batch, (sums) => (entries = sums.reduce((sum, bin) => sum + bin)));
    return [runner.identity.kind, batch.results[0], entries];
  };
  expect([await outcome(), await outcome()]).toEqual([
    ['gpu', 2, 4],
    ['gpu', 2, 4],
  ]);
  backend.gpu.device.destroy();
  expect(await outcome()).toEqual(['cpu', 2, 4]);
  expect(runner.gpuLoss).toContain(backend.identity.adapter);
});
