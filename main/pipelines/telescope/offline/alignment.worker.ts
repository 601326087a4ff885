import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { alignTelescope } from '../alignment/align.js';
import { HIT_PACKET_INPUT } from '../pipeline.js';
import type { AlignmentTask } from './alignment-thread.js';

const { setup, packets, method } = workerData as AlignmentTask;
for (const report of alignTelescope(setup, HIT_PACKET_INPUT, packets, method)) {
  (parentPort as MessagePort).postMessage(report);
}
