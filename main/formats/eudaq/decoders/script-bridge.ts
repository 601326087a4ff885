import { Script } from 'node:vm';

const MAX_HITS = 2 ** 16;
/** Sensor, column, row, charge and time. */
export const HIT_VALUES = 5;

/** The functions and the memory that `BRIDGE` leaves in a script's context. */
export interface Bridge {
  /** Returns fresh memory for the blocks, so that a script may keep those of an earlier event. */
  begin: (blockBytes: number) => Uint8Array;
  /** An event that is opened before the last is closed is a sub-event of it. */
  open: (description: string, flags: number, stream: number, trigger: number) => void;
  tag: (key: string, value: string) => void;
  block: (id: number, at: number, length: number) => void;
  close: () => void;
  /** Calls the script. Returns how many values of `hits` it has filled, or where and why it refuses the event, to follow its path. */
  run: () => unknown;
  hits: Float64Array;
  /** 1 if it gave a trigger number, and the number; 1 if it gave a span, and its begin and end. */
  clock: Float64Array;
}

/**
 * Runs beside the user's script, in its context, and before it. Only bytes, numbers and text cross over, so the script
 * holds no object through which it could reach the engine.
 */
export const BRIDGE = new Script(`
  const beamdesk = (() => {
    'use strict';
    const { ArrayBuffer, Error, Float64Array, Map, Number, Object, String, Uint8Array } = globalThis;
    const [hits, clock] = [new Float64Array(${HIT_VALUES * MAX_HITS}), new Float64Array(5)];
    let [length, buffer, event, outer] = [0];
    const hit = (sensor, column, row, charge = 1, timeNs) => {
      if (length === ${HIT_VALUES * MAX_HITS}) throw new Error('more than ${MAX_HITS} hits');
      const at = length;
      length += ${HIT_VALUES};
      hits[at] = sensor;
      hits[at + 1] = column;
      hits[at + 2] = row;
      hits[at + 3] = charge;
      hits[at + 4] = typeof timeNs === 'number' || typeof timeNs === 'bigint' ? Number(timeNs) : NaN;
    };
    const setTrigger = (number) => {
      clock[0] = 1;
      clock[1] = Number(number);
    };
    const setTimeSpan = (beginNs, endNs = beginNs) => {
      clock[2] = 1;
      clock[3] = Number(beginNs);
      clock[4] = Number(endNs);
    };
    return Object.freeze({
      hits,
      clock,
      begin(blockBytes) {
        event = outer = undefined;
        return new Uint8Array((buffer = new ArrayBuffer((blockBytes + 7) & ~7)));
      },
      open(description, flags, stream, trigger) {
        const [tags, blocks, subEvents] = [new Map(), new Map(), []];
        const opened = { description, flags, stream, trigger, tags, blocks, subEvents, setTrigger, setTimeSpan };
        if (event) {
          event.subEvents.push(opened);
          outer = { event, outer };
        }
        event = opened;
      },
      tag: (key, value) => void event.tags.set(key, value),
      block: (id, at, bytes) => void event.blocks.set(id, new Uint8Array(buffer, at, bytes)),
      close() {
        if (outer) ({ event, outer } = outer);
      },
      run() {
        try {
          length = clock[0] = clock[2] = 0;
          decode(event, hit);
          return length;
        } catch (error) {
          const line = /decoder:(\\d+)/.exec(String(error?.stack));
          return (line ? ', line ' + line[1] : '') + ': ' + String(error?.message ?? error);
        }
      },
    });
  })();
  beamdesk`);
