import type { SensorKind } from '../../sensor-planes.js';

/** All that a decoder sees of an event. An EUDAQ2 event is one, and any other record of bytes can be made into one. */
export interface RawEvent {
  readonly blocks: ReadonlyMap<number, Uint8Array>;
  readonly flags: number;
  readonly stream: number;
  readonly trigger: number;
  tags(): ReadonlyMap<string, string>;
}

export interface DecoderSink {
  /** Pixels count from 0. `charge` is the weight in a cluster. */
  hit(sensor: number, column: number, row: number, charge?: number): void;
  /** For each input of a trigger unit: when it fired, on a clock that wraps at 200 ns; NaN if unknown; null if it did not. */
  trigger(inputTimesNs: (number | null)[]): void;
}

/** Reads one kind of event. A new one needs this and a line in built-in.ts. */
export interface Decoder extends SensorKind {
  /** Of the events that it reads. */
  description: string;
  /** Throws if the event is bad, which discards what it has given of it. */
  decode(event: RawEvent, sink: DecoderSink): void;
}

export function badBlock(block: number, offset: number, problem: string): Error {
  return new Error(`block ${block}, byte ${offset}: ${problem}`);
}

export function blockOf(event: RawEvent, id: number): Uint8Array {
  const block = event.blocks.get(id);
  if (!block) throw new Error(`block ${id} is missing`);
  return block;
}
