import { MAX_HITS, type RichSettings } from '../../../../common/rich/rich.js';
import { SPREAD } from '../layout.js';
import { MAX_CANDIDATES, TUNING } from '../tuning.js';
import type { Circle } from './circle.js';
import type { Hits } from './hits.js';
import type { Rings } from './rings.js';

/** Hits as a mixture of noise and rings. A hit belongs to each ring in proportion to that ring's density there. */
export class Mixture {
  readonly density = new Float64Array(MAX_HITS);
  /** Of the ring last summed: a `SPREAD`, and the residuals along x, y and the radius. */
  readonly spread = new Float64Array(SPREAD.size);
  private readonly pull = new Float64Array(3);
  private readonly shares = new Float64Array(MAX_CANDIDATES * MAX_HITS);

  constructor(private readonly settings: RichSettings) {}

  weigh({ count, xMm, yMm }: Hits, rings: Rings): void {
    const { density, shares } = this;
    const scale = 1 / (16 * this.settings.hitSigmaMm ** 2);
    for (let hit = 0; hit < count; hit++) density[hit] = TUNING.noiseDensity;
    for (let ring = 0; ring < rings.count; ring++) {
      const circle = rings.circles[ring];
      for (let hit = 0; hit < count; hit++) {
        const residual = circle.residual(xMm[hit], yMm[hit]);
        // The eighth power of this parabola is nearly a Gaussian, and ends at 4σ.
        let share = Math.max(0, 1 - scale * residual * residual);
        share *= share;
        share *= share;
        share *= share;
        shares[MAX_HITS * ring + hit] = share;
        density[hit] += share;
      }
    }
  }

  /** Sums the ring's shares of the hits, as last weighed. */
  sum({ count, xMm, yMm }: Hits, ring: number, { x, y, radius }: Circle): void {
    let [n, c, s, cc, cs, pullX, pullY, pullRadius] = [0, 0, 0, 0, 0, 0, 0, 0];
    for (let hit = 0; hit < count; hit++) {
      const share = this.shares[MAX_HITS * ring + hit];
      if (share === 0) continue;
      const weight = share / this.density[hit];
      const distance = Math.sqrt((xMm[hit] - x) ** 2 + (yMm[hit] - y) ** 2 + 1e-6);
      const cosine = (xMm[hit] - x) / distance;
      const sine = (yMm[hit] - y) / distance;
      n += weight;
      c += weight * cosine;
      s += weight * sine;
      cc += weight * cosine * cosine;
      cs += weight * cosine * sine;
      pullX += weight * cosine * (distance - radius);
      pullY += weight * sine * (distance - radius);
      pullRadius += weight * (distance - radius);
    }
    const { spread, pull } = this;
    spread[SPREAD.n] = n;
    spread[SPREAD.c] = c;
    spread[SPREAD.s] = s;
    spread[SPREAD.cc] = cc;
    spread[SPREAD.cs] = cs;
    pull[0] = pullX;
    pull[1] = pullY;
    pull[2] = pullRadius;
  }

  /** Shares the hits out, and moves every ring one Gauss-Newton step. */
  refit(hits: Hits, rings: Rings): void {
    this.weigh(hits, rings);
    for (let ring = 0; ring < rings.count; ring++) {
      this.sum(hits, ring, rings.circles[ring]);
      this.step(rings.circles[ring]);
    }
  }

  private step(circle: Circle): void {
    const { spread, pull } = this;
    const { fullRadiusMm, hitSigmaMm, arcPrior } = this.settings;
    // Solves for the centre at a fixed radius, and for how the centre follows the radius.
    const cc = spread[SPREAD.cc] + 0.02;
    const ss = spread[SPREAD.n] - spread[SPREAD.cc] + 0.02;
    const cs = spread[SPREAD.cs];
    const determinant = cc * ss - cs * cs;
    const followX = (ss * spread[SPREAD.c] - cs * spread[SPREAD.s]) / determinant;
    const followY = (cc * spread[SPREAD.s] - cs * spread[SPREAD.c]) / determinant;
    const information = spread[SPREAD.n] + 0.02 - followX * spread[SPREAD.c] - followY * spread[SPREAD.s];

    // A short arc trades centre against radius. Slow tracks lie far from the axis, which tells where to settle;
    // Student's tails let the hits win where they disagree.
    const distance = Math.min(Math.sqrt(circle.x ** 2 + circle.y ** 2) / fullRadiusMm, TUNING.arcMaxDistance);
    const gapMm = fullRadiusMm * (TUNING.arcRadius + TUNING.arcRadiusSlope * distance) - circle.radius;
    const spreadMm = fullRadiusMm * (TUNING.arcSpread + TUNING.arcSpreadSlope * distance);
    const shortness = Math.max(0, 1 - information / TUNING.arcInformation);
    const prior = (arcPrior * shortness * hitSigmaMm ** 2) / (spreadMm ** 2 + gapMm ** 2 / 4);

    const growth = (pull[2] - followX * pull[0] - followY * pull[1] + prior * gapMm) / (information + prior);
    circle.x += (ss * pull[0] - cs * pull[1]) / determinant - followX * growth;
    circle.y += (cc * pull[1] - cs * pull[0]) / determinant - followY * growth;
    circle.radius += growth;
  }
}
