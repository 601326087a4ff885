import { MAX_BATCH_EVENTS, type QueueStatus } from '../../../common/api/coprocessor.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { BatchSlot } from '../../dataplane/batch/batch-slot.js';
import type { EventBuilder, Pipeline } from '../../dataplane/pipeline.js';
import type { ServedPipeline } from '../../pipelines/served-pipeline.js';
import { BatchRunner } from './batch-runner.js';
import { joinParts, splitParts } from './byte-parts.js';
import { SERVED_PIPELINES } from './served-pipelines.js';

export interface ComputedEvents extends Pick<QueueStatus, 'backend' | 'gpuLoss'> {
  /** Joined, in the order of the payloads. */
  replies: Uint8Array;
}

interface Opened {
  served: ServedPipeline;
  pipeline: Pipeline;
  builder: EventBuilder;
  words: Uint32Array;
  runner: BatchRunner;
}

/** Turns the payloads of one pipeline into replies, on a thread of its own. */
export class EventComputer {
  private readonly slot = new BatchSlot(MAX_BATCH_EVENTS);
  private opened: Opened | undefined;

  async compute(name: string, backend: BackendChoice, joinedPayloads: Uint8Array): Promise<ComputedEvents> {
    const { served, pipeline, builder, words, runner } = (this.opened ??= await open(name, backend));
    const { slot } = this;
    const payloads = splitParts(joinedPayloads);
    const replies: Uint8Array[] = [];
    // Very large events fill a batch before it holds them all.
    for (let next = 0; next < payloads.length;) {
      slot.open(words, 0);
      builder.open(slot);
      while (next < payloads.length && !builder.isFull) {
        builder.accept({ bytes: served.packetOf(payloads[next++]), link: 0, arrivalMs: 0 });
      }
      slot.close(builder.close(), 0);
      await runner.run(pipeline, slot);
      replies.push(...served.repliesOf(slot.input, slot.results, slot.events));
    }
    if (replies.length !== payloads.length) throw new Error(`the builder of ${name} has dropped an event`);
    return { replies: joinParts(replies), backend: runner.identity, gpuLoss: runner.gpuLoss };
  }

  close(): void {
    this.opened?.runner.dispose();
  }
}

async function open(name: string, backend: BackendChoice): Promise<Opened> {
  const served = SERVED_PIPELINES.get(name) as ServedPipeline;
  const pipeline = served.create();
  const words = new Uint32Array(pipeline.maxInputWords(MAX_BATCH_EVENTS));
  const runner = new BatchRunner(await openBackend(backend));
  return { served, pipeline, builder: pipeline.createBuilder(), words, runner };
}
