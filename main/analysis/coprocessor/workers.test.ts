// Real workers on a real NATS server, on loopback.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@nats-io/transport-node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { analysisRequestSchema } from '../../../common/review/analysis.js';
import { beamPackets, LINK, replay, SETUP, unlikeHistograms } from '../../control/acquisition/acquisition.fixture.js';
import { AnalysisJob } from '../analysis-job.js';
import { servedCampaign } from '../../api/served-campaign.fixture.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { EventLinkWriter } from '../../formats/event-link.js';
import { PacketBlock } from '../../formats/raw/packet-block.js';
import { RawWriter } from '../../formats/raw/raw-writer.js';
import { loadSetup } from '../../setup/load-setup.js';
import { simulateVeloEvent, veloSimulationSchema } from '../../simulation/velo/simulation.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { countedEvent, eventually, NATS_SERVER, post, startNats, startWorker } from './coprocessor.fixture.js';
import { Coprocessor } from './coprocessor.js';
import { Worker } from './worker.js';
import { WorkOwner } from './replay/work-owner.js';
import { openWorkQueue } from './replay/work-queue.js';

const IS_LONG = process.env.BEAMDESK_LONG === '1';

/** With `changed`, the setup changes halfway through. */
async function storedRun(setup, packets, changed = undefined) {
  const path = join(scratchFolder(), 'run.mcap');
  const header = { formatVersion: 1, run: 1, startedAtMs: 0, softwareVersion: 'test', links: [LINK], setup };
  const [writer, block] = [await RawWriter.create(path, header), new PacketBlock()];
  packets.forEach((packet, index) => block.add(packet, 0, index));
  await writer.writePackets(block);
  if (changed) {
    await writer.writeRecord({ kind: 'setup', change: 1, arrivalMs: packets.length / 2, setup: changed }, 1);
    await writer.writeRecord({ kind: 'swap', change: 1, atEvent: packets.length }, 1);
  }
  await writer.close();
  return path;
}

function analyse(rawPath, natsUrl, batchEvents) {
  const trigger = { batchEvents, batchTimerMs: 60_000 };
  return new AnalysisJob(
    analysisRequestSchema.parse({ source: { kind: 'run', rawPath }, backend: 'cpu', natsUrl, trigger }),
  );
}

async function observer(url) {
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  return nats;
}

async function ownWorker(url) {
  const worker = await Worker.start(url, 'cpu', () => {});
  onTestFinished(() => worker.stop());
  return worker;
}

/** Longer than a worker's request for a ticket stays open. */
const ASKING_MS = 1100;

/** Freezes a worker with a ticket in its hands. One that is caught without goes on, and is frozen again. */
async function freezeAtWork({ child }, consumer, workers) {
  child.kill('SIGSTOP');
  for (let frozenAtMs = Date.now(); ;) {
    // What it has sent reaches the server.
    await sleep(30);
    const { num_ack_pending: holding, num_waiting: asking } = await consumer.info();
    if (holding + asking < workers) {
      child.kill('SIGCONT');
      await sleep(10);
      child.kill('SIGSTOP');
      frozenAtMs = Date.now();
    } else if (asking === 0 || Date.now() - frozenAtMs > ASKING_MS) return;
  }
}

