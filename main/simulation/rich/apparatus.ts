/** NA62 as the generator sees it: z from the target, and radii about the beam, which the magnet bends too. */
export const APPARATUS = {
  decayFromMm: 105_000,
  decayToMm: 165_000,
  beamSigmaMm: 12,
  beamDivergenceRad: 70e-6,
  magnetMm: 197_000,
  /** Radiation lengths before the light is emitted; they scatter tracks and convert photons. */
  material: 0.03,
  radiatorFromMm: 219_500,
  mirrorMm: 236_500,
  mirrorRadiusMm: 1520,
  pipeRadiusMm: 90,
  /** Photoelectrons of a whole ring at β = 1. Some share a PMT, which leaves the 12.9 hits that NA62 sees. */
  photoelectrons: 14,
  /** Dispersion and optics. With the size of a PMT this makes the 4.9 mm by which real hits scatter. */
  photonSigmaMm: 1.3,
  chod: { zMm: 239_000, innerMm: 108, outerMm: 1210 },
  calorimeter: { zMm: 241_000, innerMm: 90, outerMm: 1280 },
  muv3: { zMm: 247_000, innerMm: 108, outerMm: 1320 },
};

export interface Annulus {
  zMm: number;
  innerMm: number;
  outerMm: number;
}

/** A straight line behind the magnet, in the frame in which the bent beam stays at x = 0. */
export class Flight {
  constructor(
    /** At the magnet. */
    private readonly xMm: number,
    private readonly yMm: number,
    readonly slopeX: number,
    readonly slopeY: number,
    private readonly beamSlopeX: number,
  ) {}

  xAt(zMm: number): number {
    return this.xMm + (this.slopeX - this.beamSlopeX) * (zMm - APPARATUS.magnetMm);
  }

  yAt(zMm: number): number {
    return this.yMm + this.slopeY * (zMm - APPARATUS.magnetMm);
  }

  crosses({ zMm, innerMm, outerMm }: Annulus): boolean {
    const squared = this.xAt(zMm) ** 2 + this.yAt(zMm) ** 2;
    return squared >= innerMm ** 2 && squared <= outerMm ** 2;
  }

  /** It stays in the gas, outside the beam pipe, from the window to the mirror. */
  traversesRadiator(): boolean {
    const { radiatorFromMm, mirrorMm, pipeRadiusMm, mirrorRadiusMm } = APPARATUS;
    for (let step = 0; step <= 8; step++) {
      const zMm = radiatorFromMm + ((mirrorMm - radiatorFromMm) * step) / 8;
      if (!this.crosses({ zMm, innerMm: pipeRadiusMm, outerMm: mirrorRadiusMm })) return false;
    }
    return true;
  }
}
