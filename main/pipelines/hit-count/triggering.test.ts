// The trigger framework's own behaviour. It is tested from here because trigger/ may know no pipeline.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { Backend } from '../../dataplane/backends/backend.js';
import { nowMs } from '../../runtime/clock.js';
import { CpuBackend } from '../../dataplane/backends/cpu-backend.js';
import type { GpuBackend } from '../../dataplane/backends/gpu/gpu-backend.js';
import { PacketRing } from '../../dataplane/rings/packet-ring.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import type { Trigger } from '../../dataplane/batch/trigger.js';
import { adcEvents, countingTrigger, CUTS, directCount, packetsOf, testBackend } from './hit-count.fixture.js';
import { hitCountPipeline } from './pipeline.js';

const EVENTS = adcEvents(1000);
const file = () => new PulledSource(packetsOf(EVENTS, 7));

async function turns(count: number): Promise<void> {
  for (let turn = 0; turn < count; turn++) await nextTurn();
}

function expectAccountsToAddUp(trigger: Trigger): void {
  const { accounts } = trigger.status();
  expect(accounts.length).toBeGreaterThanOrEqual(2);
  for (const { received, passed, waiting, dropped } of accounts) {
    expect(Object.values(dropped).reduce((sum, count) => sum + count, passed + waiting)).toBe(received);
  }
}

/** A device whose batches finish when the test says so, until it is let go. */
function heldBackend() {
  const cpu = new CpuBackend();
  const finishers: (() => void)[] = [];
  const running: Promise<void>[] = [];
  let isHeld = true;
  const backend: Backend = {
    identity: { kind: 'gpu', adapter: 'Held', software: true },
    load: (pipeline, totals) => cpu.load(pipeline, totals),
    run: (batch) => {
      const gate = new Promise<void>((resolve) => (isHeld ? finishers.push(resolve) : resolve()));
      running.push(gate.then(() => cpu.run(batch)));
      return running[running.length - 1];
    },
    drain: async () => void (await Promise.all(running)),
    dispose: () => cpu.dispose(),
  };
  const letGo = (): void => {
    isHeld = false;
    for (const finish of finishers) finish();
  };
  return { backend, finishers, letGo };
}

test('batches close on size, also inside a packet', async () => {
  const { trigger, batchSizes } = countingTrigger(new CpuBackend(), file(), { batchEvents: 300 });
  await trigger.run();
  expect(batchSizes).toEqual([300, 300, 300, 100]);
});

test('a batch closes on its timer when no further packet comes, and not before', async () => {
  const ring = PacketRing.allocate(4096);
  const { trigger, batchSizes } = countingTrigger(new CpuBackend(), ring, { batchTimerMs: 30 }, () => ring.close());
  ring.offer(packetsOf(EVENTS, 5)[0], 0, nowMs());
  await trigger.run();
  expect(batchSizes).toEqual([5]);
  expect(trigger.status().latency.gather.p50Ms).toBeGreaterThan(29.9);
});

test('three batches fly at once, are delivered in order, and hold a file back without loss', async () => {
  const { backend, finishers, letGo } = heldBackend();
  const source = file();
  const { trigger, batchSizes, outcome } = countingTrigger(backend, source, { batchEvents: 70 });
  const running = trigger.run();
  await turns(100);
  finishers[2]();
  finishers[1]();
  await turns(20);
  expect([finishers.length, trigger.status().batchesInFlight, batchSizes.length]).toEqual([3, 3, 0]);
  expect(source.account().received).toBe(40);
  expect(trigger.status().accounts.at(-1)).toMatchObject({ received: 280, passed: 0 });
  letGo();
  await running;
  expect(outcome()).toEqual(directCount(EVENTS));
});

test('a live source that outruns the back end drops packets, and every one is accounted for', async () => {
  const { backend, letGo } = heldBackend();
  const ring = PacketRing.allocate(2048);
  const { trigger, outcome } = countingTrigger(backend, ring, { batchEvents: 10 });
  const running = trigger.run();
  const stored: boolean[] = [];
  for (const packet of packetsOf(EVENTS, 10)) {
    stored.push(ring.offer(packet, 0, nowMs()));
    await nextTurn();
    expectAccountsToAddUp(trigger);
  }
  ring.close();
  letGo();
  await running;
  const kept = EVENTS.filter(({ id }) => stored[Math.floor(id / 10)]);
  expect(kept.length).toBeLessThan(200);
  expect(outcome()).toEqual(directCount(kept));
  expect(trigger.status().accounts[0]).toMatchObject({ waiting: 0, dropped: { 'ring full': 100 - kept.length / 10 } });
});

