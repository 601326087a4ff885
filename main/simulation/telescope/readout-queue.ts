import type { HitPacketWriter } from '../../formats/hit-packet.js';

const INITIAL_CAPACITY = 256;
const FIELDS = 5;

/**
 * Holds hits until their departure, as a chip's buffers do; unequal waits are what disorders a stream.
 * A binary heap of departures, whose slots point to records that never move.
 */
export class ReadoutQueue {
  private departures: Float64Array = new Float64Array(0);
  /** The heap's slots, followed by the free ones. */
  private slots: Int32Array = new Int32Array(0);
  private records: Float64Array = new Float64Array(0);
  private length = 0;

  add(plane: number, column: number, row: number, charge: number, time: number, departure: number): void {
    if (this.length === this.slots.length) this.grow();
    const { departures, slots, records } = this;
    let node = this.length++;
    const slot = slots[node];
    records[FIELDS * slot] = plane;
    records[FIELDS * slot + 1] = column;
    records[FIELDS * slot + 2] = row;
    records[FIELDS * slot + 3] = charge;
    records[FIELDS * slot + 4] = time;
    while (node > 0) {
      const parent = (node - 1) >> 1;
      if (departures[parent] <= departure) break;
      departures[node] = departures[parent];
      slots[node] = slots[parent];
      node = parent;
    }
    departures[node] = departure;
    slots[node] = slot;
  }

  /** Writes the hits that depart before `limit`. True if it stopped at a full packet: take that, and call again. */
  release(limit: number, writer: HitPacketWriter): boolean {
    const { records } = this;
    while (this.length > 0 && this.departures[0] < limit) {
      if (writer.isFull) return true;
      const at = FIELDS * this.removeFirst();
      writer.add(records[at], records[at + 1], records[at + 2], records[at + 3], records[at + 4]);
    }
    return false;
  }

  /** The earliest time of any hit that still waits. */
  earliestTime(): number {
    let earliest = Infinity;
    for (let node = 0; node < this.length; node++) {
      earliest = Math.min(earliest, this.records[FIELDS * this.slots[node] + 4]);
    }
    return earliest;
  }

  private removeFirst(): number {
    const { departures, slots } = this;
    const first = slots[0];
    const last = --this.length;
    let node = 0;
    for (let child = 1; child < last; child = 2 * node + 1) {
      if (child + 1 < last && departures[child + 1] < departures[child]) child++;
      if (departures[last] <= departures[child]) break;
      departures[node] = departures[child];
      slots[node] = slots[child];
      node = child;
    }
    departures[node] = departures[last];
    slots[node] = slots[last];
    slots[last] = first;
    return first;
  }

  private grow(): void {
    const capacity = Math.max(INITIAL_CAPACITY, 2 * this.length);
    const { departures, slots, records } = this;
    this.departures = new Float64Array(capacity);
    this.departures.set(departures);
    this.slots = new Int32Array(capacity).map((_, slot) => slot);
    this.slots.set(slots);
    this.records = new Float64Array(FIELDS * capacity);
    this.records.set(records);
  }
}
