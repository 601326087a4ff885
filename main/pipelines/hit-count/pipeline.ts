import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { CpuKernel, Pipeline } from '../../dataplane/pipeline.js';
import { DECISIONS, integerAxis } from '../channel-events/decisions.js';
import { EVENT, HEADER, PASSED } from '../channel-events/layout.js';
import { AdcEventBuilder, maxInputWords } from '../channel-events/packets.js';
import { CUTS, HISTOGRAM } from './layout.js';

export interface HitCountSettings {
  /** One per channel. A hit counts if its ADC value exceeds it. */
  thresholdsAdc: number[];
  /** An event passes if more hits than this count. */
  countThreshold: number;
}

const MULTIPLICITY_BINS = 128;

/** Counts each event's hits over per-channel thresholds, and passes events with enough of them. */
export function hitCountPipeline(settings: HitCountSettings): Pipeline {
  const { thresholdsAdc, countThreshold } = settings;
  return {
    name: 'hit-count',
    recipe: { module: 'main/pipelines/hit-count/pipeline.js', factory: 'hitCountPipeline', parameters: [settings] },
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
      passes: [{ entryPoint: 'count_hits', invocations: [{ word: HEADER.eventCount }, 1] }],
    }),
  };
}

function cpuKernel(thresholdsAdc: Uint32Array, countThreshold: number): CpuKernel {
  return (input, results, histograms) => {
    for (let event = 0; event < input[HEADER.eventCount]; event++) {
      const at = input[input[HEADER.eventsAt] + event];
      const end = at + EVENT.size + input[at + EVENT.hitCount];
      let counted = 0;
      for (let hit = at + EVENT.size; hit < end; hit++) {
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
  return [
    { kind: 'multiplicity', title: 'Hits over threshold per event', x: integerAxis('Hits', MULTIPLICITY_BINS) },
    { kind: 'occupancy', title: 'Hits over threshold per channel', x: integerAxis('Channel', channels) },
    DECISIONS,
    { kind: 'unknown-channels', title: 'Hits on channels without a threshold', x: integerAxis('All', 1) },
  ].map((spec) => ({ ...spec, id: spec.kind, group: 'Hits' }));
}