test('deadline misses are counted per event, whichever batch it is in', async () => {
  const deadlineMs = 600_000;
  const ring = PacketRing.allocate(2 ** 16);
  packetsOf(EVENTS.slice(0, 100), 10).forEach((packet, index) =>
    ring.offer(packet, 0, nowMs() - (index % 3 === 1 ? deadlineMs + 1 : 0)),
  );
  ring.close();
  const { trigger } = countingTrigger(new CpuBackend(), ring, { batchEvents: 16, deadlineMs });
  await trigger.run();
  expect(trigger.status()).toMatchObject({ events: 100, deadlineMisses: 30, latency: { total: { count: 100 } } });
});

describe.each(['cpu', 'gpu'] as const)('on the %s', (kind) => {
  test('new conditions apply from one batch boundary on', async () => {
    const strict = { ...CUTS, countThreshold: 4 };
    let boundary = 0;
    const { trigger, outcome } = countingTrigger(await testBackend(kind), file(), { batchEvents: 50 }, (batches) => {
      if (batches !== 4) return;
      boundary = 50 * (batches + trigger.status().batchesInFlight);
      trigger.swap(hitCountPipeline(strict));
    });
    await trigger.run();
    const [before, after] = [directCount(EVENTS.slice(0, boundary)), directCount(EVENTS.slice(boundary), strict)];
    expect(outcome()).toEqual({
      passedIds: [...before.passedIds, ...after.passedIds],
      sums: before.sums.map((sum, bin) => sum + after.sums[bin]),
    });
    expect(() => trigger.swap(hitCountPipeline({ ...CUTS, thresholdsAdc: [1] }))).toThrow(/histograms/);
  });

  test('stopping decides all that was read, and reads no more', async () => {
    const source = file();
    const { trigger, outcome } = countingTrigger(await testBackend(kind), source, { batchEvents: 3 }, () =>
      trigger.stop(),
    );
    await trigger.run();
    expect(source.account().received).toBeLessThan(4);
    expect(outcome()).toEqual(directCount(EVENTS.slice(0, 7 * source.account().received)));
  });
});

describe('a lost GPU raises the alarm, and no event is missing or counted twice', () => {
  const moments = (['load', 'run', 'drain'] as const).flatMap((step) =>
    (step === 'run' ? [1, 2, 9, 20] : [1, 2]).flatMap((call) =>
      ['before', 'during'].map((when) => ({ when, step, call })),
    ),
  );

  test.each(moments)('$when $step number $call', async ({ when, step, call }) => {
    const backend = (await testBackend('gpu')) as GpuBackend;
    const original = backend[step].bind(backend) as (...given: unknown[]) => Promise<void>;
    let calls = 0;
    backend[step] = (...given: unknown[]) => {
      if (++calls === call && when === 'before') backend.gpu.device.destroy();
      const done = original(...given);
      if (calls === call && when === 'during') backend.gpu.device.destroy();
      return done;
    };
    // The swap changes nothing, but makes for a drain and a load in mid-run.
    const { trigger, outcome, alarms } = countingTrigger(backend, file(), { batchEvents: 50 }, (batches) => {
      if (batches === 4) trigger.swap(hitCountPipeline(CUTS));
    });
    await trigger.run();
    expect(alarms.map(({ code }) => code)).toEqual(['gpu-lost']);
    expect(trigger.status()).toMatchObject({ backend: { kind: 'cpu' }, events: EVENTS.length });
    expect(outcome()).toEqual(directCount(EVENTS));
  });
});

test('auto never takes a software driver, even once one has been found', async () => {
  const asked = (await testBackend('gpu')).identity;
  expect((await testBackend('auto')).identity).toMatchObject({ kind: asked.software ? 'cpu' : 'gpu', software: false });
});
