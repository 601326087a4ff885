import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { type RichEventResult, SELECTION_FLAGS, type SelectionFlag } from '../../../common/rich/rich.js';
import type { FileEvent } from '../../formats/na62/open-rich-file.js';
import { conditionBin } from '../../pipelines/rich/histograms.js';

export interface RichFileSummary {
  events: number;
  /** As in the file, with those that are ignored. */
  hits: number;
  maxHits: number;
  ringHits: number;
  unmappedHits: number;
  repeatedHits: number;
  /** Events with 0, 1, 2 ... rings. */
  ringCounts: number[];
  /** Of events with one ring. */
  medianRadiusMm: number | null;
  conditions: Record<SelectionFlag, number>;
  /** Events whose ring count equals the stored one, is within one of it, or agrees if 3 and more count as one class. */
  storedRings: { equal: number; withinOne: number; equalUpToThree: number } | null;
}

function median(values: number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  return sorted.length === 0 ? null : (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Sums up a file's events as they are read and reconstructed. */
export class FileTally {
  private readonly totals = { events: 0, hits: 0, maxHits: 0, ringHits: 0 };
  private readonly radiiMm: number[] = [];
  private readonly stored = { equal: 0, withinOne: 0, equalUpToThree: 0 };
  private isLabelled = false;

  get events(): number {
    return this.totals.events;
  }

  add(event: FileEvent, { rings }: RichEventResult): void {
    const { totals, stored } = this;
    const hits = 'channels' in event ? event.channels.length : event.positionsMm.length / 2;
    totals.events++;
    totals.hits += hits;
    totals.maxHits = Math.max(totals.maxHits, hits);
    for (const ring of rings) totals.ringHits += ring.hits;
    const [found, label] = [rings.length, event.storedRings ?? 0];
    if (found === 1) this.radiiMm.push(rings[0].radiusMm);
    this.isLabelled ||= label > 0;
    stored.equal += Number(found === label);
    stored.withinOne += Number(Math.abs(found - label) <= 1);
    stored.equalUpToThree += Number(Math.min(found, 3) === Math.min(label, 3));
  }

  summary(histograms: HistogramSet): RichFileSummary {
    return {
      ...this.totals,
      ...countsOf(histograms),
      medianRadiusMm: median(this.radiiMm),
      storedRings: this.isLabelled ? this.stored : null,
    };
  }
}

function countsOf(
  histograms: HistogramSet,
): Pick<RichFileSummary, 'unmappedHits' | 'repeatedHits' | 'ringCounts' | 'conditions'> {
  const [unmappedHits, repeatedHits] = histograms.get('ignored-hits').bins;
  const { bins } = histograms.get('conditions');
  const conditions = Object.fromEntries(SELECTION_FLAGS.map((name, bit) => [name, bins[conditionBin(bit)]])) as Record<
    SelectionFlag,
    number
  >;
  return { unmappedHits, repeatedHits, ringCounts: [...histograms.get('ring-counts').bins], conditions };
}
