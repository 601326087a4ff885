import { onTestFinished } from 'vitest';
import {
  type Alarm,
  type BackendChoice,
  type TriggerSettings,
  triggerSettingsSchema,
} from '../../../common/trigger/trigger.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import type { PacketSource } from '../../dataplane/rings/packet-source.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { EVENT, HEADER, PASSED } from '../channel-events/layout.js';
import { type AdcEvent, encodeAdcPacket } from '../channel-events/packets.js';
import { hitCountPipeline, type HitCountSettings } from './pipeline.js';

/** The ids of a batch's events that pass. */
function passedEventIds(input: Uint32Array, results: Uint32Array): number[] {
  const ids: number[] = [];
  results.forEach((result, event) => {
    if (result & PASSED) ids.push(input[input[input[HEADER.eventsAt] + event] + EVENT.id]);
  });
  return ids;
}

export const CUTS: HitCountSettings = { thresholdsAdc: [0, 3, 5, 2, 7, 4, 65_535], countThreshold: 2 };

/** Always the same. Some hits equal their threshold, and some lie on a channel without one. */
export function adcEvents(count: number): AdcEvent[] {
  let state = 1;
  const below = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
  return Array.from({ length: count }, (_, id) => ({
    id,
    hits: Array.from({ length: below(12) }, () => ({ channel: below(8), adc: below(10) })),
  }));
}

export function packetsOf(events: AdcEvent[], eventsPerPacket: number): Uint8Array[] {
  return Array.from({ length: Math.ceil(events.length / eventsPerPacket) }, (_, packet) =>
    encodeAdcPacket(events.slice(packet * eventsPerPacket, (packet + 1) * eventsPerPacket)),
  );
}

/** What the pipeline should find, worked out without it. */
export function directCount(events: AdcEvent[], { thresholdsAdc, countThreshold } = CUTS) {
  const zeros = (length: number) => new Array<number>(length).fill(0);
  const [multiplicity, occupancy, decisions, unknown] = [128, thresholdsAdc.length, 2, 1].map(zeros);
  const passedIds: number[] = [];
  for (const { id, hits } of events) {
    const over = hits.filter(({ channel, adc }) => adc > thresholdsAdc[channel]);
    for (const { channel } of over) occupancy[channel]++;
    unknown[0] += hits.filter(({ channel }) => channel >= thresholdsAdc.length).length;
    multiplicity[over.length]++;
    decisions[Number(over.length > countThreshold)]++;
    if (over.length > countThreshold) passedIds.push(id);
  }
  return { passedIds, sums: [multiplicity, occupancy, decisions, unknown].flat() };
}

export async function testBackend(choice: BackendChoice): Promise<Backend> {
  const backend = await openBackend(choice);
  onTestFinished(() => backend.dispose());
  return backend;
}

/** A trigger that counts hits. Its timer never runs out, unless the settings say so. */
export function countingTrigger(
  backend: Backend,
  source: PacketSource,
  settings: Partial<TriggerSettings>,
  onBatch?: (batches: number) => void,
) {
  const [passedIds, batchSizes, alarms]: [number[], number[], Alarm[]] = [[], [], []];
  const trigger = new Trigger({
    pipeline: hitCountPipeline(CUTS),
    backend,
    source,
    settings: triggerSettingsSchema.parse({ batchTimerMs: 60_000, ...settings }),
    onAlarm: (alarm) => alarms.push(alarm),
    onResults: (input, results) => {
      passedIds.push(...passedEventIds(input, results));
      batchSizes.push(results.length);
      onBatch?.(batchSizes.length);
    },
  });
  return { trigger, batchSizes, alarms, outcome: () => ({ passedIds, sums: [...trigger.histograms.sums] }) };
}
