import { SENSOR_Z_MM, STATIONS, StripFan, STRIPS, ZONES } from '../../../formats/velo/strip-geometry.js';
import type { TrackFit } from '../track-fit.js';
import { type Candidate, type Clusters, NO_HIT } from './clusters.js';
import { LIMIT, type Pass, SPACE } from './cuts.js';

const ZONE_RAD = Math.PI / ZONES;

/**
 * Adds φ clusters to a track in r and z. With the track's radius, each is a point in space. Azimuths are those of the
 * track's own half, and the stations are counted from its outer end.
 */
export class SpaceSearch {
  private readonly fan = new StripFan();
  private readonly hits = new Uint16Array(STATIONS);
  /** By station: the track's radius at its own R sensor, and the slope there. */
  private readonly radiusMm = new Float64Array(STATIONS);
  private readonly slope = new Float64Array(STATIONS);
  private track!: Candidate;
  private outermost = 0;
  private stations = 0;

  constructor(private readonly clusters: Clusters) {}

  /** Gives the track its best φ clusters and new score; false if that is too low. */
  complete(track: Candidate, pass: Pass): boolean {
    const { clusters } = this;
    this.open(track);
    const middleRad = ZONE_RAD * (track.zone + 0.5) - Math.PI / 2;
    let best = -Infinity;
    const seedStations = Math.min(LIMIT.seedStations, this.stations - 1);
    for (let second = 1; second < seedStations; second++) {
      for (let first = Math.max(0, second - 2); first < second; first++) {
        const [start, end] = this.window(first, middleRad, ZONE_RAD / 2 + SPACE.zoneMarginRad);
        for (let hit = start; hit < end; hit++) {
          if (clusters.isTagged[hit]) continue;
          const [nextStart, nextEnd] = this.window(second, this.azimuthOf(hit, this.moduleAt(first)), pass.windowRad);
          for (let next = nextStart; next < nextEnd; next++) {
            const score = this.follow(first, hit, second, next);
            if (score <= best) continue;
            best = score;
            track.azimuthal.set(this.hits);
          }
        }
      }
    }
    track.score = SPACE.rzWeight * track.score + best;
    return track.score > pass.minScore;
  }

  fit(track: Candidate, fit: TrackFit): void {
    this.open(track);
    fit.reset();
    for (let step = 0; step < this.stations; step++) {
      const own = this.moduleAt(step);
      const hit = track.azimuthal[own >> 1];
      if (hit === NO_HIT) continue;
      const { starts } = this.clusters;
      const module = hit >= starts[2 * own + 1] && hit < starts[2 * own + 2] ? own : own ^ 1;
      const [radiusMm, azimuthRad] = [this.radiusAt(module), this.azimuthOf(hit, module) + Math.PI * track.half];
      fit.add(radiusMm * Math.cos(azimuthRad), radiusMm * Math.sin(azimuthRad), SENSOR_Z_MM[2 * module + 1]);
    }
  }

  private open(track: Candidate): void {
    const { radial, half, direction } = (this.track = track);
    const { radiusMm } = this.clusters;
    const [lowest, highest] = [
      radial.findIndex((hit) => hit !== NO_HIT),
      radial.findLastIndex((hit) => hit !== NO_HIT),
    ];
    this.outermost = direction > 0 ? highest : lowest;
    this.stations = highest - lowest + 1;
    for (let from = lowest, to = lowest + 1; to <= highest; to++) {
      if (radial[to] === NO_HIT) continue;
      const fromZMm = SENSOR_Z_MM[4 * from + 2 * half];
      const slope = (radiusMm[radial[to]] - radiusMm[radial[from]]) / (SENSOR_Z_MM[4 * to + 2 * half] - fromZMm);
      for (let station = from; station <= to; station++) {
        this.radiusMm[station] = radiusMm[radial[from]] + slope * (SENSOR_Z_MM[4 * station + 2 * half] - fromZMm);
        this.slope[station] = slope;
      }
      from = to;
    }
  }

  private moduleAt(step: number): number {
    return 2 * (this.outermost - this.track.direction * step) + this.track.half;
  }

  /** At a module's φ sensor. */
  private radiusAt(module: number): number {
    const station = module >> 1;
    const dz = SENSOR_Z_MM[2 * module + 1] - SENSOR_Z_MM[4 * station + 2 * this.track.half];
    return Math.max(this.radiusMm[station] + this.slope[station] * dz, STRIPS.innerRadiusMm);
  }

  private azimuthOf(hit: number, module: number): number {
    const fan = this.fan.aim(module, this.radiusAt(module));
    const azimuthRad = fan.zeroRad + fan.pitchRad * this.clusters.stripOf(hit);
    return (module & 1) === this.track.half ? azimuthRad : turned(azimuthRad);
  }

