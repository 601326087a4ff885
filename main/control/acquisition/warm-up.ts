import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend } from '../../dataplane/backends/backend.js';
import type { DataLink } from '../../dataplane/data-link.js';
import { LinkIntake } from '../../dataplane/receive/link-intake.js';
import { LinkRings, SHARED } from '../../dataplane/rings/link-rings.js';
import { PacketRing } from '../../dataplane/rings/packet-ring.js';
import type { LinkFormat } from '../../formats/link-format.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { nowMs } from '../../runtime/clock.js';
import { loadDefault } from '../../runtime/load-default.js';
import { LOOPBACK } from '../../simulation/emulators/emulators.js';
import { ReconstructionRun, type ReconstructionTask } from './reconstruction-run.js';
import type { ShadowCheck } from './shadow-check.js';

const RING_BYTES = 2 ** 25;
/** Code that has seen only one run's objects is compiled for just those, and thrown away when the next run begins. */
const RUNS = 2;
const RUN_MS = 500;
const REPORT_PERIOD_MS = 5;
const MAX_BURST_PACKETS = 24;

/**
 * Sends made-up packets through throwaway runs. Code that has not been compiled yet and buffers that have not grown
 * yet would otherwise make the first events of the real one late. Returns such a packet, for the receivers' warm-up.
 */
export async function warmUp(
  task: ReconstructionTask,
  backend: Backend,
  newShadow: () => ShadowCheck | undefined,
): Promise<Uint8Array | undefined> {
  const { setup } = task;
  if (!setup.trigger.lowLatency || backend.identity.kind !== 'gpu' || backend.identity.software) return undefined;
  const sample = livePipeline(setup).warmUpPackets?.().next().value.bytes;
  if (!sample) return undefined;
  const sink = createSocket('udp4');
  await once(sink.bind(0, LOOPBACK), 'listening');
  try {
    const decisionsTo = task.decisionsTo && { host: LOOPBACK, port: sink.address().port };
    for (let run = 0; run < RUNS; run++) await throwawayRun({ ...task, decisionsTo }, backend, newShadow());
  } finally {
    sink.close();
  }
  return sample;
}

async function intakesOf(links: DataLink[], rings: LinkRings): Promise<LinkIntake[]> {
  const intakes: LinkIntake[] = [];
  for (const { transport, sources } of links) {
    const format = 'datagrams' in transport ? await loadDefault<LinkFormat>(transport.datagrams) : undefined;
    const intake = new LinkIntake({ sources, isUncounted: true }, intakes.length, 0, format);
    intake.begin(0, rings, false);
    intakes.push(intake);
  }
  return intakes;
}

async function throwawayRun(
  task: ReconstructionTask,
  backend: Backend,
  shadow: ShadowCheck | undefined,
): Promise<void> {
  const rings = LinkRings.allocate(task.links.length, { analysisBytes: RING_BYTES, recordingBytes: 0 });
  const intakes = await intakesOf(task.links, rings);
  const packets = livePipeline(task.setup).warmUpPackets!();
  let bursts = 0;
  let endMs = Infinity;
  // Of every size, so that links are ahead of each other at times, and several batches are in flight.
  const offerBurst = (): void => {
    for (let left = nowMs() < endMs ? bursts++ % MAX_BURST_PACKETS : 0; left > 0; left--) {
      const { bytes, link } = packets.next().value;
      intakes[link].take(bytes);
      // A gap in the tickets, as a link leaves that another overtakes.
      if (left === MAX_BURST_PACKETS >> 1) Atomics.add(rings.integers, SHARED.ticket, 1);
    }
  };
  const selections = task.selections && PacketRing.allocate(RING_BYTES).memory;
  const run = new ReconstructionRun({ ...task, packets: rings.memory, selections }, backend, shadow);
  run.onDecided = offerBurst;
  await run.prepare();
  endMs = nowMs() + RUN_MS;
  const ended = run.run();
  // A failure comes up again below.
  ended.catch(() => undefined);
  for (; nowMs() < endMs; await sleep(REPORT_PERIOD_MS)) {
    run.report();
    offerBurst();
  }
  rings.close();
  await ended;
}
