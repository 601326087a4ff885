import type { Geometry } from '../../../common/geometry/geometry.js';
import { hitTag, PLANE_BITS } from '../hit-packet.js';
import { MAX_FOUND_PLANES } from '../plane-finder.js';
import { type Records, RecordStore } from './record-store.js';

/** Hits in the order in which they were read, as records in the layout of hit-packet.ts. */
export class HitStore extends RecordStore {
  readonly hitsPerPlane = new Float64Array(MAX_FOUND_PLANES);
  /** Of the trigger numbers or times. */
  earliest = Infinity;
  latest = -Infinity;
  isInOrder = true;

  planesHit({ planes }: Geometry): number[] {
    return [...planes.keys()].filter((plane) => this.hitsPerPlane[plane] > 0);
  }

  /** `clock` is the trigger number or the time in ns, less the source's origin. */
  add(plane: number, column: number, row: number, charge: number, clock: number): void {
    this.addLaidOut(clock, (column << 16) | row, hitTag(plane & PLANE_BITS, charge), plane);
  }

  addLaidOut(clock: number, pixel: number, tag: number, plane = tag & PLANE_BITS): void {
    const { doubles, words, count } = this.extend();
    doubles[2 * count - 2] = clock;
    words[4 * count - 2] = pixel;
    words[4 * count - 1] = tag;
    this.hitsPerPlane[plane]++;
    if (clock < this.earliest) this.earliest = clock;
    if (clock >= this.latest) this.latest = clock;
    else this.isInOrder = false;
  }

  /** Copies hits that are laid out already, as by a thread. Only with a geometry, since a record has four bits for its plane. */
  override append(records: Records): void {
    const { doubles, words, count } = records;
    const { hitsPerPlane } = this;
    let { earliest, latest, isInOrder } = this;
    for (let hit = 0; hit < count; hit++) {
      const clock = doubles[2 * hit];
      hitsPerPlane[words[4 * hit + 3] & 0xf]++;
      if (clock < earliest) earliest = clock;
      if (clock >= latest) latest = clock;
      else isInOrder = false;
    }
    Object.assign(this, { earliest, latest, isInOrder });
    super.append(records);
  }
}
