// Throughput of the coprocessor route against the number of clients, as in Corvo's figure 5.10.
// npm run build && node dist/bench/coprocessor.js [auto|gpu|cpu]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { EngineAddress } from '../common/api/engine-address.js';
import { backendChoiceSchema } from '../common/trigger/trigger.js';
import { Thread } from '../main/runtime/thread.js';
import { serveCampaign } from '../main/api/serve-campaign.js';
import { flushOutput, formatCount, formatTable } from '../main/cli/terminal/output.js';
import type { Coprocessor } from '../main/analysis/coprocessor/coprocessor.js';
import { decodeVeloReply } from '../main/pipelines/velo/results.js';
import { simulateVeloEvent, type VeloSimulation, veloSimulationSchema } from '../main/simulation/velo/simulation.js';
import { CampaignFolder } from '../main/campaign/store/campaign-folder.js';
import { nowMs } from '../main/runtime/clock.js';
import type { Clients } from './coprocessor-clients.worker.js';

const CLIENTS = [1, 2, 4, 8, 16, 32, 64, 128];
const STEP_MS = 600;
const DISTINCT_EVENTS = 64;
const WORLDS: Record<string, Partial<VeloSimulation>> = {
  velo: { sensors: 'pixels' },
  'fast-velo': { sensors: 'strips', beautyShare: 1 },
};

const threads = Array.from(
  { length: Math.min(4, Math.ceil(availableParallelism() / 4)) },
  () => new Thread<Clients>('bench/coprocessor-clients.worker.js'),
);

async function measure(pipeline: string, address: EngineAddress, service: Coprocessor): Promise<string> {
  const simulation = veloSimulationSchema.parse(WORLDS[pipeline]);
  const packets = Array.from({ length: DISTINCT_EVENTS }, (_, id) => simulateVeloEvent(simulation, id).packet);
  const replies = await Promise.all(packets.map((packet) => service.request(pipeline, packet)));
  const tracks = replies.map((reply) => decodeVeloReply(reply).tracks.length);
  const queue = (): ReturnType<Coprocessor['status']>['queues'][number] =>
    service.status().queues.filter((one) => one.pipeline === pipeline)[0];
  const batches = (): number => queue().batchSizes.reduce((sum, count) => sum + count);

  const step = async (clients: number): Promise<string[]> => {
    const [batchesBefore, startMs] = [batches(), nowMs()];
    const shares = threads.map((thread, index) => {
      const own = Math.ceil((clients - index) / threads.length);
      return thread.call('send', { address, pipeline, packets, tracks, clients: own, untilMs: startMs + STEP_MS });
    });
    const timesMs = (await Promise.all(shares)).flat().sort((a, b) => a - b);
    return [
      String(clients),
      formatCount(Math.round((1000 * timesMs.length) / (nowMs() - startMs))),
      (timesMs.length / (batches() - batchesBefore)).toFixed(1),
      ...[0.5, 0.99].map((share) => timesMs[Math.floor(share * timesMs.length)].toFixed(2)),
    ];
  };
  // Warms up, and opens the connections.
  await step(Math.max(...CLIENTS));
  const rows = [['Clients', 'Events/s', 'Mean batch', 'p50 (ms)', 'p99 (ms)']];
  for (const clients of CLIENTS) rows.push(await step(clients));
  const { backend, gpuLoss } = queue();
  if (gpuLoss) throw new Error(`The GPU was lost: ${gpuLoss}`);
  const meanTracks = Math.round(tracks.reduce((sum, count) => sum + count) / tracks.length);
  return `${pipeline} on ${backend?.kind.toUpperCase()} (${backend?.adapter}), ${meanTracks} tracks an event\n${formatTable(rows, [])}\n`;
}

const root = mkdtempSync(join(tmpdir(), 'beamdesk-bench-'));
const backend = backendChoiceSchema.parse(process.argv[2] ?? 'auto');
const served = await serveCampaign(new CampaignFolder(root), { backend });
if (!served) throw new Error(`${root} is in use`);
try {
  for (const pipeline of Object.keys(WORLDS)) {
    console.log(await measure(pipeline, served.address, served.engine.coprocessor));
  }
} finally {
  await served.close();
  rmSync(root, { recursive: true });
}
await flushOutput();
process.exit();
