import { MASS_GEV, type RichSettings } from '../../../../common/rich/rich.js';
import { SPREAD } from '../layout.js';
import { FIT_STEPS, MAX_CHI2 } from '../tuning.js';
import type { Circle } from './circle.js';

/** Rows and columns of the constraints: momentum along z, x and y, and the kaon's mass. */
const ROWS = 4;

/**
 * Fits three rings to a kaon's decay: least squares under four constraints, linearised a fixed number of times. The
 * magnet kicks each track by its charge. Angles are small, so that M² = Σp · Σ(m² + pt²)/p.
 */
export class KinematicFit {
  /** Per ring: x, y and radius as measured; their 3 × 3 covariance; x, y and momentum as fitted. */
  private readonly measured = new Float64Array(9);
  private readonly covariance = new Float64Array(27);
  private readonly fitted = new Float64Array(9);
  /** Per ring: the radius at the fitted momentum, and its slope; the constraints' gradients, and V times those. */
  private readonly radii = new Float64Array(6);
  private readonly gradients = new Float64Array(3 * ROWS);
  private readonly levers = new Float64Array(9 * ROWS);
  private readonly system = new Float64Array(ROWS * ROWS);
  private readonly misfit = new Float64Array(ROWS);

  constructor(private readonly settings: RichSettings) {}

  /** `spread` is a `SPREAD`. */
  setRing(ring: number, circle: Circle, spread: Float64Array): void {
    const { measured, covariance } = this;
    measured[3 * ring] = circle.x;
    measured[3 * ring + 1] = circle.y;
    measured[3 * ring + 2] = circle.radius;
    // A little information on each parameter keeps a short arc's matrix invertible.
    const n = spread[SPREAD.n] + 0.01;
    const cc = spread[SPREAD.cc] + 0.01;
    const ss = n - spread[SPREAD.cc];
    const c = spread[SPREAD.c];
    const s = spread[SPREAD.s];
    const cs = spread[SPREAD.cs];
    const scale =
      this.settings.hitSigmaMm ** 2 / (cc * (ss * n - s * s) + cs * (c * s - cs * n) + c * (cs * s - c * ss));
    const at = 9 * ring;
    covariance[at] = scale * (ss * n - s * s);
    covariance[at + 1] = covariance[at + 3] = scale * (c * s - cs * n);
    covariance[at + 2] = covariance[at + 6] = scale * (cs * s - c * ss);
    covariance[at + 4] = scale * (cc * n - c * c);
    covariance[at + 5] = covariance[at + 7] = scale * (cs * c - cc * s);
    covariance[at + 8] = scale * (cc * ss - cs * cs);
  }

  /** Ring `negative` is a π⁻, and the other two are positive with this mass. */
  chi2(negative: number, positiveMassGeV: number): number {
    const { measured, fitted, radii, levers, misfit } = this;
    const { beamMomentumGeV, fullRadiusMm, focalLengthMm } = this.settings;
    for (let ring = 0; ring < 3; ring++) {
      const reach = focalLengthMm * (ring === negative ? MASS_GEV.pion : positiveMassGeV);
      // Near β = 1 a radius says little; no track then starts with more than half of the beam's momentum.
      const deficit = Math.max(fullRadiusMm ** 2 - measured[3 * ring + 2] ** 2, ((2 * reach) / beamMomentumGeV) ** 2);
      fitted[3 * ring] = measured[3 * ring];
      fitted[3 * ring + 1] = measured[3 * ring + 1];
      fitted[3 * ring + 2] = reach / Math.sqrt(deficit);
    }
    for (let step = 1; ; step++) {
      this.linearise(negative, positiveMassGeV);
      const chi2 = this.solve();
      if (step === FIT_STEPS) return chi2 >= 0 && chi2 < MAX_CHI2 ? chi2 : MAX_CHI2;
      for (let at = 0; at < 9; at++) {
        let value = measured[at];
        for (let row = 0; row < ROWS; row++) value -= levers[ROWS * at + row] * misfit[row];
        if (at % 3 === 2) {
          const ring = (at - 2) / 3;
          const momentum = fitted[at];
          value = momentum + (value - radii[2 * ring]) / radii[2 * ring + 1];
          value = Math.min(Math.max(value, 0.7 * momentum), 1.5 * momentum);
        }
        fitted[at] = value;
      }
    }
  }

