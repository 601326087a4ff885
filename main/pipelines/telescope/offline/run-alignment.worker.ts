import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { telescopeSetupOf } from '../live-telescope.js';
import { RECORD_CHANNEL } from '../../../formats/raw/mcap-layout.js';
import { packetsIn } from '../../../formats/raw/packet-block.js';
import { RawFile } from '../../../formats/raw/raw-file.js';
import { readRunSummary } from '../../../formats/raw/read-run.js';
import type { RawPacket } from '../../../formats/raw/records.js';
import { alignTelescope } from '../alignment/align.js';
import { HIT_PACKET_INPUT } from '../pipeline.js';
import type { RunAlignmentTask } from './alignment-thread.js';
import { decodedHits } from './decoded-hits.js';

/** About half a million MuPix hits. */
const SAMPLE_BYTES = 2 ** 23;

/** A sample does as well without a damaged chunk. */
const passOver = (): void => {};

/** The end of the run tells where the planes stand now. */
function lastPackets(file: RawFile, lastS = Infinity): RawPacket[] {
  const chunks = [...file.chunks(passOver)].filter(({ channel }) => channel !== RECORD_CHANNEL);
  let [first, bytes] = [chunks.length, 0];
  const ageS = (index: number): number => Number(chunks[chunks.length - 1].timeNs - chunks[index].timeNs) / 1e9;
  while (first > 0 && bytes < SAMPLE_BYTES && ageS(first - 1) < lastS) bytes += chunks[--first].dataBytes;
  return chunks.slice(first).flatMap((chunk) => [...packetsIn(file.data(chunk, passOver) ?? Buffer.of())]);
}

const { rawPath, setup: given, method, scope, lastS } = workerData as RunAlignmentTask;
const run = readRunSummary(rawPath);
const setup = given ?? run.changes.at(-1)?.setup ?? run.setup;
const packets = RawFile.read(rawPath, (file) => lastPackets(file, lastS));
for (const report of alignTelescope(
  telescopeSetupOf(setup),
  HIT_PACKET_INPUT,
  decodedHits(setup, packets),
  method,
  scope,
  'latest',
)) {
  (parentPort as MessagePort).postMessage(report);
}
