/** No momentum is measured, so the fit takes every track to have a typical pT: scattering grows with the slope. */
export const FIT = { hitVarianceMm2: 0.013 ** 2, kinkVariance: 1e-8, kinkVariancePerSlope2: 1.6e-5 };

/** A Kalman filter over space points, from a track's far end to the one nearest the collision. x and y share errors. */
export class TrackFit {
  x = 0;
  y = 0;
  z = 0;
  slopeX = 0;
  slopeY = 0;
  farZ = 0;
  private points = 0;
  private positionVariance = 0;
  private covariance = 0;
  private slopeVariance = 0;

  reset(): void {
    this.points = 0;
  }

  add(x: number, y: number, z: number): void {
    const dz = z - this.z;
    if (this.points === 0) this.farZ = z;
    if (this.points === 1) {
      this.slopeX = (x - this.x) / dz;
      this.slopeY = (y - this.y) / dz;
      this.positionVariance = FIT.hitVarianceMm2;
      this.covariance = FIT.hitVarianceMm2 / dz;
      this.slopeVariance = (2 * FIT.hitVarianceMm2) / (dz * dz);
    }
    if (this.points < 2) {
      this.x = x;
      this.y = y;
    } else this.update(x, y, dz);
    this.z = z;
    this.points++;
  }

  /** Where the line comes closest to a beam along z. */
  beamZ(beamXMm: number, beamYMm: number): number {
    const { slopeX, slopeY } = this;
    return this.z - ((this.x - beamXMm) * slopeX + (this.y - beamYMm) * slopeY) / (slopeX ** 2 + slopeY ** 2 + 1e-12);
  }

  /** Of x or y, `dz` beyond the last point and after scattering there. */
  varianceAfter(dz: number): number {
    return this.positionVariance + dz * (2 * this.covariance + dz * this.scatteredSlopeVariance());
  }

  private scatteredSlopeVariance(): number {
    return this.slopeVariance + FIT.kinkVariance + FIT.kinkVariancePerSlope2 * (this.slopeX ** 2 + this.slopeY ** 2);
  }

  private update(x: number, y: number, dz: number): void {
    const slopeVariance = this.scatteredSlopeVariance();
    const variance = this.varianceAfter(dz);
    const covariance = this.covariance + dz * slopeVariance;
    const gain = variance / (variance + FIT.hitVarianceMm2);
    const slopeGain = covariance / (variance + FIT.hitVarianceMm2);
    const missX = x - this.x - this.slopeX * dz;
    const missY = y - this.y - this.slopeY * dz;
    this.x = x - (1 - gain) * missX;
    this.y = y - (1 - gain) * missY;
    this.slopeX += slopeGain * missX;
    this.slopeY += slopeGain * missY;
    this.positionVariance = gain * FIT.hitVarianceMm2;
    this.covariance = slopeGain * FIT.hitVarianceMm2;
    this.slopeVariance = slopeVariance - slopeGain * covariance;
  }
}
