import { messageOf } from '../../../common/text/errors.js';
import type { Geometry } from '../../../common/geometry/geometry.js';
import type { Decode, Decoder, DecoderSink } from '../decoder.js';
import { quoted } from '../input-file.js';
import { planesBySensor } from '../sensor-planes.js';
import { BUILT_IN_DECODERS } from './decoders/built-in.js';
import { type EudaqEvent, FLAG, nameHash } from './event.js';
import { TriggerTally } from './trigger-tally.js';

/** Corrupt data can invent any number of names. */
const MAX_REMARKS = 32;
const MAX_WEIGHT = 1e30;

/** Something that the decoding passed over, and how often. */
export interface Remark {
  kind: 'unknown' | 'undecodable' | 'no-plane';
  /** An event's description, or a sensor's name. */
  subject: string;
  count: number;
  /** Where and why, of the first. */
  detail: string;
}

/** Turns events into hits on a geometry's planes, which it holds until the next event. */
export class EventDecoder implements DecoderSink {
  hitCount = 0;
  /** Plane, column, row and charge of each hit. */
  hits = new Float64Array(4096);
  /** Sets of planes, a bit each: those of the decoders that read the event or failed on it, and those with hits. */
  readPlanes = 0;
  failedPlanes = 0;
  hitPlanes = 0;
  private readonly decoders = new Map<
    number,
    { decoder: Decoder; decode: Decode; planes: Map<number, number>; planeSet: number }
  >();
  private readonly remarksByKey = new Map<string, Remark>();
  private readonly triggers = new TriggerTally();
  private chip = '';
  private planes = new Map<number, number>();
  private lastSensor = NaN;
  private lastPlane = -1;

  /** A user's decoder replaces the built-in one for the same events. */
  constructor(
    private readonly geometry: Geometry,
    userDecoders: Decoder[] = [],
  ) {
    for (const decoder of [...BUILT_IN_DECODERS, ...userDecoders]) {
      const planes = planesBySensor(geometry, decoder);
      const planeSet = [...planes.values()].reduce((set, plane) => set | (1 << plane), 0);
      for (const description of decoder.descriptions)
        this.decoders.set(nameHash(description), { decoder, decode: decoder.start(), planes, planeSet });
    }
  }

  /** The set of planes that any decoder serves. */
  get decodablePlanes(): number {
    return [...this.decoders.values()].reduce((set, { planeSet }) => set | planeSet, 0);
  }

  get remarks(): Remark[] {
    return [...this.remarksByKey.values()];
  }

  /** `placeOf` says where the event is, should it be bad. */
  decode(event: EudaqEvent, placeOf: () => string): void {
    this.hitCount = this.readPlanes = this.failedPlanes = this.hitPlanes = 0;
    this.append(event, placeOf);
  }

  hit(sensor: number, column: number, row: number, charge = 1): void {
    if (sensor !== this.lastSensor) {
      this.lastSensor = sensor;
      this.lastPlane = this.planes.get(sensor) ?? -1;
    }
    const plane = this.lastPlane;
    if (plane < 0) return this.remark('no-plane', `${this.chip}_${sensor}`);
    const { name, columns, rows } = this.geometry.planes[plane];
    if (column >>> 0 !== column || row >>> 0 !== row || column >= columns || row >= rows) {
      throw new Error(`column ${column}, row ${row} is outside the matrix of ${name}`);
    }
    const at = 4 * this.hitCount++;
    if (at === this.hits.length) {
      const full = this.hits;
      (this.hits = new Float64Array(2 * at)).set(full);
    }
    const { hits } = this;
    this.hitPlanes |= 1 << plane;
    hits[at] = plane;
    hits[at + 1] = column;
    hits[at + 2] = row;
    hits[at + 3] = charge <= MAX_WEIGHT ? Math.max(0, charge) : 1;
  }

  triggerNumber(): void {}

  timeSpan(): void {}

  triggerInputs(inputTimesNs: (number | null)[]): void {
    this.triggers.add(inputTimesNs);
  }

  notes(): string[] {
    return [...this.triggers.notes(), ...this.remarks.map((remark) => describeRemark(remark).join(' '))];
  }

  private append(event: EudaqEvent, placeOf: () => string): void {
    const known = this.decoders.get(event.type);
    if (!known) {
      if (event.subEvents.length === 0) this.remark('unknown', event.description);
      for (const subEvent of event.subEvents) this.append(subEvent, placeOf);
      return;
    }
    const { hitCount } = this;
    this.chip = known.decoder.chip;
    this.planes = known.planes;
    this.lastSensor = NaN;
    try {
      known.decode(event, this);
      this.readPlanes |= known.planeSet;
    } catch (error) {
      this.hitCount = hitCount;
      this.failedPlanes |= known.planeSet;
      const isMarker = event.has(FLAG.first | FLAG.last) && event.blocks.size === 0;
      if (!isMarker) this.remark('undecodable', event.description, `${placeOf()}, ${messageOf(error)}`);
    }
  }

  private remark(kind: Remark['kind'], name: string, detail = ''): void {
    const { remarksByKey } = this;
    const subject = remarksByKey.size < MAX_REMARKS || remarksByKey.has(kind + name) ? name : 'others';
    const remark = remarksByKey.get(kind + subject);
    if (remark) remark.count++;
    else remarksByKey.set(kind + subject, { kind, subject, count: 1, detail });
  }
}

export function describeRemark({ kind, subject, count, detail }: Remark): [what: string, remedy: string] {
  const name = quoted(subject);
  if (kind === 'unknown') return [`${count} events of the kind ${name} have no decoder.`, 'Add one to use their hits.'];
  if (kind === 'no-plane') {
    return [`${count} hits of the sensor ${name} belong to no plane.`, 'Give a plane that name to use them.'];
  }
  return [
    `${count} events of the kind ${name} cannot be decoded; the first at ${detail}.`,
    "Their hits are left out. Check the sensors' readout and the planes' matrices.",
  ];
}
