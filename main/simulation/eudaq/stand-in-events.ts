import type { Geometry } from '../../../common/geometry/geometry.js';
import type { EventContent } from '../../formats/eudaq/event.js';
import { MIMOSA26 } from '../../formats/mimosa26.js';
import { planesBySensor } from '../../formats/sensor-planes.js';
import type { Random } from '../random.js';
import { niBlocks } from './ni-encoder.js';

const TLU_TICK_NS = 25;
const PIXELS_PER_FRAME = 9216;
/** Of a pixel at the threshold. */
const TIME_WALK_NS = 40;

export interface PixelHit {
  column: number;
  row: number;
  electrons: number;
  /** After the trigger, before any time walk. */
  timeNs: number;
}

/** One particle, as the planes saw it. */
export interface Trigger {
  number: number;
  timeNs: number;
  /** By plane. */
  hits: PixelHit[][];
}

/** What one stand-in makes of a trigger, given its settings. */
export type EventMaker = (trigger: Trigger, settings: Map<string, string>) => EventContent;

export const isTriggerUnit = (name: string): boolean => /tlu/i.test(name);

const tluEvent: EventMaker = ({ number, timeNs }) => {
  const beginNs = BigInt(TLU_TICK_NS * Math.floor(timeNs / TLU_TICK_NS));
  const fine = Math.floor((timeNs * 32) / TLU_TICK_NS) % 256;
  const blocks = [Uint8Array.of(fine, fine, 0, 0, 0, 0, 0b11)];
  return { description: 'TluRawDataEvent', trigger: number, timeNs: [beginNs, beginNs + BigInt(TLU_TICK_NS)], blocks };
};

/**
 * By a producer's name: a TLU, the NI crate with the Mimosa26 planes, or the readout of all other planes. The last sends
 * 16-bit words of sensor, column, row and charge, for pixels above its `THRESHOLD` in electrons; and in a
 * second block the time of each after the trigger, as a float32.
 */
export function eventMakers(names: string[], geometry: Geometry, random: Random): EventMaker[] {
  const mimosas = planesBySensor(geometry, MIMOSA26);
  const mimosaPlanes = Array.from({ length: Math.max(-1, ...mimosas.keys()) + 1 }, (_, sensor) => mimosas.get(sensor));
  let unread = [...geometry.planes.keys()].filter((plane) => !mimosaPlanes.includes(plane));
  return names.map((name): EventMaker => {
    if (isTriggerUnit(name)) return tluEvent;
    if (/^ni|mimosa/i.test(name)) {
      return ({ number, hits }) => {
        const pixels = mimosaPlanes.map((plane) =>
          (plane === undefined ? [] : hits[plane]).map(({ column, row }) => row * MIMOSA26.columns + column),
        );
        const pivot = Math.floor(PIXELS_PER_FRAME * random.uniform());
        return { description: 'NiRawDataEvent', trigger: number, blocks: niBlocks(pixels, number, pivot) };
      };
    }
    const planes = unread;
    unread = [];
    return ({ number, hits }, settings) => {
      const threshold = Number(settings.get('THRESHOLD') ?? 0);
      const fired = planes.flatMap((plane, sensor) =>
        hits[plane].flatMap((hit) => (hit.electrons > threshold ? { ...hit, sensor } : [])),
      );
      const words = fired.flatMap(({ sensor, column, row, electrons }) => [
        sensor,
        column,
        row,
        Math.min(0xffff, electrons),
      ]);
      const timesNs = fired.map(({ timeNs, electrons }) => timeNs + (TIME_WALK_NS * threshold) / electrons);
      return {
        description: 'PixelListEvent',
        trigger: number,
        blocks: [Uint16Array.from(words), Float32Array.from(timesNs)].map(({ buffer }) => new Uint8Array(buffer)),
      };
    };
  });
}
