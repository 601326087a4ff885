import type { RichSettings } from '../../../../common/rich/rich.js';
import type { Hits } from './hits.js';

export class Circle {
  x = 0.5;
  y = 0.5;
  radius = 0.5;

  set(x: number, y: number, radius: number): void {
    this.x = x;
    this.y = y;
    this.radius = radius;
  }

  isInRange({ minRadiusMm, maxRadiusMm }: RichSettings): boolean {
    return this.radius >= minRadiusMm && this.radius <= maxRadiusMm;
  }

  /** Positive outside. */
  residual(x: number, y: number): number {
    return Math.sqrt((x - this.x) ** 2 + (y - this.y) ** 2) - this.radius;
  }

  /** Crawford's fit, the algebraic least-squares circle, to the hits marked with 1. Hits on a line give radius 0. */
  fit({ count, xMm, yMm }: Hits, isChosen: Uint8Array): void {
    let [n, meanX, meanY] = [0, 0, 0];
    for (let hit = 0; hit < count; hit++) {
      n += isChosen[hit];
      meanX += isChosen[hit] * xMm[hit];
      meanY += isChosen[hit] * yMm[hit];
    }
    meanX /= n;
    meanY /= n;
    let [uu, uv, vv, uq, vq] = [0, 0, 0, 0, 0];
    for (let hit = 0; hit < count; hit++) {
      if (isChosen[hit] === 0) continue;
      const u = xMm[hit] - meanX;
      const v = yMm[hit] - meanY;
      uu += u * u;
      uv += u * v;
      vv += v * v;
      uq += u * (u * u + v * v);
      vq += v * (u * u + v * v);
    }
    const determinant = uu * vv - uv * uv;
    if (!(determinant > 1e-5 * (uu + vv) ** 2)) return this.set(0, 0, 0);
    const u = (uq * vv - vq * uv) / (2 * determinant);
    const v = (vq * uu - uq * uv) / (2 * determinant);
    this.set(meanX + u, meanY + v, Math.sqrt(u * u + v * v + (uu + vv) / n));
  }
}
