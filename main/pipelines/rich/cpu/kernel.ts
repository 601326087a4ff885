import type { RichSettings, RingFinder } from '../../../../common/rich/rich.js';
import type { CpuKernel } from '../../../dataplane/pipeline.js';
import { eventCount, EventReader } from '../building/event-reader.js';
import { DETAIL } from '../layout.js';
import { almagestFinder } from './almagest.js';
import { crawfordFinder } from './crawford.js';
import { histogramFinder } from './histogram.js';
import { Hits } from './hits.js';
import { likelihoodFinder } from './likelihood.js';
import { type Finder, Rings } from './rings.js';
import { Selection } from './select.js';

const FINDERS: Record<RingFinder, (settings: RichSettings) => Finder> = {
  likelihood: likelihoodFinder,
  crawford: crawfordFinder,
  almagest: almagestFinder,
  histogram: histogramFinder,
  'histogram-two-step': histogramFinder,
};

export function richCpuKernel(settings: RichSettings, positionsMm: Float32Array, detailedEvents: number): CpuKernel {
  const [reader, hits, rings] = [new EventReader(positionsMm), new Hits(), new Rings()];
  const candidates = new Rings();
  const find = FINDERS[settings.finder](settings);
  const selection = new Selection(settings);
  return (input, results, histograms) => {
    const events = eventCount(input);
    const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
    for (let event = 0; event < events; event++) {
      reader.open(input, event);
      hits.load(reader, histograms);
      candidates.count = 0;
      find(hits, candidates);
      rings.keep(candidates, settings);
      results[event] = selection.decide(reader.level0, hits, rings, histograms);
      if (event < detailedEvents) selection.writeDetail(rings, reals, events + DETAIL.size * event);
    }
  };
}
