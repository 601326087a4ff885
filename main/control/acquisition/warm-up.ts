import type { Setup } from '../../../common/setup/setup.js';
import { triggerFor } from '../../analysis/runner.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import type { Trigger } from '../../dataplane/batch/trigger.js';
import { PacketRing } from '../../dataplane/rings/packet-ring.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { nowMs } from '../../runtime/clock.js';

const RING_BYTES = 2 ** 22;
const WARM_UP_MS = 800;
const BURST_PACKETS = 16;

/**
 * Sends made-up packets through a throwaway trigger. Code that has not been compiled yet and buffers that have not
 * grown yet would otherwise make the first events of a run late.
 */
export async function warmUp(setup: Setup, backend: Backend): Promise<void> {
  if (!setup.trigger.lowLatency || backend.identity.kind !== 'gpu' || backend.identity.software) return;
  const pipeline = livePipeline(setup);
  const packets = pipeline.warmUpPackets?.();
  if (!packets) return;
  const ring = PacketRing.allocate(RING_BYTES);
  const offer = (count: number): void => {
    for (let offered = 0; offered < count; offered++) {
      const { bytes, link } = packets.next().value;
      ring.offer(bytes, link, ring.stamp());
    }
  };
  let endMs = Infinity;
  const trigger: Trigger = triggerFor(
    { pipeline, source: ring },
    {
      backend,
      settings: setup.trigger,
      onResults(input, results, batch) {
        pipeline.respond?.(batch, () => undefined);
        if (trigger.decidedEvents === 0) pipeline.display?.(input, results)[Symbol.iterator]().next();
        if (nowMs() < endMs) offer(BURST_PACKETS);
        else ring.close();
      },
    },
  );
  await trigger.prepare();
  trigger.status();
  endMs = nowMs() + WARM_UP_MS;
  // Enough to fill every batch in flight.
  offer(16 * BURST_PACKETS);
  await trigger.run();
  trigger.status();
}