describe.skipIf(!NATS_SERVER)('workers', () => {
  test('with one of three killed mid-job, every request is answered once and the merged result is unchanged', async () => {
    const { url } = await startNats();
    const starting = Promise.all([url, url, url].map(startWorker));
    const masked = structuredClone(SETUP);
    masked.planes[0].geometry.maskedPixels = Array.from({ length: 600 }, (_, pixel) => pixel);
    const rawPath = await storedRun(SETUP, beamPackets(1, IS_LONG ? 1000 : 50), masked);
    const { address, engine } = await servedCampaign({ natsUrl: url });
    const [victim, ...survivors] = await starting;

    // The subject of an acknowledgement says how often its ticket has been delivered.
    const deliveries = [];
    const watcher = await observer(url);
    const { consumer } = await openWorkQueue(watcher);
    const underWay = new Promise((resolve) => {
      const callback = (_, message) => {
        if (message.string() !== '+ACK') return;
        deliveries.push(Number(message.subject.split('.')[4]));
        if (deliveries.length === 10) resolve();
      };
      watcher.subscribe('$JS.ACK.>', { callback });
    });
    const job = analyse(rawPath, url, IS_LONG ? 100 : 16);
    // Frozen first, so that it is sure to die with requests and a ticket in its hands.
    await underWay;
    await freezeAtWork(victim, consumer, 3);
    const events = Array.from({ length: IS_LONG ? 900 : 60 }, (_, hits) => countedEvent(hits));
    const answers = Promise.all(events.map(({ payload }) => post(address, 'hit-count', payload)));
    await eventually(() => engine.coprocessor.status().clients[0]?.answered).toBeGreaterThan(events.length / 3);
    victim.child.kill('SIGKILL');

    expect(await answers).toEqual(events.map(({ answer }) => answer));
    const { clients, nats } = engine.coprocessor.status();
    expect(clients).toMatchObject([{ answered: events.length, refused: 0, waiting: 0 }]);
    expect(nats.resent).toBeGreaterThan(0);
    expect(nats.workers.find(({ pid }) => pid === victim.child.pid).isLost).toBe(true);

    const [snapshot, alone] = [await job.finished, await replay(rawPath)];
    expect(snapshot).toMatchObject({ phase: 'complete', summary: alone.summary });
    expect(snapshot.trigger.backend.adapter).toMatch(/^workers: /);
    expect(unlikeHistograms(job.histograms, alone.histograms)).toEqual([]);
    expect(alone.summary.tracks).toBeGreaterThan(100);
    expect(alone.summary.planes[0].maskedHits).toBeGreaterThan(0);
    // If it died between delivering a result and acknowledging it, the job has ended before its ticket comes round.
    await eventually(() => Math.max(...deliveries)).toBeGreaterThan(1);

    const command = await runCommand(scratchFolder(), 'replay', rawPath, '--nats', url, '--json');
    expect(JSON.parse(command.stdout)).toMatchObject({
      tracks: alone.summary.tracks,
      adapter: snapshot.trigger.backend.adapter,
    });
    survivors[0].child.kill('SIGINT');
    expect((await survivors[0].ended).status).toBe(0);
    await eventually(() => engine.coprocessor.status().nats.workers.length).toBe(2);
  }, 300_000);

  test('a VELO run, whose items and results travel in pieces, gives the histograms of one machine', async () => {
    const settings = join(scratchFolder(), 'nats.conf');
    writeFileSync(settings, 'max_payload: 16384\n');
    const { url } = await startNats({ words: ['--jetstream', '--config', settings] });
    const worker = await ownWorker(url);
    const [setup, link] = [loadSetup('lhcb-velo'), new EventLinkWriter(1)];
    const simulation = veloSimulationSchema.parse({ sensors: 'pixels', seed: setup.simulation.seed, pileUp: 7.6 });
    const packets = [0, 1, 2, 3, 4, 5].flatMap((id) => [
      ...link.datagrams(simulateVeloEvent(simulation, id).packet, 0),
    ]);
    const rawPath = await storedRun(setup, packets);
    const [shared, alone] = [analyse(rawPath, url, 4), analyse(rawPath, undefined, 100)];
    const [{ figures, alarms }, expected] = await Promise.all([shared.finished, alone.finished]);
    expect([figures, alarms]).toEqual([expected.figures, []]);
    expect(figures[0]).toMatchObject({ id: 'events', value: 6 });
    expect(unlikeHistograms(shared.histograms, alone.histograms)).toEqual([]);
    await eventually(() => worker.status().workItems).toBe(2);
  });

  test('a worker refuses clearly, and goes on after a restart of its server', async () => {
    const first = await startNats();
    const service = new Coprocessor('cpu');
    onTestFinished(() => service.close());
    await service.useWorkers(first.url);
    const { payload, answer } = countedEvent(6);
    await expect(service.request('hit-count', payload)).rejects.toMatchObject({
      code: 503,
      message: expect.stringContaining('No worker'),
    });

    await ownWorker(first.url);
    await first.stop();
    const { url } = await startNats({ port: new URL(first.url).port });
    await eventually(() => service.request('hit-count', payload).then(Buffer.from, () => null)).toEqual(answer.body);
    const nats = await observer(url);
    const refusal = await nats.request('beamdesk.coprocessor.vello', payload, { timeout: 60_000 });
    expect([refusal.headers.get('Nats-Service-Error-Code'), refusal.string()]).toEqual([
      '404',
      expect.stringContaining('Choose from hit-count, rich, velo, fast-velo'),
    ]);
    const owner = new WorkOwner(nats, (await openWorkQueue(nats)).client);
    const recipe = Buffer.from(JSON.stringify({ softwareVersion: '0.0.1' }));
    await expect(owner.submit(recipe, new Uint8Array(8))).rejects.toThrow('the re-analysis runs 0.0.1');
  });

  test('a server without JetStream, or none, is bad input', async () => {
    const { url, stop } = await startNats({ words: [] });
    await expect(ownWorker(url)).rejects.toMatchObject({
      name: 'InputError',
      problem: expect.stringContaining('no work queue'),
    });
    await stop();
    await expect(ownWorker(url)).rejects.toMatchObject({ name: 'InputError', place: url });
  });

  test.runIf(IS_LONG)('a re-analysis needs a worker to start, and goes on alone if all are killed', async () => {
    const { url } = await startNats();
    const rawPath = await storedRun(SETUP, beamPackets(1, 200));
    expect((await analyse(rawPath, url, 16).finished).error).toMatchObject({
      isInput: true,
      message: expect.stringContaining('no worker'),
    });
    const worker = await startWorker(url);
    let seen = 0;
    (await observer(url)).subscribe('$JS.ACK.>', { callback: () => ++seen === 20 && worker.child.kill('SIGKILL') });
    const job = analyse(rawPath, url, 16);
    expect((await job.finished).alarms.map(({ code }) => code)).toContain('gpu-lost');
    expect(unlikeHistograms(job.histograms, (await replay(rawPath)).histograms)).toEqual([]);
  });
});
