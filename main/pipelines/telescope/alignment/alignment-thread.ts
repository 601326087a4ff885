import { setImmediate as nextTurn } from 'node:timers/promises';
import type { AlignmentReport } from '../../../../common/planes/alignment.js';
import { HIT_BYTES } from '../../../formats/hit-packet.js';
import { Thread } from '../../../runtime/thread.js';
import { abortable } from '../../../runtime/waiting.js';
import type { Alignment } from '../../pixel-planes.js';
import type { TelescopeSetup } from '../model.js';
import { ALIGNMENT_SAMPLE_HITS } from './align.js';
import type { AlignmentSteps } from './alignment-steps.js';
import { misalignmentAlarm } from './misalignment-alarm.js';

type Start = (thread: Thread<AlignmentSteps>) => Promise<void>;

const newThread = (): Thread<AlignmentSteps> => new Thread('main/pipelines/telescope/alignment/alignment.worker.js');

/** Started ahead of its work. It keeps nothing alive if that never comes. */
let prepared: Thread<AlignmentSteps> | undefined;

/** A step takes seconds, so the work has a thread of its own: this one goes on reporting, and can end it at once. */
async function* reportsOf(start: Start, signal: AbortSignal): AsyncGenerator<AlignmentReport> {
  const thread = prepared ?? newThread();
  prepared = undefined;
  thread.worker.ref();
  try {
    await abortable(start(thread), signal);
    for (;;) {
      const report = await abortable(thread.call('step'), signal);
      yield report;
      if (report.status !== 'running') return;
    }
  } finally {
    await thread.terminate();
  }
}

/** In shared memory, so that they reach the alignment's thread without another copy. */
async function firstPackets(hits: Iterable<Uint8Array>, signal: AbortSignal): Promise<Uint8Array[]> {
  const packets: Uint8Array[] = [];
  const memory = new SharedArrayBuffer(ALIGNMENT_SAMPLE_HITS * HIT_BYTES);
  let end = 0;
  for (const bytes of hits) {
    if (end + bytes.length > memory.byteLength) break;
    const packet = new Uint8Array(memory, end, bytes.length);
    packet.set(bytes);
    packets.push(packet);
    end += HIT_BYTES * Math.ceil(bytes.length / HIT_BYTES);
    await nextTurn(undefined, { signal });
  }
  return packets;
}

export const telescopeAlignment: Alignment = {
  alignedSettings: { misalignmentUm: 0 },
  prepare: () => (prepared ??= newThread()).worker.unref(),
  fit: (conditions, hits, method, signal, eta) =>
    reportsOf(
      async (thread) =>
        thread.call('startOnHits', conditions as TelescopeSetup, await firstPackets(hits, signal), method, eta),
      signal,
    ),
  fitRun: (task, signal) => reportsOf((thread) => thread.call('startOnRun', task), signal),
  warning: misalignmentAlarm,
};
