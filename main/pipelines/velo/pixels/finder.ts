import { MAX_VELO_HITS } from '../../../../common/velo/velo.js';
import { PACKET_WORD } from '../../../formats/velo/packet.js';
import type { TrackFinder } from '../cpu-kernel.js';
import type { FittedTracks } from '../fitted-tracks.js';
import { TrackFit } from '../track-fit.js';
import { LAYERS, PIXEL, SEARCH, type Sweep, SWEEPS } from './cuts.js';
import { FREE } from './layers.js';
import { HitSearch, NO_HIT } from './search.js';

const UNCLAIMED = 0xffff_ffff;

/**
 * Triplet seeding and forwarding, layer by layer against z. Tracks and seeds bid for hits, and the best bid wins, so no
 * hit is on two tracks and the order of the work does not matter. A track is a chain of hits, held by its head.
 */
export class PixelTrackFinder implements TrackFinder {
  private readonly hits = new HitSearch();
  private readonly previous = new Uint16Array(MAX_VELO_HITS);
  /** The hit is the upstream end of a track of this sweep. */
  private readonly isHead = new Uint8Array(MAX_VELO_HITS);
  private readonly chi2Sum = new Float64Array(MAX_VELO_HITS);
  private readonly costSum = new Float64Array(MAX_VELO_HITS);
  private readonly claims = new Uint32Array(MAX_VELO_HITS);
  private readonly bids: number[] = [];
  private readonly chain = new Uint16Array(LAYERS + 1);
  private readonly fit = new TrackFit();

  find(packet: Uint16Array, _trackRoom: number, tracks: FittedTracks): boolean {
    const { hits, isHead } = this;
    hits.links.fill(FREE, 0, packet[2 * PACKET_WORD.groupEnds + 2 * LAYERS - 1]);
    for (const sweep of SWEEPS) {
      hits.sortFreeHits(packet);
      const hitCount = hits.starts[LAYERS];
      hits.place.fill(0, 0, hitCount);
      for (let layer = LAYERS - 2; layer >= 0; layer--) {
        this.forward(layer);
        this.seed(layer, sweep);
      }
      for (let head = 0; head < hitCount; head++) if (isHead[head]) this.finish(head, sweep, tracks);
    }
    return true;
  }

  listHits(head: number, list: Uint16Array, at: number): void {
    for (let hit = head; hit !== NO_HIT; hit = this.hits.links[hit]) list[at++] = hit;
  }

  private forward(layer: number): void {
    const { hits, bids, claims } = this;
    const end = hits.starts[Math.min(LAYERS, layer + 2 + SEARCH.maxSkippedLayers)];
    claims.fill(UNCLAIMED, hits.starts[layer], hits.starts[layer + 1]);
    bids.length = 0;
    for (let head = hits.starts[layer + 1]; head < end; head++) {
      if (!this.isHead[head]) continue;
      const length = hits.place[head];
      // A track that has scattered much is a slow one, and will go on doing so.
      const allowed = PIXEL.forwardChi2 + (PIXEL.forwardChi2PerMean * this.chi2Sum[head]) / (length - 2);
      hits.continueLine(this.previous[head], head, layer, Math.min(allowed, PIXEL.maxForwardChi2));
      if (hits.inner === NO_HIT) continue;
      const key = bidKey(hits.cost - PIXEL.lengthBonus * Math.min(length, 6), head);
      claims[hits.inner] = Math.min(claims[hits.inner], key);
      bids.push(head, hits.inner, hits.chi2, hits.cost);
    }
    for (let at = 0; at < bids.length; at += 4) {
      const head = bids[at];
      if ((claims[bids[at + 1]] & 0xffff) !== head) continue;
      this.append(head, bids[at + 1], this.chi2Sum[head] + bids[at + 2], this.costSum[head] + bids[at + 3]);
    }
  }

  private seed(layer: number, sweep: Sweep): void {
    const { hits, bids, claims } = this;
    claims.fill(UNCLAIMED, hits.starts[layer], hits.starts[Math.min(LAYERS, layer + 1 + sweep.span)]);
    bids.length = 0;
    const lastMiddleLayer = Math.min(LAYERS - 1, layer + sweep.span - 1 + sweep.overlaps);
    for (let middleLayer = layer + 1 - sweep.overlaps; middleLayer <= lastMiddleLayer; middleLayer++) {
      for (let middle = hits.starts[middleLayer]; middle < hits.starts[middleLayer + 1]; middle++) {
        if (hits.place[middle] !== 0) continue;
        hits.seed(middle, middleLayer, layer, sweep);
        if (hits.inner === NO_HIT) continue;
        const key = bidKey(hits.cost, middle);
        for (const hit of [hits.outer, middle, hits.inner]) claims[hit] = Math.min(claims[hit], key);
        bids.push(hits.outer, middle, hits.inner, hits.chi2, hits.cost);
      }
    }
    for (let at = 0; at < bids.length; at += 5) {
      const [outer, middle, inner] = [bids[at], bids[at + 1], bids[at + 2]];
      if ((claims[middle] & 0xffff) !== middle || claims[outer] !== claims[middle] || claims[inner] !== claims[middle])
        continue;
      hits.place[outer] = 1;
      this.previous[outer] = NO_HIT;
      this.append(outer, middle, 0, 0);
      this.append(middle, inner, bids[at + 3], bids[at + 4]);
    }
  }

  private append(head: number, hit: number, chi2Sum: number, costSum: number): void {
    this.isHead[head] = 0;
    this.isHead[hit] = 1;
    this.previous[hit] = head;
    this.hits.place[hit] = this.hits.place[head] + 1;
    this.chi2Sum[hit] = chi2Sum;
    this.costSum[hit] = costSum;
  }

  /** Fits a track, or leaves the hits of a short and doubtful one to the next sweep. */
  private finish(head: number, sweep: Sweep, tracks: FittedTracks): void {
    const { chain, fit } = this;
    const { x, y, z, place, keys, links } = this.hits;
    const length = place[head];
    this.isHead[head] = 0;
    if (length <= 4 && this.costSum[head] > (length === 3 ? sweep.tripletCost : sweep.quadrupletCost)) return;
    for (let hit = head, at = 0; hit !== NO_HIT; hit = this.previous[hit]) {
      chain[at++] = hit;
      links[keys[hit] & 0xffff] = at === length ? NO_HIT : keys[this.previous[hit]] & 0xffff;
    }
    const tail = chain[length - 1];
    const isBackward = x[head] ** 2 + y[head] ** 2 > x[tail] ** 2 + y[tail] ** 2;
    fit.reset();
    for (let at = 0; at < length; at++) {
      const hit = chain[isBackward ? at : length - 1 - at];
      fit.add(x[hit], y[hit], z[hit]);
    }
    tracks.add(keys[head] & 0xffff, length, keys[head] & 0xffff, fit);
  }
}

/** The lowest wins; the bidder's own hit breaks ties. */
function bidKey(cost: number, bidder: number): number {
  return Math.floor(Math.min(Math.max((cost + 32) * 1024, 0), 0xfffe)) * 0x1_0000 + bidder;
}
