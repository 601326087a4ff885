import { MAX_HITS } from '../../../../common/rich/rich.js';
import { CHANNELS } from '../../../../common/rich/rich-lattice.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import type { EventReader } from '../building/event-reader.js';
import { HISTOGRAM } from '../histograms.js';
import { NO_POSITION_MM } from '../layout.js';

/** An event's distinct hits, sorted by x and then y, so that no result depends on their order of arrival. */
export class Hits {
  count = 0;
  /** Hits beyond the first `MAX_HITS`, which are only counted. */
  excess = 0;
  readonly xMm = new Float64Array(MAX_HITS);
  readonly yMm = new Float64Array(MAX_HITS);

  load(event: EventReader, histograms: HistogramFiller): void {
    this.count = 0;
    this.excess = Math.max(0, event.hitCount - MAX_HITS);
    for (let hit = 0; hit < event.hitCount - this.excess; hit++) {
      event.readHit(hit);
      if (event.channel < CHANNELS) histograms.addToBin(HISTOGRAM.channels, event.channel, 1);
      if (event.xMm === NO_POSITION_MM) histograms.addToBin(HISTOGRAM.ignoredHits, 0, 1);
      else if (this.insert(event.xMm, event.yMm)) histograms.fillMap(HISTOGRAM.pmtMap, event.xMm, event.yMm);
      else histograms.addToBin(HISTOGRAM.ignoredHits, 1, 1);
    }
  }

  private insert(x: number, y: number): boolean {
    const { xMm, yMm } = this;
    let at = this.count;
    while (at > 0 && (xMm[at - 1] > x || (xMm[at - 1] === x && yMm[at - 1] > y))) at--;
    if (at > 0 && xMm[at - 1] === x && yMm[at - 1] === y) return false;
    for (let from = this.count++; from > at; from--) {
      xMm[from] = xMm[from - 1];
      yMm[from] = yMm[from - 1];
    }
    xMm[at] = x;
    yMm[at] = y;
    return true;
  }
}
