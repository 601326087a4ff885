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
  /** No hit to come pairs with an earlier coincidence. */
  private first = 0;
  /** A cell's hits all try the same coincidences. A margin around each layer's bins takes the pairs out of range. */
  private counts = new Int32Array(0);
  /** For each hit of a cell: where in `counts`, in ticks, a coincidence at the cell's start falls. */
  private places = new Int32Array(0);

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
  pair({ cellTicks, layouts }: BuildingRules, { cells, words }: TimedHits, length: number): void {
    if (this.coincidences.length === 0) return;
    const ticks = this.coincidences.sortedTicks();
    const allBins = firstBinOf(layouts.length - 1, cellTicks);
    if (this.counts.length !== allBins) this.counts = new Int32Array(allBins);
    if (this.places.length < length) this.places = new Int32Array(2 * length);
    const { counts, places } = this;
    const firstPlace = ((firstBinOf(0, cellTicks) << BIN_SHIFT) + RANGE_TICKS) | 0;
    const layerTicks = (firstBinOf(1, cellTicks) - firstBinOf(0, cellTicks)) << BIN_SHIFT;
    const beyondTicks = (cellTicks + RANGE_TICKS) | 0;
    const planeBits = PLANE_BITS | 0;
    let first = this.first | 0;
    let end = first;
    for (let hit = 0; hit < length;) {
      const cell = cells[hit];
      const startTicks = cell * cellTicks;
      const shiftTicks = (firstPlace - (startTicks | 0)) | 0;
      let hits = 0;
      for (; hit < length && cells[hit] === cell; hit++) {
        const layer = words[HIT_WORDS * hit + HIT_TAG] & planeBits;
        places[hits++] = (words[HIT_WORDS * hit + HIT_TIME] + shiftTicks + Math.imul(layer, layerTicks)) | 0;
      }
      while (ticks[first] <= startTicks - RANGE_TICKS) first++;
      while (ticks[end] < startTicks + beyondTicks) end++;
      // Four at a time stay in registers. Scintillators count whole ticks.
      for (let at = first; at < end; at += 4) {
        const a = (ticks[at] - startTicks) | 0;
        const b = at + 1 < end ? (ticks[at + 1] - startTicks) | 0 : beyondTicks;
        const c = at + 2 < end ? (ticks[at + 2] - startTicks) | 0 : beyondTicks;
        const d = at + 3 < end ? (ticks[at + 3] - startTicks) | 0 : beyondTicks;
        for (let own = 0; own < hits; own++) {
          const place = places[own];
          count(counts, (place - a) | 0);
          count(counts, (place - b) | 0);
          count(counts, (place - c) | 0);
          count(counts, (place - d) | 0);
        }
      }
    }
    this.first = first;
  }

  /** Ends the time slice. Returns its histograms, plane after plane, if it had coincidences. */
  take({ cellTicks, planeToLayerBits, layouts }: BuildingRules): Uint32Array | undefined {
    if (this.coincidences.length === 0) return undefined;
    this.first = 0;
    this.coincidences.clear();
    const histograms = new Uint32Array(BINS * (layouts.length - 1));
    for (let plane = 0; plane < layouts.length - 1; plane++) {
      const firstBin = firstBinOf(plane ^ planeToLayerBits[plane], cellTicks);
      const bins = this.counts.subarray(firstBin, firstBin + BINS);
      histograms.set(bins, BINS * plane);
      bins.fill(0);
    }
    return histograms;
  }
}

function firstBinOf(layer: number, cellTicks: number): number {
  const marginBins = (cellTicks >> BIN_SHIFT) + 1;
  return marginBins + layer * (BINS + marginBins);
}

function count(counts: Int32Array, placeTicks: number): void {
  const bin = placeTicks >> BIN_SHIFT;
  counts[bin] = (counts[bin] + 1) | 0;
}
