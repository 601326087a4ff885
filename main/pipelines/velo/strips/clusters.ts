import { MAX_VELO_HITS } from '../../../../common/velo/velo.js';
import { headerBytes, PACKET_WORD, STEPS_PER_STRIP, STRIP_PACKET } from '../../../formats/velo/packet.js';
import { radiusOf, SENSOR_STRIPS, STATIONS, ZONE_STRIPS, ZONES } from '../../../formats/velo/strip-geometry.js';

export const NO_HIT = 0xffff;

/** The radius of every position within a zone. The GPU reads the same table. */
export const RADII_MM = Float32Array.from({ length: ZONE_STRIPS * STEPS_PER_STRIP }, (_, step) =>
  radiusOf(step / STEPS_PER_STRIP),
);

/** A track in the making, within one zone of one half. */
export interface Candidate {
  /** No other candidate of the event has it. */
  key: number;
  half: number;
  zone: number;
  /** +1 if the radius grows with z. */
  direction: number;
  /** By station: sorted hits, or `NO_HIT`. */
  radial: Uint16Array;
  azimuthal: Uint16Array;
  score: number;
}

export function sharedHits(hits: Uint16Array, others: Uint16Array): number {
  let count = 0;
  for (let station = 0; station < STATIONS; station++)
    if (hits[station] !== NO_HIT && hits[station] === others[station]) count++;
  return count;
}

export const countHits = (hits: Uint16Array): number => sharedHits(hits, hits);

/** An event's clusters, sorted by strip within each sensor. */
export class Clusters {
  readonly starts = new Int32Array(STRIP_PACKET.groups + 1);
  /** Per module, where each zone of its R sensor starts, and where the last ends. */
  readonly zoneStarts = new Int32Array(2 * STATIONS * (ZONES + 1));
  /** Position << 16 | the cluster's index in the packet. */
  readonly keys = new Uint32Array(MAX_VELO_HITS);
  readonly radiusMm = new Float64Array(MAX_VELO_HITS);
  readonly isTagged = new Uint8Array(MAX_VELO_HITS);

  load(packet: Uint16Array): void {
    const { starts, keys } = this;
    const steps = packet.subarray(headerBytes(STRIP_PACKET) / 2);
    for (let sensor = 0; sensor < STRIP_PACKET.groups; sensor++) {
      const [start, end] = [starts[sensor], (starts[sensor + 1] = packet[2 * PACKET_WORD.groupEnds + sensor])];
      for (let hit = start; hit < end; hit++) keys[hit] = (steps[hit] << 16) | hit;
      keys.subarray(start, end).sort();
      if (sensor & 1) continue;
      for (let hit = start; hit < end; hit++) this.radiusMm[hit] = RADII_MM[(keys[hit] >>> 16) % RADII_MM.length];
      for (let zone = 0; zone <= ZONES; zone++) {
        this.zoneStarts[(ZONES + 1) * (sensor >> 1) + zone] = this.firstFrom(sensor, (zone * SENSOR_STRIPS) / ZONES);
      }
    }
  }

  stripOf(hit: number): number {
    return (this.keys[hit] >>> 16) / STEPS_PER_STRIP;
  }

  /** The sensor's first cluster at or beyond this strip; its end if there is none. */
  firstFrom(sensor: number, strip: number): number {
    let low = this.starts[sensor];
    let high = this.starts[sensor + 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.stripOf(middle) < strip) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The cluster of an R sensor's zone that is nearest to a radius. */
  nearestRadius(module: number, zone: number, radiusMm: number): number {
    const start = this.zoneStarts[(ZONES + 1) * module + zone];
    let low = start;
    let high = this.zoneStarts[(ZONES + 1) * module + zone + 1] - 1;
    if (high < low) return NO_HIT;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.radiusMm[middle] + this.radiusMm[middle + 1] < 2 * radiusMm) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
