import { MASS_GEV, type RichSettings } from '../../../../common/rich/rich.js';
import { NO_VALUE } from '../layout.js';
import type { Circle } from './circle.js';

/** Masses as in Pantaleo's section 6.3, which ignores the magnet. Angles are small: M² = Σp · Σ(m² + pt²)/p - (Σpt)². */
export class Masses {
  /** Momentum, px, py and (m² + pt²)/p, summed. */
  private readonly sum = new Float64Array(4);

  constructor(private readonly settings: RichSettings) {}

  /** Of the three ways to see these as πμμ, the one nearest the kaon. */
  invariantMeV(circles: readonly Circle[]): number {
    let nearest = NO_VALUE;
    for (let pion = 0; pion < 3; pion++) {
      this.sum.fill(0);
      for (let ring = 0; ring < 3; ring++) this.add(circles[ring], ring === pion, 1);
      const mass = Math.sqrt(this.massSquared());
      if (Math.abs(mass - MASS_GEV.kaon) < Math.abs(nearest - MASS_GEV.kaon)) nearest = mass;
    }
    return nearest === NO_VALUE ? NO_VALUE : 1000 * nearest;
  }

  /** Over the assignments that leave momentum and a real mass for the third particle. */
  missingExcessMeV(circles: readonly Circle[]): number {
    const { beamMomentumGeV } = this.settings;
    let least = NO_VALUE;
    for (let pion = 0; pion < 3; pion++) {
      this.sum.fill(0);
      this.sum[0] = beamMomentumGeV;
      this.sum[3] = MASS_GEV.kaon ** 2 / beamMomentumGeV;
      for (let ring = 0; ring < 2; ring++) this.add(circles[ring], ring === pion, -1);
      const squared = this.massSquared();
      if (this.sum[0] <= 0 || squared <= 0) continue;
      least = Math.min(least, 1000 * (Math.sqrt(squared) - (pion === 2 ? MASS_GEV.pion : MASS_GEV.muon)));
    }
    return least;
  }

  /** A ring at or beyond β = 1 is given the beam's momentum. */
  private add({ x, y, radius }: Circle, isPion: boolean, sign: number): void {
    const { focalLengthMm, fullRadiusMm, beamMomentumGeV } = this.settings;
    const mass = isPion ? MASS_GEV.pion : MASS_GEV.muon;
    const reach = focalLengthMm * mass;
    const p = reach / Math.sqrt(Math.max(fullRadiusMm ** 2 - radius ** 2, (reach / beamMomentumGeV) ** 2));
    const [px, py] = [(p * x) / focalLengthMm, (p * y) / focalLengthMm];
    this.sum[0] += sign * p;
    this.sum[1] += sign * px;
    this.sum[2] += sign * py;
    this.sum[3] += (sign * (mass * mass + px * px + py * py)) / p;
  }

  private massSquared(): number {
    const { sum } = this;
    return sum[0] * sum[3] - sum[1] ** 2 - sum[2] ** 2;
  }
}
