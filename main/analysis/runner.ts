import { type TriggerSettings, triggerSettingsSchema } from '../../common/trigger/trigger.js';
import { Trigger, type TriggerOptions } from '../dataplane/batch/trigger.js';
import type { Pipeline } from '../dataplane/pipeline.js';
import { type PacketSource, PulledSource } from '../dataplane/rings/packet-source.js';

/** Adding up large hit maps takes tens of milliseconds, which data that are at hand would have to wait for. */
const PULLED_DRAIN_PERIOD_MS = 500;

/** Data, and the pipeline that they are to go through. */
export interface Pass {
  pipeline: Pipeline;
  /** Packets that are at hand are read only as fast as there is room for them. */
  source: PacketSource | Iterable<Uint8Array>;
  /** Plans the changes of conditions during the pass. */
  plan?(trigger: Trigger): void;
}

export type RunnerOptions = Pick<TriggerOptions, 'backend' | 'onResults' | 'onAlarm'> & {
  settings?: Partial<TriggerSettings>;
};

/** The one way through a pipeline for data that do not come from a detector: files, replays, exports and benchmarks. */
export function triggerFor(pass: Pass, { settings = {}, ...options }: RunnerOptions): Trigger {
  const { pipeline, source } = pass;
  const trigger = new Trigger({
    ...options,
    pipeline,
    source: Symbol.iterator in source ? new PulledSource(source) : source,
    drainPeriodMs: Symbol.iterator in source ? PULLED_DRAIN_PERIOD_MS : undefined,
    settings: triggerSettingsSchema.parse(settings),
  });
  pass.plan?.(trigger);
  return trigger;
}

/** Resolves when every event is decided. The trigger holds the histograms, and the back end that it ended on. */
export async function runPass(pass: Pass, options: RunnerOptions): Promise<Trigger> {
  const trigger = triggerFor(pass, options);
  await trigger.run();
  return trigger;
}
