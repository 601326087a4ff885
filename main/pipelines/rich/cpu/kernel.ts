import type { RichSettings } from '../../../../common/rich.js';
import type { CpuKernel } from '../../../trigger/pipeline.js';
import { eventCount, EventReader } from '../building/event-reader.js';
import { DETAIL } from '../layout.js';
import { crawfordFinder } from './crawford.js';
import { Hits } from './hits.js';
import { Rings } from './rings.js';
import { Selection } from './select.js';

export function richCpuKernel(settings: RichSettings, positionsMm: Float32Array, detailedEvents: number): CpuKernel {
  const [reader, hits, rings] = [new EventReader(positionsMm), new Hits(), new Rings()];
  const find = crawfordFinder(settings);
  const selection = new Selection(settings);
  return (input, results, histograms) => {
    const events = eventCount(input);
    const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
    for (let event = 0; event < events; event++) {
      reader.open(input, event);
      hits.load(reader, histograms);
      rings.clear();
      find(hits, rings);
      results[event] = selection.decide(reader.level0, hits, rings, histograms);
      if (event < detailedEvents) selection.writeDetail(rings, reals, events + DETAIL.size * event);
    }
  };
}
