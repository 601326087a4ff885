import { pitchAt, SENSOR_Z_MM, STATIONS, STRIPS, ZONE_STRIPS, ZONES } from '../../../formats/velo/strip-geometry.js';
import { type Candidate, type Clusters, NO_HIT } from './clusters.js';
import { LIMIT, type Pass, RZ } from './cuts.js';

/** Finds the best track in r and z that has a given R cluster as the outer end of its seed. */
export class RzSearch {
  private readonly hits = new Uint16Array(STATIONS);
  private half = 0;
  private zone = 0;
  private chi2 = 0;

  constructor(private readonly clusters: Clusters) {}

  from(outer: number, module: number, direction: number, pass: Pass, key: number): Candidate | undefined {
    const { radiusMm, zoneStarts } = this.clusters;
    const station = module >> 1;
    const half = (this.half = module & 1);
    const zone = (this.zone = Math.floor(this.clusters.stripOf(outer) / ZONE_STRIPS));
    if (zone >= ZONES) return undefined;
    let radial: Uint16Array | undefined;
    let score = 0;
    for (let span = pass.minSpan; span <= pass.maxSpan; span++) {
      const innerStation = station - direction * span;
      if (innerStation < 0 || innerStation >= STATIONS) break;
      const zoneAt = (ZONES + 1) * (2 * innerStation + half) + zone;
      const baseMm = Math.abs(this.zOf(station) - this.zOf(innerStation));
      let partners = 0;
      for (let inner = zoneStarts[zoneAt]; inner < zoneStarts[zoneAt + 1] && partners < LIMIT.partners; inner++) {
        const slope = (radiusMm[outer] - radiusMm[inner]) / baseMm;
        if (slope <= 0) break;
        const vertexZMm = this.zOf(station) - (direction * radiusMm[outer]) / slope;
        if (slope > RZ.maxSlope || Math.abs(vertexZMm) > pass.maxVertexZMm) continue;
        partners++;
        const own = this.grow(outer, station, inner, innerStation, pass);
        if (own <= score) continue;
        score = own;
        radial = this.hits.slice();
      }
    }
    return radial && { key, half, zone, direction, radial, azimuthal: new Uint16Array(STATIONS).fill(NO_HIT), score };
  }

  private zOf(station: number): number {
    return SENSOR_Z_MM[4 * station + 2 * this.half];
  }

  /** Fills in the stations between a seed's ends, and extends it both ways. Returns its score, or 0. */
  private grow(outer: number, station: number, inner: number, innerStation: number, pass: Pass): number {
    const { hits } = this;
    const { isTagged } = this.clusters;
    const direction = Math.sign(station - innerStation);
    hits.fill(NO_HIT);
    hits[station] = outer;
    hits[innerStation] = inner;
    let [count, tagged, score] = [2, isTagged[inner], 2 * RZ.hitBonus];
    for (let between = innerStation + direction; between !== station; between += direction) {
      const hit = (hits[between] = this.probe(station, innerStation, between, RZ.seedChi2));
      score += hit === NO_HIT ? -RZ.missPenalty : RZ.hitBonus - this.chi2;
      if (hit === NO_HIT) continue;
      count++;
      tagged += isTagged[hit];
    }
    if (count < pass.minHits || tagged > pass.maxTagged) return 0;
    return score + this.extend(innerStation, -direction) + this.extend(station, direction);
  }

  /** Goes on from an end until the track leaves the sensors, or misses twice running. */
  private extend(end: number, step: number): number {
    const { hits } = this;
    let [last, before, score] = [end, end - step, 0];
    while (hits[before] === NO_HIT) before -= step;
    for (
      let station = end + step;
      station >= 0 && station < STATIONS && Math.abs(station - last) <= 2;
      station += step
    ) {
      hits[station] = this.probe(before, last, station, RZ.extensionChi2);
      if (this.chi2 < 0) break;
      if (hits[station] === NO_HIT) {
        score -= RZ.missPenalty;
        continue;
      }
      score += RZ.hitBonus - Math.min(this.chi2, RZ.hitBonus);
      before = last;
      last = station;
    }
    return score;
  }

  /** The station's cluster on the line through the hits of two others. Sets `chi2`, negative off the sensor. */
  private probe(first: number, second: number, station: number, maxChi2: number): number {
    const { radiusMm } = this.clusters;
    const baseMm = this.zOf(second) - this.zOf(first);
    const reachMm = this.zOf(station) - this.zOf(second);
    const slope = (radiusMm[this.hits[second]] - radiusMm[this.hits[first]]) / baseMm;
    const aimMm = radiusMm[this.hits[second]] + slope * reachMm;
    this.chi2 = -1;
    if (aimMm < STRIPS.innerRadiusMm || aimMm > STRIPS.outerRadiusMm) return NO_HIT;
    this.chi2 = 0;
    const hit = this.clusters.nearestRadius(2 * station + this.half, this.zone, aimMm);
    if (hit === NO_HIT) return NO_HIT;
    const lever = reachMm / baseMm;
    // Between the two, scattering shows only as a sagitta.
    const armMm = lever < 0 ? reachMm * (1 + lever) : reachMm;
    const variance =
      2 * RZ.hitVariance * pitchAt(aimMm) ** 2 * (1 + lever + lever * lever) +
      (RZ.kinkVariance + RZ.kinkVariancePerSlope2 * slope * slope) * armMm * armMm;
    this.chi2 = (radiusMm[hit] - aimMm) ** 2 / variance;
    return this.chi2 < maxChi2 ? hit : NO_HIT;
  }
}
