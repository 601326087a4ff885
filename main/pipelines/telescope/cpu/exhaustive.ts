/** What the exhaustive search needs to know of its points. */
export interface PointSource {
  /** Writes global x, y, z and the time. False if the point is taken. */
  load(plane: number, index: number, point: Float64Array): boolean;
  weight(plane: number, axis: number): number;
}

// A running weighted straight-line fit, per projection.
const [WEIGHT, MEAN_Z, MEAN, SUM_ZZ, SUM_XZ, PROJECTION] = [0, 1, 2, 3, 4, 5];
const [CHI2, EARLIEST, LATEST, LINE] = [2 * PROJECTION, 2 * PROJECTION + 1, 2 * PROJECTION + 2, 2 * PROJECTION + 3];

/**
 * Grzesik's finder: the straight-line χ² of every combination of one point a plane, keeping the best.
 * Mirrors `shaders/telescope/exhaustive.wgsl`.
 */
export class ExhaustiveSearch {
  /** Candidates per plane: `count` indices from `first`. Planes without any are passed over. */
  readonly first: Int32Array;
  readonly count: Int32Array;
  /** The best combination's index on each plane searched. */
  readonly best: Int32Array;
  private bestChi2 = Infinity;
  private readonly current: Int32Array;
  /** The fit after each number of points. */
  private readonly lines: Float64Array;
  private readonly point = new Float64Array(4);

  constructor(
    private readonly planeCount: number,
    private readonly points: PointSource,
    private readonly maxSpread: number,
    private readonly maxSlope: number,
  ) {
    [this.first, this.count, this.best, this.current] = [0, 1, 2, 3].map(() => new Int32Array(planeCount));
    this.lines = new Float64Array(LINE * (planeCount + 1));
    this.lines[EARLIEST] = Infinity;
    this.lines[LATEST] = -Infinity;
  }

  /** The best χ², or Infinity if no combination is in time and within the slope. */
  run(): number {
    this.bestChi2 = Infinity;
    this.descend(0, 0);
    return this.bestChi2;
  }

  private descend(plane: number, pointCount: number): void {
    const { lines } = this;
    if (plane === this.planeCount) return this.consider(LINE * pointCount);
    if (this.count[plane] === 0) return this.descend(plane + 1, pointCount);
    for (let index = this.first[plane]; index < this.first[plane] + this.count[plane]; index++) {
      if (!this.points.load(plane, index, this.point)) continue;
      const to = LINE * (pointCount + 1);
      this.addPoint(plane, pointCount);
      if (lines[to + LATEST] - lines[to + EARLIEST] > this.maxSpread) continue;
      this.current[plane] = index;
      this.descend(plane + 1, pointCount + 1);
    }
  }

  private addPoint(plane: number, pointCount: number): void {
    const { lines, point } = this;
    const line = LINE * pointCount;
    let chi2 = lines[line + CHI2];
    for (let axis = 0; axis < 2; axis++) {
      const from = line + axis * PROJECTION;
      const weight = this.points.weight(plane, axis);
      const sum = lines[from + WEIGHT];
      const dz = point[2] - lines[from + MEAN_Z];
      const dx = point[axis] - lines[from + MEAN];
      if (pointCount >= 2) {
        const miss = dx - (lines[from + SUM_XZ] / lines[from + SUM_ZZ]) * dz;
        chi2 += (miss * miss) / (1 / weight + 1 / sum + (dz * dz) / lines[from + SUM_ZZ]);
      }
      const share = weight / (sum + weight);
      lines[from + LINE + WEIGHT] = sum + weight;
      lines[from + LINE + MEAN_Z] = lines[from + MEAN_Z] + share * dz;
      lines[from + LINE + MEAN] = lines[from + MEAN] + share * dx;
      lines[from + LINE + SUM_ZZ] = lines[from + SUM_ZZ] + share * sum * dz * dz;
      lines[from + LINE + SUM_XZ] = lines[from + SUM_XZ] + share * sum * dz * dx;
    }
    lines[line + LINE + CHI2] = chi2;
    lines[line + LINE + EARLIEST] = Math.min(lines[line + EARLIEST], point[3]);
    lines[line + LINE + LATEST] = Math.max(lines[line + LATEST], point[3]);
  }

  private consider(line: number): void {
    const { lines } = this;
    if (lines[line + CHI2] >= this.bestChi2) return;
    const slopeX = lines[line + SUM_XZ] / lines[line + SUM_ZZ];
    const slopeY = lines[line + PROJECTION + SUM_XZ] / lines[line + PROJECTION + SUM_ZZ];
    if (slopeX * slopeX + slopeY * slopeY > this.maxSlope * this.maxSlope) return;
    this.bestChi2 = lines[line + CHI2];
    this.best.set(this.current);
  }
}
