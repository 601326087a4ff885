import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Setup } from '../common/setup/setup.js';
import type { Recorder } from '../main/dataplane/record/recorder.js';
import { Thread } from '../main/runtime/thread.js';
import { readPackets } from '../main/formats/raw/read-run.js';
import { RAW_FORMAT_VERSION, type RunEnd } from '../main/formats/raw/records.js';
import { loadSetup } from '../main/setup/load-setup.js';
import { nowMs, sleepMs } from '../main/runtime/clock.js';
import { LinkIntake } from '../main/dataplane/receive/link-intake.js';
import { LinkRings } from '../main/dataplane/rings/link-rings.js';
import { type Benchmark, TIMED_RUNS } from './measure.js';

const PACKET_BYTES = 1400;
const PACKETS_PER_WRITE = 3000;
const WRITES = 64;
const PACKETS = WRITES * PACKETS_PER_WRITE;
const RING_BYTES = 2 ** 26;

/** A ring drops what finds no room, so the benchmark waits before that. */
const MAX_FILL = 0.95;

const rateSince = (startMs: number): number => (1000 * PACKETS * PACKET_BYTES) / (nowMs() - startMs);

/** Bytes that lie ready, and one sync at the end. */
function writePlainly(path: string, bytes: Buffer): number {
  const descriptor = openSync(path, 'wx');
  try {
    const startMs = nowMs();
    for (let write = 0; write < (PACKETS * PACKET_BYTES) / bytes.length; write++) writeFileSync(descriptor, bytes);
    fsyncSync(descriptor);
    return rateSince(startMs);
  } finally {
    closeSync(descriptor);
    rmSync(path);
  }
}

async function record(
  rawPath: string,
  bytes: Buffer,
  recorder: Thread<Recorder>,
  ring: LinkRings,
  setup: Setup,
): Promise<number> {
  const links = [{ device: 'bench', format: 'random', sources: ['bench'] }];
  const header = {
    formatVersion: RAW_FORMAT_VERSION,
    run: 1,
    startedAtMs: Date.now(),
    softwareVersion: '',
    links,
    setup,
  };
  const packets = Array.from({ length: PACKETS_PER_WRITE }, (_, at) =>
    bytes.subarray(at * PACKET_BYTES, (at + 1) * PACKET_BYTES),
  );
  ring.reset();
  const intake = new LinkIntake(links[0], 0, 0);
  intake.begin(1, ring, true);
  const { analysis, recording } = intake.writer!.queues;
  analysis.isOpen = false;
  await recorder.call('start', { rawPath, header, originMs: nowMs(), packets: ring.memory });
  const startMs = nowMs();
  for (let at = 0; at < PACKETS; at++) {
    while (recording.fill > MAX_FILL) sleepMs(1);
    intake.take(packets[at % PACKETS_PER_WRITE]);
  }
  ring.close();
  await recorder.call('drain');
  const { error } = await recorder.call('close', { status: 'complete' } as RunEnd);
  const rate = rateSince(startMs);
  if (error !== null) throw new Error(error);

  let stored = 0;
  for (const packet of readPackets(rawPath)) {
    if (!packets[stored++ % PACKETS_PER_WRITE].equals(packet.bytes)) throw new Error(`Packet ${stored} has changed`);
  }
  if (stored !== PACKETS) throw new Error(`The file holds ${stored} of ${PACKETS} packets`);
  return rate;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export const recordingBenchmark: Benchmark = {
  description: `Packets of ${PACKET_BYTES} B through the ring to a synced raw file in the working directory`,
  needs: 'cpu',
  async run() {
    const [bytes, setup] = [randomBytes(PACKETS_PER_WRITE * PACKET_BYTES), loadSetup('mupix-desy')];
    // The folder for temporary files is often no disk.
    const folder = mkdtempSync('beamdesk-bench-');
    const path = join(folder, 'data');
    const ring = LinkRings.allocate(1, { analysisBytes: 0, recordingBytes: RING_BYTES });
    const recorder = new Thread<Recorder>('main/dataplane/record/recorder.worker.js');
    const [packetRates, blockRates, rates]: number[][] = [[], [], []];
    try {
      for (let run = 0; run <= TIMED_RUNS; run++) {
        packetRates.push(writePlainly(path, bytes.subarray(0, PACKET_BYTES)));
        blockRates.push(writePlainly(path, bytes));
        rates.push(await record(path, bytes, recorder, ring, setup));
        rmSync(path);
      }
    } finally {
      await recorder.terminate();
      rmSync(folder, { recursive: true });
    }
    const [ofPackets, ofBlocks] = [packetRates, blockRates].map((plainRates) => {
      const [rate, plainRate] = [rates, plainRates].map((all) => median(all.slice(1)));
      return `${Math.round((100 * rate) / plainRate)} % of ${Math.round(plainRate / 1e6)} MB/s`;
    });
    const check = `read back unchanged; ${ofPackets} in plain writes of a packet, ${ofBlocks} in plain writes of 4 MB`;
    return { unit: 'B/s', rates: rates.slice(1), check };
  },
};
