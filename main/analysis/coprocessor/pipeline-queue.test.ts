import { expect, test } from 'vitest';
import { joinParts, splitParts } from './byte-parts.js';
import { MAX_WAITING, PipelineQueue } from './pipeline-queue.js';

/** Echoes payloads. It holds its first batch until told, and fails on any that holds a 13. */
function heldQueue() {
  const [batches, releases] = [[], []];
  const queue = new PipelineQueue('echo', async (joined) => {
    const payloads = splitParts(joined);
    batches.push(payloads.map((payload) => payload[0]));
    if (batches.at(-1).includes(13)) throw new Error('unlucky');
    if (batches.length === 1) await new Promise((resolve) => releases.push(resolve));
    return { replies: joinParts(payloads), backend: null, gpuLoss: null };
  });
  const send = (number) =>
    queue.request(Uint8Array.of(number)).then(
      ([echo]) => echo,
      (error) => error,
    );
  const started = () => new Promise(setImmediate).then(() => new Promise(setImmediate));
  return { queue, batches, send, started, finishFirst: () => releases[0]() };
}

test('a lone request starts at once, and those that come meanwhile form the next batch, in order', async () => {
  const { queue, batches, send, started, finishFirst } = heldQueue();
  const first = send(1);
  await started();
  expect(batches).toEqual([[1]]);
  const others = [2, 3, 4].map(send);
  finishFirst();
  expect(await Promise.all([first, ...others])).toEqual([1, 2, 3, 4]);
  expect(batches).toEqual([[1], [2, 3, 4]]);
  expect(queue.status()).toMatchObject({ events: 4, waiting: 0, batchSizes: [1, 0, 1, 0, 0, 0, 0, 0, 0, 0] });
});

test('overload refuses the request that finds no room, and no other', async () => {
  const { send, started, finishFirst } = heldQueue();
  const accepted = [send(1)];
  await started();
  while (accepted.length <= MAX_WAITING.events) accepted.push(send(1));
  expect(await send(2)).toMatchObject({ code: 503, message: expect.stringContaining('Overloaded') });
  finishFirst();
  expect(new Set(await Promise.all(accepted))).toEqual(new Set([1]));
  expect(await send(2)).toBe(2);
});

test('an event that breaks its batch fails alone', async () => {
  const { send } = heldQueue();
  expect(await Promise.all([11, 12, 13, 14, 15].map(send))).toMatchObject([11, 12, { code: 500 }, 14, 15]);
});
