import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';

const CAPACITY = 4096;

/** A histogram, and the fields of an entry that are its x and, for a map, its y. */
export type Filling = [histogram: number, x: number, y?: number];

/** Entries that each go into several histograms. Filling those one at a time, with many entries, is far quicker. */
export class WaitingEntries {
  readonly values: Float64Array;
  private end = 0;

  constructor(
    private readonly fields: number,
    private readonly fillings: Filling[],
  ) {
    this.values = new Float64Array(CAPACITY * fields);
  }

  /** Where in `values` the caller is to write the next entry. */
  add(histograms: HistogramFiller): number {
    if (this.end === this.values.length) this.flush(histograms);
    this.end += this.fields;
    return this.end - this.fields;
  }

  flush(histograms: HistogramFiller): void {
    const { fields } = this;
    const entries = this.values.subarray(0, this.end);
    for (const [histogram, x, y] of this.fillings) {
      if (y === undefined) histograms.fillEach(histogram, entries, fields, x);
      else histograms.fillMapEach(histogram, entries, fields, x, y);
    }
    this.end = 0;
  }
}
