import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Decoder, DecoderSink } from '../decoder.js';
import { hitTag } from '../hit-packet.js';
import type { PlaneFinder, PlaneMatrix } from '../plane-finder.js';
import { RECORD_BYTES, Records } from '../sources/record-store.js';
import { standInFor } from './decoder-planes.js';
import { type Remark, Remarks } from './remarks.js';

const MAX_WEIGHT = 1e30;
const UNIT_TAG = hitTag(0, 1);
const ANY_MATRIX: PlaneMatrix = { name: 'any plane', columns: 2 ** 16, rows: 2 ** 16 };
/** Without a geometry there may be more planes than a tag has room for, so they take more of the charge's bits. */
export const FOUND_PLANE_BITS = 0xff;

/** A finder makes up planes where there is no geometry. With neither, all hits go to plane 0: only their times matter. */
export type Planes = Geometry | PlaneFinder | undefined;

export const geometryAmong = (planes: Planes): Geometry | undefined =>
  planes && 'ofSensor' in planes ? undefined : planes;

const sharedRecords = (capacity: number): Records =>
  new Records(capacity, new SharedArrayBuffer(capacity * RECORD_BYTES));

/** Takes what a decoder gives of one event, checks it, and lays the hits out. */
export class HitCollector implements DecoderSink {
  /** Those of earlier events stay until `hits.count` is set back. */
  hits = sharedRecords(1024);
  remarks = new Remarks();
  hitPlanes = 0;
  /** Of all hits, so that it is not finite if one has no time. */
  timeSumNs = 0;
  /** Also those that belong to no plane. */
  hasHits = false;
  isReady = true;
  trigger = NaN;
  beginNs = NaN;
  endNs = NaN;
  inputTimesNs: (number | null)[] | undefined;
  private decoder!: Decoder;
  private planeBySensor!: Map<number, number>;
  private sensor = NaN;
  private plane = -1;
  private columns = 0;
  private rows = 0;
  private homeless: Remark | undefined;
  private readonly chargeBits: number;

  constructor(private readonly planes: Planes) {
    this.chargeBits = planes && 'ofSensor' in planes ? ~FOUND_PLANE_BITS : ~0;
  }

  begin(decoder: Decoder, planeBySensor: Map<number, number>): void {
    this.decoder = decoder;
    this.planeBySensor = planeBySensor;
    this.hitPlanes = this.timeSumNs = 0;
    this.sensor = this.trigger = this.beginNs = this.endNs = NaN;
    this.hasHits = false;
    this.isReady = true;
    this.inputTimesNs = undefined;
  }

  hit(sensor: number, column: number, row: number, charge = 1, timeNs = NaN): void {
    if (sensor !== this.sensor) this.turnTo(sensor);
    const { plane } = this;
    if (plane < 0) return void this.homeless!.count++;
    if (column >>> 0 !== column || row >>> 0 !== row || column >= this.columns || row >= this.rows) {
      throw new Error(`column ${column}, row ${row} is outside the matrix of ${this.matrixOf(plane).name}`);
    }
    if (this.hits.count === this.hits.capacity) this.grow();
    const { hits } = this;
    const slot = hits.count++;
    const isUnit = charge === 1 || !(charge <= MAX_WEIGHT);
    hits.doubles[2 * slot] = timeNs;
    hits.words[4 * slot + 2] = (column << 16) | row;
    hits.words[4 * slot + 3] = (isUnit ? UNIT_TAG : hitTag(0, Math.max(0, charge)) & this.chargeBits) | plane;
    this.timeSumNs += timeNs;
  }

  triggerNumber(number: number): void {
    if (!Number.isSafeInteger(number) || number < 0) throw new Error(`${number} is no trigger number`);
    this.trigger = number;
  }

  timeSpan(beginNs: number, endNs: number): void {
    if (!(Number.isFinite(beginNs + endNs) && beginNs <= endNs)) {
      throw new Error(`${beginNs} ns to ${endNs} ns is no span of time`);
    }
    this.beginNs = beginNs;
    this.endNs = endNs;
  }

  triggerInputs(inputTimesNs: (number | null)[]): void {
    this.inputTimesNs = inputTimesNs;
  }

  passOver(problem: string): void {
    this.remarks.of('passed-over', `${this.decoder.chip}: ${problem}`).count++;
  }

  notReady(): void {
    this.isReady = false;
  }

  private turnTo(given: number): void {
    const { planeBySensor } = this;
    const sensor = planeBySensor.has(given) ? given : standInFor(given, this.decoder, geometryAmong(this.planes));
    const plane = planeBySensor.get(sensor) ?? this.newPlane(sensor);
    if (plane >= 0 && sensor !== given) planeBySensor.set(given, plane);
    this.sensor = given;
    this.plane = plane;
    this.hasHits = true;
    if (plane < 0) return void (this.homeless = this.remarks.of('no-plane', `${this.decoder.chip}_${sensor}`));
    ({ columns: this.columns, rows: this.rows } = this.matrixOf(plane));
    this.hitPlanes |= 1 << plane;
  }

  private newPlane(sensor: number): number {
    const { planes } = this;
    if (!planes) return 0;
    if (!('ofSensor' in planes)) return -1;
    const plane = planes.ofSensor(this.decoder, sensor);
    this.planeBySensor.set(sensor, plane);
    return plane;
  }

  private matrixOf(plane: number): PlaneMatrix {
    return this.planes?.planes[plane] ?? ANY_MATRIX;
  }

  private grow(): void {
    const full = this.hits;
    this.hits = sharedRecords(2 * full.capacity);
    this.hits.words.set(full.words);
    this.hits.count = full.count;
  }
}
