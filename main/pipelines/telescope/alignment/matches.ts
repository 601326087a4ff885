import type { Pair } from '../../../../common/geometry/geometry.js';
import { robustPeak } from '../../../../common/statistics/median.js';
import type { Candidate } from '../cpu/candidate.js';

const MEDIAN_ENTRIES = 500;
const FIRST_CAPACITY = 1024;

export type Crossing = Pick<Candidate, 'xMm' | 'yMm' | 'slopeX' | 'slopeY'>;

type Columns = [Float64Array, Float64Array];

/** Tracks that were fitted without a plane, each with the cluster that it met there. Columns are x and y. */
export class Matches {
  length = 0;
  private columns: Float64Array[] = Array.from({ length: 6 }, () => new Float64Array(FIRST_CAPACITY));

  /** In local coordinates. */
  get crossingsMm(): Columns {
    return this.filled(0);
  }

  /** The cluster less the crossing. */
  get residualsMm(): Columns {
    return this.filled(2);
  }

  /** Global, of the line through the track's outer clusters. */
  get slopes(): Columns {
    return this.filled(4);
  }

  add({ xMm, yMm, slopeX, slopeY }: Crossing, clusterXMm: number, clusterYMm: number): void {
    if (this.length === this.columns[0].length) this.grow();
    const { columns } = this;
    const at = this.length++;
    columns[0][at] = xMm;
    columns[1][at] = yMm;
    columns[2][at] = clusterXMm - xMm;
    columns[3][at] = clusterYMm - yMm;
    columns[4][at] = slopeX;
    columns[5][at] = slopeY;
  }

  /** By how many standard deviations the middle quarter of this match window holds more than chance would put there. */
  peakSignificance([windowXMm, windowYMm]: Pair): number {
    const [xsMm, ysMm] = this.residualsMm;
    let inside = 0;
    for (let at = 0; at < xsMm.length; at++) {
      if (2 * Math.abs(xsMm[at]) < windowXMm && 2 * Math.abs(ysMm[at]) < windowYMm) inside++;
    }
    return (4 * inside - this.length) / Math.sqrt(3 * this.length);
  }

  /** Of the residuals, from medians, which tails and chance matches hardly move. */
  core(): { centreMm: Pair; widthMm: Pair } {
    const stride = Math.ceil(this.length / MEDIAN_ENTRIES);
    const [x, y] = this.residualsMm.map((all) =>
      robustPeak(Array.from({ length: Math.floor(this.length / stride) }, (_, at) => all[at * stride])),
    );
    return { centreMm: [x.centre, y.centre], widthMm: [x.width, y.width] };
  }

  private filled(first: number): Columns {
    return [this.columns[first].subarray(0, this.length), this.columns[first + 1].subarray(0, this.length)];
  }

  private grow(): void {
    this.columns = this.columns.map((column) => {
      const larger = new Float64Array(4 * column.length);
      larger.set(column);
      return larger;
    });
  }
}
