import { messageOf } from '../../common/text/errors.js';
import type { Setup } from '../../common/setup/setup.js';
import type { RunSummary } from '../formats/raw/read-run.js';
import type { RawPacket } from '../formats/raw/records.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import { Trigger, type TriggerOptions } from '../dataplane/batch/trigger.js';
import { type Cue, RecordedSource } from './recorded-source.js';

export interface ReplayPlan<Replayed extends Pipeline> {
  changes: RunSummary['changes'];
  packets: Iterator<RawPacket>;
  /** For the setup that the run began with. */
  first: Replayed;
  changed(setup: Setup): Replayed;
  /** False if other settings build other events, which the recorded event numbers do not count. */
  isAsOnline: boolean;
  /** Changes that cannot be applied are added here. */
  notes: string[];
}

/** A trigger that changes conditions where the run did. `pipeline` holds those that it ends with. */
export function replayTrigger<Replayed extends Pipeline>(
  plan: ReplayPlan<Replayed>,
  options: Omit<TriggerOptions, 'pipeline' | 'source'>,
): { trigger: Trigger; pipeline: Replayed } {
  const swaps = plan.changes.flatMap((change, index) => {
    try {
      return [{ ...change, pipeline: plan.changed(change.setup) }];
    } catch (error) {
      const note = `Change ${index + 1} of the setup is left out: ${messageOf(error)}`;
      if (!plan.notes.includes(note)) plan.notes.push(note);
      return [];
    }
  });
  const isByEvent = plan.isAsOnline && swaps.every(({ atEvent }) => atEvent !== undefined);
  const cues: Cue[] = [];
  const trigger = new Trigger({ ...options, pipeline: plan.first, source: new RecordedSource(plan.packets, cues) });
  for (const swap of swaps) {
    if (isByEvent) trigger.swapAt(swap.pipeline, swap.atEvent);
    else cues.push({ arrivalMs: swap.arrivalMs, act: () => trigger.swapAt(swap.pipeline) });
  }
  return { trigger, pipeline: swaps.at(-1)?.pipeline ?? plan.first };
}
