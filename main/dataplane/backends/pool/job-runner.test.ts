import { setImmediate as nextTurn } from 'node:timers/promises';
import { MessageChannel } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { JobRunner } from './job-runner.js';

test("a drain is answered only once its batches are marked as done, however late the back end's word of them", async () => {
  const { port1: pool, port2: port } = new MessageChannel();
  const memory = new SharedArrayBuffer(64);
  const doneAtReplies = [];
  const backend = {
    identity: {},
    load: async () => {},
    run: async () => {
      for (let turn = 0; turn < 20; turn++) await nextTurn();
    },
    drain: async () => {},
  };
  const reply = () => doneAtReplies.push(new Int32Array(memory)[0]) === 2 && pool.postMessage({ kind: 'close' });
  pool.postMessage({ kind: 'load', name: '', histograms: [], drained: new Float64Array(1) });
  pool.postMessage({ kind: 'run', slot: 0, memory, inputWords: 2, scratchWords: 0, resultWords: 2 });
  pool.postMessage({ kind: 'drain' });
  const start = { api: 'vulkan', wakeCount: new Int32Array(new SharedArrayBuffer(4)), port };
  await new JobRunner(backend, start, reply, expect.unreachable).work();
  pool.close();
  expect(doneAtReplies).toEqual([0, 1]);
});
