import { richSettingsSchema } from '../common/rich/rich.js';
import { richLiveSchema } from '../common/rich/rich-live.js';
import { eventPackets } from '../main/pipelines/rich/building/event-packet.js';
import { richPipeline } from '../main/pipelines/rich/pipeline.js';
import { KaonGenerator } from '../main/simulation/rich/generator.js';
import type { Pipeline } from '../main/dataplane/pipeline.js';
import type { Trigger } from '../main/dataplane/batch/trigger.js';

/** Well below what the finder reaches, and far above what a broken one does. */
const MIN_THREE_RING_SHARE = 0.85;

export const RICH_SETTINGS = richSettingsSchema.parse({});

/** As a trigger runs it: only decisions come back. */
export const richTrigger = (): Pipeline => richPipeline({ settings: RICH_SETTINGS, detailedEvents: 0 });

/** Accepted signal decays, which have three rings each. */
export function signalPackets(seed: number, packets: number, packetEvents: number): Uint8Array[] {
  const generator = new KaonGenerator({ seed });
  const next = (): ReturnType<KaonGenerator['next']> => generator.next('signal', 'accepted');
  return Array.from({ length: packets }).flatMap(() => [...eventPackets(Array.from({ length: packetEvents }, next))]);
}

/** As a live run with `low_latency` has it. */
export const lowLatencyRichTrigger = (): Pipeline =>
  richPipeline({ settings: richLiveSchema.parse({}), detailedEvents: 0, isLowLatency: true });

export const threeRingShare = ({ histograms, decidedEvents }: Trigger): number =>
  histograms.get('ring-counts').bins[3] / decidedEvents;

export const RING_CHECK = `three rings in over ${100 * MIN_THREE_RING_SHARE} % of the events of every run`;

export function countChecked(trigger: Trigger): number {
  const share = threeRingShare(trigger);
  if (!(share >= MIN_THREE_RING_SHARE)) throw new Error(`Only ${share} of the events have three rings`);
  return trigger.decidedEvents;
}
