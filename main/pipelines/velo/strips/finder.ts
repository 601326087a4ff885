import { STATIONS, ZONES } from '../../../formats/velo/strip-geometry.js';
import type { TrackFinder } from '../cpu-kernel.js';
import type { FittedTracks } from '../fitted-tracks.js';
import { TrackFit } from '../track-fit.js';
import { type Candidate, Clusters, countHits, NO_HIT, sharedHits } from './clusters.js';
import { type Pass, PASSES, RZ, SPACE } from './cuts.js';
import { RzSearch } from './rz-tracks.js';
import { SpaceSearch } from './space-tracks.js';

/** Room for the tracks in r and z of all passes, per track of the results. */
export const CANDIDATES_PER_TRACK = 3;

/**
 * FastVelo. Seeds start at the outermost stations, so long tracks come first. Hits are tagged only between steps, never
 * within one, so the order of the work within a step does not matter.
 */
export class FastVeloFinder implements TrackFinder {
  private readonly clusters = new Clusters();
  private readonly rz = new RzSearch(this.clusters);
  private readonly space = new SpaceSearch(this.clusters);
  private readonly fit = new TrackFit();
  private tracks: Candidate[] = [];

  find(packet: Uint16Array, trackRoom: number, fitted: FittedTracks): boolean {
    this.clusters.load(packet);
    this.tracks = [];
    let candidateCount = 0;
    for (const [round, pass] of PASSES.entries()) {
      this.clusters.isTagged.fill(0, 0, this.clusters.starts.at(-1));
      for (const track of this.tracks) this.tag(track);
      const seeds = this.findRzTracks(round, pass);
      candidateCount += seeds.length;
      if (candidateCount > CANDIDATES_PER_TRACK * trackRoom) return false;
      const inSpace = this.withoutClones(seeds, RZ.cloneShare, 1).filter((track) => this.space.complete(track, pass));
      this.tracks.push(...this.withoutClones(inSpace, SPACE.radialCloneShare, SPACE.azimuthalCloneShare));
    }
    if (this.tracks.length > trackRoom) return false;
    this.tracks.forEach((track, source) => {
      this.space.fit(track, this.fit);
      fitted.add(track.key, countHits(track.radial) + countHits(track.azimuthal), source, this.fit);
    });
    return true;
  }

  listHits(source: number, list: Uint16Array, at: number): void {
    const { radial, azimuthal } = this.tracks[source];
    for (let station = 0; station < STATIONS; station++) {
      if (radial[station] !== NO_HIT) list[at++] = this.clusters.keys[radial[station]];
      if (azimuthal[station] !== NO_HIT) list[at++] = this.clusters.keys[azimuthal[station]];
    }
  }

  /** Each step takes one station for forward tracks, and its opposite for backward ones. */
  private findRzTracks(round: number, pass: Pass): Candidate[] {
    const { starts, isTagged } = this.clusters;
    const found: Candidate[] = [];
    for (let step = 0; step < STATIONS - pass.minSpan; step++) {
      const earlier = found.length;
      for (let side = 0; side < 4; side++) {
        const isBackward = side >> 1;
        const module = 2 * (isBackward ? step : STATIONS - 1 - step) + (side & 1);
        for (let hit = starts[2 * module]; hit < starts[2 * module + 1]; hit++) {
          const track = isTagged[hit]
            ? undefined
            : this.rz.from(hit, module, isBackward ? -1 : 1, pass, (round << 17) | (isBackward << 16) | hit);
          if (track) found.push(track);
        }
      }
      for (const track of found.slice(earlier)) if (track.score > RZ.tagScore) this.tag(track);
    }
    return found;
  }

  private tag({ radial, azimuthal }: Candidate): void {
    for (let station = 0; station < STATIONS; station++) {
      if (radial[station] !== NO_HIT) this.clusters.isTagged[radial[station]] = 1;
      if (azimuthal[station] !== NO_HIT) this.clusters.isTagged[azimuthal[station]] = 1;
    }
  }

  /** Drops those that share more than these parts of their hits with a better one, or with an earlier pass's track. */
  private withoutClones(candidates: Candidate[], radialShare: number, azimuthalShare: number): Candidate[] {
    const [rivals, earlier] = [byZone(candidates), byZone(this.tracks)];
    return candidates.filter((track) => {
      const [maxRadial, maxAzimuthal] = [
        radialShare * countHits(track.radial),
        azimuthalShare * countHits(track.azimuthal),
      ];
      const repeats = (other: Candidate): boolean =>
        sharedHits(track.radial, other.radial) > maxRadial ||
        sharedHits(track.azimuthal, other.azimuthal) > maxAzimuthal;
      const isBeatenBy = (other: Candidate): boolean =>
        (other.score > track.score || (other.score === track.score && other.key < track.key)) && repeats(other);
      return !earlier[zoneOf(track)].some(repeats) && !rivals[zoneOf(track)].some(isBeatenBy);
    });
  }
}

const zoneOf = ({ half, zone }: Candidate): number => ZONES * half + zone;

function byZone(tracks: Candidate[]): Candidate[][] {
  const zones = Array.from({ length: 2 * ZONES }, (): Candidate[] => []);
  for (const track of tracks) zones[zoneOf(track)].push(track);
  return zones;
}
