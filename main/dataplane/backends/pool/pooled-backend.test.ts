import { expect, onTestFinished, test } from 'vitest';
import { adcEvents, countingTrigger, directCount, packetsOf } from '../../../pipelines/hit-count/hit-count.fixture.js';
import { openThreadedBackend } from '../open-backend.js';
import { PulledSource } from '../../rings/packet-source.js';

const events = adcEvents(5000);

async function pooledTrigger(choice, settings, onBatch = undefined) {
  const backend = await openThreadedBackend(choice, settings);
  onTestFinished(() => backend.dispose());
  const source = new PulledSource(packetsOf(events, 50));
  return {
    backend,
    ...countingTrigger(backend, source, { batchEvents: 100, ...settings }, (batches) => onBatch?.(batches, backend)),
  };
}

test.each([
  ['cpu', { workers: 2, lowLatency: false }],
  ['gpu', { workers: 2, lowLatency: false }],
  ['vulkan', { workers: 2, lowLatency: true, batchEvents: 8 }],
])('%s workers with %j give the direct count, in order', async (choice, settings) => {
  const { trigger, outcome, alarms } = await pooledTrigger(choice, settings);
  await trigger.run();
  expect([outcome(), alarms, trigger.backend.identity.api]).toEqual([
    directCount(events),
    [],
    { gpu: 'webgpu', vulkan: 'vulkan' }[choice],
  ]);
});

test('when a worker ends mid-run, its batches are redone and none counts twice', async () => {
  const endOne = (batches, backend) => batches === 20 && backend.members[0].send({ kind: 'close' });
  const { trigger, outcome, alarms } = await pooledTrigger('cpu', { workers: 2, lowLatency: false }, endOne);
  await trigger.run();
  expect([outcome(), alarms.map(({ code }) => code)]).toEqual([directCount(events), ['gpu-lost']]);
});

test.each([
  ['gpu', 0],
  ['vulkan', 0],
  ['cpu', 2],
])('%s with %d workers, lost before a pipeline is loaded, leaves the work to the CPU', async (choice, workers) => {
  const { backend, trigger, outcome, alarms } = await pooledTrigger(choice, {
    workers,
    lowLatency: choice === 'vulkan',
  });
  backend.dispose();
  await trigger.run();
  expect([outcome(), alarms.map(({ code }) => code)]).toEqual([directCount(events), ['gpu-lost']]);
});
