import type { Plane } from '../../../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { COINCIDENCE_COLUMN } from '../../../formats/mupix/packet.js';
import type { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import type { BuildingRules } from './rules.js';
import type { TimedHits } from './timed-hits.js';
import { HIT, TICKS_PER_NS } from '../layout.js';

export const REFERENCE_RANGE_NS = 512;
const BINS = 256;
const RANGE_TICKS = REFERENCE_RANGE_NS * TICKS_PER_NS;
const BINS_PER_TICK = BINS / (2 * RANGE_TICKS);
const { size: HIT_WORDS, time: HIT_TIME, tag: HIT_TAG } = HIT;

export function timeReferenceHistograms(setup: { planes: { geometry: Plane }[] }): HistogramSpec[] {
  return setup.planes.map(({ geometry: { name } }) => ({
    id: `time-reference/${name}`,
    kind: 'time-reference',
    title: 'Hit time minus scintillator coincidence',
    group: 'Timing',
    plane: name,
    x: { title: 'Time difference', unit: 'ns', bins: BINS, min: -REFERENCE_RANGE_NS, max: REFERENCE_RANGE_NS },
    gaussianCore: true,
  }));
}

/** Pairs every hit, shifted by its plane's time offset, with every coincidence near it. */
export class TimeReference {
  private coincidenceTicks = new Float64Array(0);
  private length = 0;
  private isSorted = true;
  /** No hit to come pairs with an earlier coincidence. */
  private first = 0;
  private counts: Uint32Array | undefined;

  /** Those before `watermarkTicks` are left out: some of their hits may have been paired already. */
  addScintillators({ times, words }: MupixUnpacker, hits: number, watermarkTicks: number): void {
    if (this.coincidenceTicks.length <= this.length + hits) {
      const larger = new Float64Array(2 * (this.length + hits));
      larger.set(this.coincidenceTicks);
      this.coincidenceTicks = larger;
    }
    const { coincidenceTicks } = this;
    let { length } = this;
    for (let slot = 0; slot < hits; slot++) {
      const ticks = times[2 * slot] * TICKS_PER_NS;
      if (words[4 * slot + 2] >>> 16 !== COINCIDENCE_COLUMN || ticks < watermarkTicks) continue;
      if (length > 0 && ticks < coincidenceTicks[length - 1]) this.isSorted = false;
      coincidenceTicks[length++] = ticks;
    }
    this.length = length;
  }

  /** Call it when the time slice's coincidences have all been added, with its sorted hits part by part. */
  pair({ cellTicks, planeToLayerBits, layouts }: BuildingRules, { cells, words }: TimedHits, length: number): void {
    const { coincidenceTicks } = this;
    if (this.length === 0) return;
    if (!this.isSorted) coincidenceTicks.subarray(0, this.length).sort();
    this.isSorted = true;
    coincidenceTicks[this.length] = Infinity;

    const counts = (this.counts ??= new Uint32Array(BINS * (layouts.length - 1)));
    const firstBinOfLayer = new Int32Array(PLANE_BITS + 1);
    for (let plane = 0; plane < layouts.length - 1; plane++)
      firstBinOfLayer[plane ^ planeToLayerBits[plane]] = BINS * plane;
    const planeBits = PLANE_BITS | 0;
    let { first } = this;
    for (let hit = 0; hit < length; hit++) {
      const cellStartTicks = cells[hit] * cellTicks;
      while (coincidenceTicks[first] <= cellStartTicks - RANGE_TICKS) first++;
      const reachTicks =
        cellStartTicks + ((words[HIT_WORDS * hit + HIT_TIME] - (cellStartTicks | 0)) | 0) + RANGE_TICKS;
      const firstBin = firstBinOfLayer[words[HIT_WORDS * hit + HIT_TAG] & planeBits];
      for (let at = first; coincidenceTicks[at] <= reachTicks; at++) {
        const bin = ((reachTicks - coincidenceTicks[at]) * BINS_PER_TICK) | 0;
        if (bin < BINS) counts[firstBin + bin]++;
      }
    }
    this.first = first;
  }

  /** Ends the time slice. Returns its histograms plane after plane, if it had coincidences. */
  take(): Uint32Array | undefined {
    const { counts } = this;
    this.counts = undefined;
    this.length = this.first = 0;
    return counts;
  }
}
