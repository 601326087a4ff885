import type { HistogramSpec } from '../../../common/histograms/histogram.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { CpuKernel, Pipeline } from '../../dataplane/pipeline.js';
import { DECISIONS, integerAxis } from '../channel-events/decisions.js';
import { EVENT, HEADER, PASSED } from '../channel-events/layout.js';
import { AdcEventBuilder, maxInputWords } from '../channel-events/packets.js';
import { CORRECTION, CROSSINGS_SHIFT, CUTS, HISTOGRAM, MAX_HITS, SLABS, TICK_NS, TOO_BUSY } from './layout.js';

/** Time differences are binned tick by tick, this far to either side. */
const RANGE_TICKS = 192;

export interface ChodConditions {
  corrections: Int32Array;
  windowNs: number;
  minCrossings: number;
}

/** Corrects a hodoscope's hit times for the light's way along the slabs, and keeps the crossings whose times then agree. */
export function chodPipeline(setup: ChodConditions): Pipeline {
  const { corrections, windowNs, minCrossings } = setup;
  const conditions = Int32Array.from([Math.floor(windowNs / TICK_NS), minCrossings, ...corrections]);
  const limits = { passed: PASSED, tooBusy: TOO_BUSY, crossingsShift: CROSSINGS_SHIFT, maxHits: MAX_HITS };
  return {
    name: 'chod',
    recipe: { module: 'main/pipelines/chod/pipeline.js', factory: 'chodPipeline', parameters: [setup] },
    histograms: declareHistograms(),
    maxInputWords,
    createBuilder: () => new AdcEventBuilder(),
    createCpuKernel: () => cpuKernel(conditions),
    createGpuProgram: () => ({
      code:
        Object.entries({ HEADER, EVENT, CUTS, CORRECTION, HISTOGRAM })
          .map(([name, layout]) => wgslConstants(name, layout))
          .join('') +
        wgslConstants('', { ...limits, slabs: SLABS, rangeTicks: RANGE_TICKS }) +
        readShaders('chod/crossings'),
      conditions: new Uint32Array(conditions.buffer),
      passes: [{ entryPoint: 'match_crossings', invocations: [{ word: HEADER.eventCount }, 1] }],
    }),
  };
}

/** Mirrors `shaders/chod/crossings.wgsl`. All is in whole ticks, so the two agree to the bit. */
function cpuKernel(conditions: Int32Array): CpuKernel {
  return (input, results, histograms) => {
    const fillTicks = (histogram: number, ticks: number): void => {
      if (Math.abs(ticks) <= RANGE_TICKS) histograms.addToBin(histogram, ticks + RANGE_TICKS, 1);
    };
    for (let event = 0; event < input[HEADER.eventCount]; event++) {
      const at = input[input[HEADER.eventsAt] + event];
      const first = at + EVENT.size;
      const end = first + input[at + EVENT.hitCount];
      if (end - first > MAX_HITS) {
        results[event] = PASSED | TOO_BUSY;
        histograms.addToBin(HISTOGRAM.tooBusy, 0, 1);
        histograms.addToBin(HISTOGRAM.decisions, 1, 1);
        continue;
      }
      let [crossings, bestGap, bestTime] = [0, Infinity, 0];
      for (let one = first; one < end; one++) {
        const horizontal = input[one] >>> 16;
        for (let other = first; horizontal < SLABS && other < end; other++) {
          const vertical = (input[other] >>> 16) - SLABS;
          if (vertical < 0 || vertical >= SLABS) continue;
          const crossing = horizontal * SLABS + vertical;
          const cell = CUTS.size + CORRECTION.size * crossing;
          const horizontalTime = (input[one] & 0xffff) - conditions[cell + CORRECTION.horizontal];
          const verticalTime = (input[other] & 0xffff) - conditions[cell + CORRECTION.vertical];
          fillTicks(HISTOGRAM.rawDifference, (input[one] & 0xffff) - (input[other] & 0xffff));
          fillTicks(HISTOGRAM.difference, horizontalTime - verticalTime);
          const gap = Math.abs(horizontalTime - verticalTime);
          if (gap > conditions[CUTS.windowTicks]) continue;
          crossings++;
          histograms.addToBin(HISTOGRAM.crossingMap, crossing, 1);
          if (gap < bestGap) [bestGap, bestTime] = [gap, (horizontalTime + verticalTime) >> 1];
        }
      }
      const passes = crossings >= conditions[CUTS.minCrossings];
      results[event] = (passes ? PASSED : 0) | (crossings << CROSSINGS_SHIFT) | (bestTime & 0xffff);
      histograms.fill(HISTOGRAM.crossings, crossings);
      histograms.addToBin(HISTOGRAM.decisions, Number(passes), 1);
    }
  };
}

/** In the order of `HISTOGRAM`. */
function declareHistograms(): HistogramSpec[] {
  const edgeNs = (RANGE_TICKS + 0.5) * TICK_NS;
  const x = { title: 'Horizontal − vertical time', unit: 'ns', bins: 2 * RANGE_TICKS + 1, min: -edgeNs, max: edgeNs };
  const slabs = { x: integerAxis('Vertical slab', SLABS), y: integerAxis('Horizontal slab', SLABS) };
  return [
    { kind: 'raw-difference', title: 'Time difference as measured', x },
    { kind: 'difference', title: 'Time difference, corrected', x, gaussianCore: true },
    { kind: 'crossing-map', title: 'Crossings in time', ...slabs },
    { kind: 'crossings', title: 'Crossings in time per event', x: integerAxis('Crossings', 16) },
    DECISIONS,
    { kind: 'too-busy', title: `Events with over ${MAX_HITS} hits, passed unexamined`, x: integerAxis('All', 1) },
  ].map((spec) => ({ ...spec, id: spec.kind, group: 'Hodoscope' }));
}
