import type { HistogramSet, HistogramSpec } from '../../../../common/histogram.js';
import type { Setup } from '../../../../common/setup.js';
import { COINCIDENCE_COLUMN } from '../../../formats/mupix/packet.js';
import type { MupixUnpacker } from '../../../formats/mupix/unpacker.js';

const RANGE_NS = 512;
const BIN_NS = 4;
/** Beyond this many waiting times of one source, further ones are left out of the histograms. */
const MAX_WAITING = 2 ** 20;
const MATCH_PERIOD_NS = 5e6;

export function timeReferenceHistograms(setup: Setup): HistogramSpec[] {
  return setup.planes.map(({ geometry: { name } }) => ({
    id: `time-reference/${name}`,
    kind: 'time-reference',
    title: 'Hit time minus scintillator coincidence',
    group: 'Timing',
    plane: name,
    x: { title: 'Time difference', unit: 'ns', bins: (2 * RANGE_NS) / BIN_NS, min: -RANGE_NS, max: RANGE_NS },
    gaussianCore: true,
  }));
}

class WaitingTimes {
  timesNs = new Float64Array(1024);
  length = 0;

  push(timeNs: number): void {
    if (this.length === MAX_WAITING) return;
    if (this.length === this.timesNs.length) {
      const larger = new Float64Array(2 * this.length);
      larger.set(this.timesNs);
      this.timesNs = larger;
    }
    this.timesNs[this.length++] = timeNs;
  }

  /** Once sorted: the index of the first time after `timeNs`. */
  firstAfter(timeNs: number): number {
    let low = 0;
    let high = this.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.timesNs[middle] > timeNs) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** Pairs every hit, shifted by its plane's time offset, with every coincidence near it. */
export class TimeReference {
  private readonly planes: { bins: Float64Array; offsetNs: number; waiting: WaitingTimes }[];
  private readonly coincidences = new WaitingTimes();
  private readonly leastOffsetNs: number;
  private matchedUpToNs = 0;

  constructor(setup: Setup, histograms: HistogramSet) {
    this.planes = timeReferenceHistograms(setup).map(({ id }, plane) => ({
      bins: histograms.get(id).bins,
      offsetNs: setup.planes[plane].geometry.timeOffsetNs,
      waiting: new WaitingTimes(),
    }));
    this.leastOffsetNs = Math.min(0, ...this.planes.map(({ offsetNs }) => offsetNs));
  }

  addHits(plane: number, { times }: MupixUnpacker, hits: number): void {
    const { waiting, offsetNs } = this.planes[plane];
    for (let slot = 0; slot < hits; slot++) waiting.push(times[2 * slot] + offsetNs);
  }

  addScintillators({ times, words }: MupixUnpacker, hits: number): void {
    for (let slot = 0; slot < hits; slot++) {
      if (words[4 * slot + 2] >>> 16 === COINCIDENCE_COLUMN) this.coincidences.push(times[2 * slot]);
    }
  }

  advance(watermarkNs: number): void {
    const completeNs = watermarkNs - RANGE_NS;
    if (completeNs < this.matchedUpToNs + MATCH_PERIOD_NS) return;
    this.matchedUpToNs = completeNs;
    const { coincidences } = this;
    const referencesNs = coincidences.timesNs.subarray(0, coincidences.length).sort();
    for (const { bins, waiting } of this.planes) {
      let kept = 0;
      for (let hit = 0; hit < waiting.length; hit++) {
        const timeNs = waiting.timesNs[hit];
        if (timeNs >= completeNs) {
          waiting.timesNs[kept++] = timeNs;
          continue;
        }
        for (let at = coincidences.firstAfter(timeNs - RANGE_NS); at < referencesNs.length; at++) {
          const bin = Math.floor((timeNs - referencesNs[at] + RANGE_NS) / BIN_NS);
          if (bin < 0) break;
          bins[bin]++;
        }
      }
      waiting.length = kept;
    }
    const spent = coincidences.firstAfter(completeNs + this.leastOffsetNs - RANGE_NS);
    referencesNs.copyWithin(0, spent);
    coincidences.length -= spent;
  }
}