  private linearise(negative: number, positiveMassGeV: number): void {
    const { measured, covariance, fitted, radii, gradients, levers, system, misfit } = this;
    const { beamMomentumGeV, beamSpreadGeV, transverseSpreadMeV, fullRadiusMm, focalLengthMm, kickGeV } = this.settings;
    const total = fitted[2] + fitted[5] + fitted[8];
    const transverse = (transverseSpreadMeV / 1000) ** 2;
    system.fill(0);
    system[0] = beamSpreadGeV ** 2;
    system[5] = system[10] = transverse;
    system[15] = transverse * MASS_GEV.kaon ** 2;
    misfit[0] = total - beamMomentumGeV;
    misfit[1] = misfit[2] = 0;
    misfit[3] = -(MASS_GEV.kaon ** 2 * beamMomentumGeV) / total;
    for (let ring = 0; ring < 3; ring++) {
      const mass = ring === negative ? MASS_GEV.pion : positiveMassGeV;
      const slopeX = fitted[3 * ring] / focalLengthMm;
      const slopeY = fitted[3 * ring + 1] / focalLengthMm;
      const p = fitted[3 * ring + 2];
      const px = p * slopeX - (ring === negative ? -kickGeV : kickGeV);
      const py = p * slopeY;
      const deficit = ((focalLengthMm * mass) / p) ** 2;
      const radius = Math.sqrt(Math.max(fullRadiusMm ** 2 - deficit, 0.01 * fullRadiusMm ** 2));
      const perRadius = (p * radius) / deficit;
      radii[2 * ring] = radius;
      radii[2 * ring + 1] = 1 / perRadius;
      const term = (mass * mass + px * px + py * py) / p;
      misfit[1] += px;
      misfit[2] += py;
      misfit[3] += beamMomentumGeV * term;

      gradients[1] = gradients[ROWS + 2] = p / focalLengthMm;
      gradients[3] = (2 * beamMomentumGeV * px) / focalLengthMm;
      gradients[ROWS + 3] = (2 * beamMomentumGeV * py) / focalLengthMm;
      gradients[2 * ROWS] = perRadius;
      gradients[2 * ROWS + 1] = perRadius * slopeX;
      gradients[2 * ROWS + 2] = perRadius * slopeY;
      gradients[2 * ROWS + 3] =
        perRadius * beamMomentumGeV * ((2 * (px * slopeX + py * slopeY) - term) / p + (MASS_GEV.kaon / total) ** 2);
      for (let i = 0; i < 3; i++) {
        const at = 3 * ring + i;
        const offset = measured[at] - (i === 2 ? radius : fitted[at]);
        for (let row = 0; row < ROWS; row++) {
          misfit[row] += gradients[ROWS * i + row] * offset;
          const lever =
            covariance[3 * at] * gradients[row] +
            covariance[3 * at + 1] * gradients[ROWS + row] +
            covariance[3 * at + 2] * gradients[2 * ROWS + row];
          levers[ROWS * at + row] = lever;
          for (let column = 0; column < ROWS; column++)
            system[ROWS * row + column] += lever * gradients[ROWS * i + column];
        }
      }
    }
  }

  /** Turns `misfit` into the Lagrange multipliers, and returns χ². The system is positive definite: no pivoting. */
  private solve(): number {
    const { system, misfit } = this;
    let chi2 = 0;
    for (let pivot = 0; pivot < ROWS; pivot++) {
      const diagonal = system[ROWS * pivot + pivot];
      chi2 += misfit[pivot] ** 2 / diagonal;
      for (let row = pivot + 1; row < ROWS; row++) {
        const factor = system[ROWS * row + pivot] / diagonal;
        for (let column = pivot; column < ROWS; column++)
          system[ROWS * row + column] -= factor * system[ROWS * pivot + column];
        misfit[row] -= factor * misfit[pivot];
      }
    }
    for (let row = ROWS - 1; row >= 0; row--) {
      for (let column = row + 1; column < ROWS; column++) misfit[row] -= system[ROWS * row + column] * misfit[column];
      misfit[row] /= system[ROWS * row + row];
    }
    return chi2;
  }
}
