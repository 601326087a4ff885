import * as geometry from '../../../../common/geometry/geometry.js';
import * as dutLayout from '../dut/layout.js';
import type { ModelLayer } from '../model.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { ETA_KNOTS } = geometry;
const { SHAPE } = dutLayout;

/** Gathers the `SHAPE` of a DUT's cluster from its pixels. Mirrors `store_shape` in `shaders/telescope/cluster.wgsl`. */
export class ShapeGatherer {
  private pixels = 0;
  private charge = 0.5;
  private seedCharge = 0.5;
  private firstColumn = 0;
  private lastColumn = 0;
  private firstRow = 0;
  private lastRow = 0;

  /** The first pixel has the lowest column. */
  begin(column: number, row: number): void {
    this.pixels = this.charge = this.seedCharge = 0;
    this.firstColumn = this.lastColumn = column;
    this.firstRow = this.lastRow = row;
  }

  add(column: number, row: number, charge: number): void {
    this.pixels++;
    this.charge += charge;
    this.seedCharge = Math.max(this.seedCharge, charge);
    this.lastColumn = Math.max(this.lastColumn, column);
    this.firstRow = Math.min(this.firstRow, row);
    this.lastRow = Math.max(this.lastRow, row);
  }

  store(shapes: Float32Array, at: number): void {
    shapes[at + SHAPE.charge] = this.charge;
    shapes[at + SHAPE.seedCharge] = this.seedCharge;
    shapes[at + SHAPE.pixels] = this.pixels;
    shapes[at + SHAPE.columns] = this.lastColumn - this.firstColumn + 1;
    shapes[at + SHAPE.rows] = this.lastRow - this.firstRow + 1;
  }

  /** What the η correction adds to a centre of gravity, both in pixels along this axis. */
  etaShift({ eta }: ModelLayer, axis: number, centre: number): number {
    const first = axis === 0 ? this.firstColumn : this.firstRow;
    const curve = eta[axis];
    if (curve.length === 0 || (axis === 0 ? this.lastColumn : this.lastRow) !== first + 1) return 0;
    const step = (centre - first) * (ETA_KNOTS - 1);
    const knot = Math.max(0, Math.min(ETA_KNOTS - 2, Math.floor(step)));
    return first + curve[knot] + (step - knot) * (curve[knot + 1] - curve[knot]) - centre;
  }
}
