import { MAX_VELO_HITS, type VeloSettings, type VeloVertex } from '../../../common/velo/velo.js';
import { record } from '../../dataplane/layout.js';
import { MAX_VERTICES } from './layout.js';

export const PEAK = { bins: 1024, halfWidthBins: 3, iterations: 5 };
export const PV = {
  minZMm: -256,
  binMm: 0.5,
  /** A track's entry in the histogram of z, spread over its error. */
  entry: 256,
  maxSigmaZMm: 2,
  /** Tracks further from the beam line than 3 σ and this do not seed. */
  beamRadiusMm: 0.25,
  minPeakTracks: 0.9,
  reachMm: 10,
  /** Tukey's weight reaches zero here. The first iterations allow for the seed's own error. */
  maxChi2: 16,
  seedVarianceMm2: 0.02,
  annealing: 0.15,
  /** Beside a vertex with `shadowRatio` times the tracks, a small one is that vertex's tail or a decay. */
  shadowMm: 8,
  shadowRatio: 5,
  mergeMm: 0.8,
};

/** A track as the vertex finder sees it. */
export const LINE = record('x', 'y', 'slopeX', 'slopeY', 'beamZ', 'weight');

/** Finds peaks in z along the beam line, and fits each with weights that shed the tracks of others. */
export class VertexFinder {
  readonly lines = new Float64Array(LINE.size * MAX_VELO_HITS);
  hasOverflowed = false;
  private readonly density = new Uint32Array(PEAK.bins);

  constructor(private readonly settings: VeloSettings) {}

  find(trackCount: number): VeloVertex[] {
    this.density.fill(0);
    for (let track = 0; track < trackCount; track++) this.enter(LINE.size * track);
    const seeds: number[] = [];
    for (let bin = PEAK.halfWidthBins; bin < PEAK.bins - PEAK.halfWidthBins; bin++) {
      if (this.isPeak(bin)) seeds.push(PV.minZMm + (bin + 0.5) * PV.binMm);
    }
    const fitted = seeds.map((zMm) => this.fit(zMm, trackCount));
    const vertices = fitted.filter(
      (vertex, index) =>
        vertex.tracks >= this.settings.minVertexTracks &&
        !fitted.some((other, otherIndex) => overshadows(other, vertex, otherIndex < index)),
    );
    this.hasOverflowed = vertices.length > MAX_VERTICES;
    return vertices.slice(0, MAX_VERTICES);
  }

  private enter(at: number): void {
    const { lines, density } = this;
    const [zMm, weight] = [lines[at + LINE.beamZ], lines[at + LINE.weight]];
    const [slopeX, slopeY] = [lines[at + LINE.slopeX], lines[at + LINE.slopeY]];
    const precision = weight * (slopeX * slopeX + slopeY * slopeY);
    const x = lines[at + LINE.x] + slopeX * zMm - this.settings.beamXMm;
    const y = lines[at + LINE.y] + slopeY * zMm - this.settings.beamYMm;
    if (!(precision * PV.maxSigmaZMm ** 2 > 1 && x * x + y * y < PV.beamRadiusMm ** 2 + 9 / weight)) return;
    const centre = (zMm - PV.minZMm) / PV.binMm - 0.5;
    const halfWidth = 1 + 2 / (Math.sqrt(precision) * PV.binMm);
    const last = Math.min(PEAK.bins - 1, centre + halfWidth);
    for (let bin = Math.max(0, Math.ceil(centre - halfWidth)); bin <= last; bin++) {
      density[bin] += Math.floor((PV.entry * Math.max(0, 1 - Math.abs(bin - centre) / halfWidth)) / halfWidth);
    }
  }

  private isPeak(bin: number): boolean {
    const { density } = this;
    if (density[bin] < PV.minPeakTracks * PV.entry) return false;
    for (let step = 1; step <= PEAK.halfWidthBins; step++) {
      if (density[bin - step] >= density[bin] || density[bin + step] > density[bin]) return false;
    }
    return true;
  }

  private fit(seedZMm: number, trackCount: number): VeloVertex {
    const { lines } = this;
    const vertex = { xMm: this.settings.beamXMm, yMm: this.settings.beamYMm, zMm: seedZMm, tracks: 0 };
    let slackMm2 = PV.seedVarianceMm2;
    for (let iteration = 0; iteration < PEAK.iterations; iteration++, slackMm2 *= PV.annealing) {
      let [total, sumSlopeX, sumSlopeY, sumSlope2, pullX, pullY, pullZ, tracks] = [0, 0, 0, 0, 0, 0, 0, 0];
      for (let at = 0; at < LINE.size * trackCount; at += LINE.size) {
        if (!(Math.abs(lines[at + LINE.beamZ] - seedZMm) < PV.reachMm)) continue;
        const slopeX = lines[at + LINE.slopeX];
        const slopeY = lines[at + LINE.slopeY];
        const missX = lines[at + LINE.x] + slopeX * vertex.zMm - vertex.xMm;
        const missY = lines[at + LINE.y] + slopeY * vertex.zMm - vertex.yMm;
        const precision = 1 / (1 / lines[at + LINE.weight] + slackMm2);
        const closeness = 1 - ((missX * missX + missY * missY) * precision) / PV.maxChi2;
        if (!(closeness > 0)) continue;
        const weight = precision * closeness * closeness;
        total += weight;
        sumSlopeX += weight * slopeX;
        sumSlopeY += weight * slopeY;
        sumSlope2 += weight * (slopeX * slopeX + slopeY * slopeY);
        pullX += weight * missX;
        pullY += weight * missY;
        pullZ += weight * (missX * slopeX + missY * slopeY);
        tracks++;
      }
      const stiffness = sumSlope2 - (sumSlopeX ** 2 + sumSlopeY ** 2) / total;
      vertex.tracks = tracks >= 2 && stiffness > 0.01 ? tracks : 0;
      if (vertex.tracks === 0) continue;
      const stepZ = ((sumSlopeX * pullX + sumSlopeY * pullY) / total - pullZ) / stiffness;
      vertex.xMm += (pullX + sumSlopeX * stepZ) / total;
      vertex.yMm += (pullY + sumSlopeY * stepZ) / total;
      vertex.zMm += stepZ;
    }
    return vertex;
  }
}

function overshadows(other: VeloVertex, vertex: VeloVertex, isEarlier: boolean): boolean {
  const distanceMm = Math.abs(other.zMm - vertex.zMm);
  if (distanceMm < PV.shadowMm && other.tracks >= PV.shadowRatio * vertex.tracks) return true;
  return distanceMm < PV.mergeMm && (other.tracks > vertex.tracks || (other.tracks === vertex.tracks && isEarlier));
}
