import { on } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Setup } from '../../../../common/setup/setup.js';
import type { AlignmentMethod, AlignmentReport, AlignmentScope } from '../../../../common/telescope/telescope.js';
import { HIT_BYTES } from '../../../formats/hit-packet.js';
import type { HitSource } from '../../../formats/hit-source.js';
import { compiledPath } from '../../../runtime/paths.js';
import { ALIGNMENT_SAMPLE_HITS } from '../alignment/align.js';
import type { TelescopeSetup } from '../model.js';

export interface AlignmentTask {
  setup: TelescopeSetup;
  packets: Uint8Array<ArrayBuffer>[];
  method: AlignmentMethod;
}

export interface RunAlignmentTask {
  rawPath: string;
  /** To start from, in place of the last that the file records. */
  setup?: Setup;
  method: AlignmentMethod;
  scope: AlignmentScope;
  /** Take no more of the run's end than this. */
  lastS?: number;
}

/**
 * Aligns on the first hits, and yields the report after every step. A step takes seconds, so the work has a thread of
 * its own: this one goes on reporting, and `signal` ends it at once, with an AbortError.
 */
export async function* alignOnThread(
  setup: TelescopeSetup,
  hits: HitSource,
  method: AlignmentMethod,
  signal: AbortSignal,
): AsyncGenerator<AlignmentReport> {
  const packets = await firstPackets(hits, signal);
  const worker = new Worker(compiledPath('main/pipelines/telescope/offline/alignment.worker.js'), {
    workerData: { setup, packets, method } satisfies AlignmentTask,
    transferList: packets.map(({ buffer }) => buffer),
  });
  yield* reportsOf(worker, signal);
}

/** Likewise on the last hits of a raw file, which may still be growing. */
export function alignRunOnThread(task: RunAlignmentTask, signal: AbortSignal): AsyncGenerator<AlignmentReport> {
  return reportsOf(
    new Worker(compiledPath('main/pipelines/telescope/offline/run-alignment.worker.js'), { workerData: task }),
    signal,
  );
}

async function* reportsOf(worker: Worker, signal: AbortSignal): AsyncGenerator<AlignmentReport> {
  try {
    for await (const [report] of on(worker, 'message', { signal }) as AsyncIterable<[AlignmentReport]>) {
      yield report;
      if (report.status !== 'running') return;
    }
  } finally {
    await worker.terminate();
  }
}

async function firstPackets(hits: HitSource, signal: AbortSignal): Promise<AlignmentTask['packets']> {
  const packets: AlignmentTask['packets'] = [];
  let bytesLeft = ALIGNMENT_SAMPLE_HITS * HIT_BYTES;
  for (const { bytes } of hits.packets()) {
    packets.push(new Uint8Array(bytes));
    if ((bytesLeft -= bytes.length) <= 0) break;
    await nextTurn(undefined, { signal });
  }
  return packets;
}
