import { describe, expect, test } from 'vitest';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import { adcEvents, countingTrigger, directCount, packetsOf, testBackend } from './hit-count.fixture.js';
import { encodeAdcPacket, MAX_PACKET_WORDS } from '../channel-events/packets.js';

describe.each(['cpu', 'gpu'] as const)('on the %s', (kind) => {
  async function count(packets: Uint8Array[], batchEvents: number) {
    const run = countingTrigger(await testBackend(kind), new PulledSource(packets), { batchEvents });
    await run.trigger.run();
    expect(run.trigger.backend.identity.kind).toBe(kind);
    return run;
  }

  test.each([1, 7, 65, 1000])('batches of %i give the direct count', async (batchEvents) => {
    const events = adcEvents(300);
    expect((await count(packetsOf(events, 23), batchEvents)).outcome()).toEqual(directCount(events));
  });

  test('a batch closes when its room for hits runs out', async () => {
    const hits = Array.from({ length: MAX_PACKET_WORDS - 2 }, (_, at) => ({ channel: 1, adc: at < 5 ? 9 : 0 }));
    const events = Array.from({ length: 150 }, (_, id) => ({ id, hits }));
    const { outcome, batchSizes } = await count(packetsOf(events, 1), 1000);
    expect(batchSizes).toHaveLength(3);
    expect(outcome()).toEqual(directCount(events));
  });

  test('malformed packets are counted, and leave no trace', async () => {
    const events = adcEvents(20);
    const [first, second] = packetsOf(events, 10);
    const tooLong = encodeAdcPacket(new Array(MAX_PACKET_WORDS).fill({ id: 1, hits: [] }));
    const absurdCount = new Uint8Array(Uint32Array.of(1, 0xffffffff, 0).buffer);
    const malformed = [first.slice(0, -4), first.slice(0, -1), first.slice(0, 3), absurdCount, tooLong];
    const { trigger, outcome } = await count([first, ...malformed, second], 8);
    expect(outcome()).toEqual(directCount(events));
    expect(trigger.status().accounts[1]).toMatchObject({ received: 7, passed: 2, dropped: { malformed: 5 } });
  });
});
