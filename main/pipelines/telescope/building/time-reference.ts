import type { Plane } from '../../../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { COINCIDENCE_COLUMN } from '../../../formats/mupix/packet.js';
import type { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import { PulseTimes } from './pulse-times.js';
import type { BuildingRules } from './rules.js';
import type { TimedHits } from './timed-hits.js';
import { HIT, TICKS_PER_NS } from '../layout.js';

export const REFERENCE_RANGE_NS = 512;
const BINS = 256;
const RANGE_TICKS = REFERENCE_RANGE_NS * TICKS_PER_NS;
/** The range and the number of bins are powers of two, so a shift finds a bin. */
const BIN_SHIFT = Math.log2((2 * RANGE_TICKS) / BINS) | 0;
const RANGE_SHIFT = Math.log2(2 * RANGE_TICKS) | 0;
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
  private readonly coincidences = new PulseTimes();
  /** The low 32 bits of their times. Scintillators count whole ticks. */
  private lowTicks = new Int32Array(0);
  /** No hit to come pairs with an earlier coincidence. */
  private first = 0;
  private counts: Uint32Array | undefined;

  /** Those before `watermarkTicks` are left out: some of their hits may have been paired already. */
  addScintillators({ times, words }: MupixUnpacker, hits: number, watermarkTicks: number): void {
    const { coincidences } = this;
    coincidences.makeRoom(hits);
    for (let slot = 0; slot < hits; slot++) {
      const ticks = times[2 * slot] * TICKS_PER_NS;
      if (words[4 * slot + 2] >>> 16 === COINCIDENCE_COLUMN && ticks >= watermarkTicks) coincidences.add(ticks);
    }
  }

  /** Call it when the time slice's coincidences have all been added, with its sorted hits part by part. */
  pair({ cellTicks, planeToLayerBits, layouts }: BuildingRules, { cells, words }: TimedHits, length: number): void {
    if (this.coincidences.length === 0) return;
    const ticks = this.coincidences.sortedTicks();
    const counts = (this.counts ??= this.begin(ticks, layouts.length - 1));
    const firstBinOfLayer = new Int32Array(PLANE_BITS + 1);
    for (let plane = 0; plane < layouts.length - 1; plane++)
      firstBinOfLayer[plane ^ planeToLayerBits[plane]] = BINS * plane;
    const { lowTicks } = this;
    const planeBits = PLANE_BITS | 0;
    let first = this.first | 0;
    let end = first;
    for (let hit = 0; hit < length; hit++) {
      const cellStartTicks = cells[hit] * cellTicks;
      while (ticks[first] <= cellStartTicks - RANGE_TICKS) first++;
      while (ticks[end] < cellStartTicks + cellTicks + RANGE_TICKS) end++;
      const reachTicks = (words[HIT_WORDS * hit + HIT_TIME] + RANGE_TICKS) | 0;
      const firstBin = firstBinOfLayer[words[HIT_WORDS * hit + HIT_TAG] & planeBits];
      // A cell's hits all try the same coincidences, and add 0 where one is out of range: no branch is mispredicted.
      for (let at = first; at < end; at = (at + 1) | 0) {
        const sinceTicks = (reachTicks - lowTicks[at]) | 0;
        const bin = (firstBin + ((sinceTicks >> BIN_SHIFT) & (BINS - 1))) | 0;
        counts[bin] = (counts[bin] + (((sinceTicks >>> RANGE_SHIFT) - 1) >>> 31)) | 0;
      }
    }
    this.first = first;
  }

  /** Ends the time slice. Returns its histograms plane after plane, if it had coincidences. */
  take(): Uint32Array | undefined {
    const { counts } = this;
    this.counts = undefined;
    this.first = 0;
    this.coincidences.clear();
    return counts;
  }

  private begin(ticks: Float64Array, planes: number): Uint32Array {
    if (this.lowTicks.length < ticks.length) this.lowTicks = new Int32Array(ticks.length);
    this.lowTicks.set(ticks.subarray(0, this.coincidences.length));
    return new Uint32Array(BINS * planes);
  }
}
