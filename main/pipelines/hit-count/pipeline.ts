import { z } from 'zod';
import type { Axis, HistogramSpec } from '../../../common/histogram.js';
import { count } from '../../../common/parameters.js';
import { readShaders, wgslConstants } from '../../trigger/layout.js';
import type { CpuKernel, Pipeline } from '../../trigger/pipeline.js';
import { CUTS, EVENT, HEADER, HISTOGRAM, PASSED } from './layout.js';
import { AdcEventBuilder, maxInputWords } from './packets.js';

export const hitCountSettingsSchema = z.strictObject({
  thresholdsAdc: z
    .array(count(0, 65_535, 'A hit counts if its ADC value exceeds this'))
    .min(1)
    .max(65_536)
    .describe('One threshold per channel'),
  countThreshold: count(0, 65_535, 'An event passes if more hits than this count').default(4),
});
export type HitCountSettings = z.output<typeof hitCountSettingsSchema>;

const MULTIPLICITY_BINS = 128;

/** Counts each event's hits over per-channel thresholds, and passes events with enough of them. */
export function hitCountPipeline(settings: HitCountSettings): Pipeline {
  const { thresholdsAdc, countThreshold } = settings;
  return {
    name: 'hit-count',
    histograms: declareHistograms(thresholdsAdc.length),
    maxInputWords,
    createBuilder: () => new AdcEventBuilder(),
    createCpuKernel: () => cpuKernel(Uint32Array.from(thresholdsAdc), countThreshold),
    createGpuProgram: () => ({
      code:
        wgslConstants('HEADER', HEADER) +
        wgslConstants('EVENT', EVENT) +
        wgslConstants('CUTS', CUTS) +
        wgslConstants('HISTOGRAM', HISTOGRAM) +
        wgslConstants('', { passed: PASSED }) +
        readShaders('hit-count/count'),
      conditions: Uint32Array.from([thresholdsAdc.length, countThreshold, ...thresholdsAdc]),
      passes: [{ entryPoint: 'count_hits', invocations: (input) => [input[HEADER.eventCount], 1] }],
    }),
  };
}

/** The ids of a batch's events that pass. */
export function passedEventIds(input: Uint32Array, results: Uint32Array): number[] {
  const ids: number[] = [];
  results.forEach((result, event) => {
    if (result & PASSED) ids.push(input[input[HEADER.eventsAt] + EVENT.size * event + EVENT.id]);
  });
  return ids;
}

function cpuKernel(thresholdsAdc: Uint32Array, countThreshold: number): CpuKernel {
  return (input, results, histograms) => {
    for (let event = 0; event < input[HEADER.eventCount]; event++) {
      const at = input[HEADER.eventsAt] + EVENT.size * event;
      const end = input[at + EVENT.firstHit] + input[at + EVENT.hitCount];
      let counted = 0;
      for (let hit = input[at + EVENT.firstHit]; hit < end; hit++) {
        const channel = input[hit] >>> 16;
        if (channel >= thresholdsAdc.length) histograms.addToBin(HISTOGRAM.unknownChannels, 0, 1);
        else if ((input[hit] & 0xffff) > thresholdsAdc[channel]) {
          counted++;
          histograms.addToBin(HISTOGRAM.occupancy, channel, 1);
        }
      }
      const passes = counted > countThreshold;
      results[event] = passes ? counted | PASSED : counted;
      histograms.fill(HISTOGRAM.multiplicity, counted);
      histograms.addToBin(HISTOGRAM.decisions, Number(passes), 1);
    }
  };
}

/** In the order of `HISTOGRAM`. */
function declareHistograms(channels: number): HistogramSpec[] {
  const integers = (title: string, bins: number): Axis => ({ title, bins, min: -0.5, max: bins - 0.5 });
  return [
    { kind: 'multiplicity', title: 'Hits over threshold per event', x: integers('Hits', MULTIPLICITY_BINS) },
    { kind: 'occupancy', title: 'Hits over threshold per channel', x: integers('Channel', channels) },
    { kind: 'decisions', title: 'Decisions', x: integers('Rejected (0) or passed (1)', 2) },
    { kind: 'unknown-channels', title: 'Hits on channels without a threshold', x: integers('All', 1) },
  ].map((spec) => ({ ...spec, id: spec.kind, group: 'Hits' }));
}