  /** The first and the end of the clusters around an azimuth, in the track's own half. */
  private window(step: number, middleRad: number, halfWidthRad: number): [number, number] {
    const module = this.moduleAt(step);
    const fan = this.fan.aim(module, this.radiusAt(module));
    const [middle, halfWidth] = [fan.stripAt(middleRad), halfWidthRad / Math.abs(fan.pitchRad)];
    const start = this.clusters.firstFrom(2 * module + 1, Math.max(fan.first, middle - halfWidth));
    const end = this.clusters.firstFrom(2 * module + 1, Math.min(fan.end, middle + halfWidth));
    return [start, Math.min(end, start + LIMIT.partners)];
  }

  /** Follows two clusters inwards through the track's other stations. */
  private follow(first: number, firstHit: number, second: number, secondHit: number): number {
    const { clusters, hits, fan } = this;
    const [firstModule, secondModule] = [this.moduleAt(first), this.moduleAt(second)];
    hits.fill(NO_HIT);
    hits[firstModule >> 1] = firstHit;
    hits[secondModule >> 1] = secondHit;
    // Turned so that the first point lies on the x axis, where every angle is small.
    const baseRad = this.azimuthOf(firstHit, firstModule);
    let [x0, y0, z0] = [this.radiusAt(firstModule), 0, SENSOR_Z_MM[2 * firstModule + 1]];
    const turnRad = this.azimuthOf(secondHit, secondModule) - baseRad;
    let [x1, y1] = [this.radiusAt(secondModule) * Math.cos(turnRad), this.radiusAt(secondModule) * Math.sin(turnRad)];
    let z1 = SENSOR_Z_MM[2 * secondModule + 1];
    let [count, misses] = [2, 0];
    let score =
      2 * SPACE.hitBonus - SPACE.missPenalty * (second - 1) - SPACE.usedPenalty * clusters.isTagged[secondHit];
    for (let step = second + 1; step < this.stations; step++) {
      const [slopeX, slopeY] = [(x1 - x0) / (z1 - z0), (y1 - y0) / (z1 - z0)];
      let [module, aim, hit] = [this.moduleAt(step), 0, NO_HIT];
      // The φ sensors' edges are dog-legs, so near them a track may cross the other half's instead.
      for (let attempt = 0; attempt < 2 && misses < 2; attempt++, module ^= 1) {
        const dz = SENSOR_Z_MM[2 * module + 1] - z1;
        const aimRad = baseRad + Math.atan((y1 + slopeY * dz) / Math.max(x1 + slopeX * dz, 1));
        aim = fan.aim(module, this.radiusAt(module)).stripAt(attempt === 0 ? aimRad : turned(aimRad));
        if (!fan.covers(aim)) continue;
        hit = this.nearestStrip(2 * module + 1, aim);
        break;
      }
      let chi2 = SPACE.maxChi2;
      if (hit !== NO_HIT) {
        const dz = SENSOR_Z_MM[2 * module + 1] - z1;
        const lever = dz / (z1 - z0);
        const kink = SPACE.kinkVariance + SPACE.kinkVariancePerSlope2 * (slopeX * slopeX + slopeY * slopeY);
        const variance = 2 * SPACE.hitVarianceMm2 * (1 + lever + lever * lever) + kink * dz * dz;
        chi2 = ((clusters.stripOf(hit) - aim) * fan.pitchRad * this.radiusAt(module)) ** 2 / variance;
      }
      if (chi2 >= SPACE.maxChi2) {
        score -= SPACE.missPenalty;
        misses++;
        continue;
      }
      score += SPACE.hitBonus - Math.min(chi2, SPACE.hitBonus) - SPACE.usedPenalty * clusters.isTagged[hit];
      hits[module >> 1] = hit;
      count++;
      misses = 0;
      const angleRad = this.azimuthOf(hit, module) - baseRad;
      [x0, y0, z0] = [x1, y1, z1];
      [x1, y1, z1] = [
        this.radiusAt(module) * Math.cos(angleRad),
        this.radiusAt(module) * Math.sin(angleRad),
        SENSOR_Z_MM[2 * module + 1],
      ];
    }
    if (count < LIMIT.minAzimuthalHits) return -Infinity;
    const outerMm = this.radiusAt(firstModule);
    const missMm2 = (outerMm * y1) ** 2 / ((outerMm - x1) ** 2 + y1 * y1 + 1e-6);
    return score - SPACE.missCost * Math.log(1 + missMm2 / SPACE.missMm2);
  }

  /** Within the region that the fan is aimed at. */
  private nearestStrip(sensor: number, aim: number): number {
    const { clusters, fan } = this;
    const above = clusters.firstFrom(sensor, aim);
    const up =
      above < clusters.starts[sensor + 1] && clusters.stripOf(above) < fan.end
        ? clusters.stripOf(above) - aim
        : Infinity;
    const down =
      above > clusters.starts[sensor] && clusters.stripOf(above - 1) >= fan.first
        ? aim - clusters.stripOf(above - 1)
        : Infinity;
    return up < down ? above : down < Infinity ? above - 1 : NO_HIT;
  }
}

/** An azimuth as the other half sees it. */
function turned(azimuthRad: number): number {
  return azimuthRad > 0 ? azimuthRad - Math.PI : azimuthRad + Math.PI;
}
