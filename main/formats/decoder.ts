import type { SensorKind } from './sensor-planes.js';

/** An event's stream is its producer's `EUDAQ_ID`, or without one a hash of its name. */
export const MAX_EUDAQ_ID = 0xffff;

/** All that a decoder sees of an event. An EUDAQ2 event is one, and any other record of bytes can be made into one. */
export interface RawEvent {
  readonly description: string;
  readonly blocks: ReadonlyMap<number, Uint8Array>;
  readonly subEvents: readonly RawEvent[];
  readonly flags: number;
  readonly stream: number;
  readonly trigger: number;
  tags(): ReadonlyMap<string, string>;
}

export interface DecoderSink {
  /** Pixels count from 0. `charge` is the weight in a cluster. `timeNs` is on the sender's clock, without its wraps. */
  hit(sensor: number, column: number, row: number, charge?: number, timeNs?: number): void;
  /** The event's trigger number, in place of the one in its header. It may wrap. */
  triggerNumber(number: number): void;
  /** The time that the event covers, in place of the one in its header. */
  timeSpan(beginNs: number, endNs: number): void;
  /** For each input of a trigger unit: when it fired, on a clock that wraps at 200 ns; NaN if unknown; null if it did not. */
  triggerInputs(inputTimesNs: (number | null)[]): void;
  /** Counts a word that was left out, without refusing the event. `problem` is one of a few fixed texts. */
  passOver(problem: string): void;
  /** The decoder cannot give hits yet, through nobody's fault. That the event has none is no inefficiency. */
  notReady(): void;
}

/** Throws if the event is bad, which discards what it has given of it. */
export type Decode = (event: RawEvent, sink: DecoderSink) => void;

/** Reads one kind of event. A new one needs this and a line in eudaq/decoders/built-in.ts. */
export interface Decoder extends SensorKind {
  /** Of the events that it reads. */
  descriptions: readonly string[];
  /** It remembers earlier events, so it must see all of a sender's events, in order. */
  hasState?: boolean;
  /** Each producer reads one sensor, whose number is the event's stream. */
  numbersByProducer?: boolean;
  /** Called once for each sender and run. */
  start(): Decode;
}

export function badBlock(block: number, offset: number, problem: string): Error {
  return new Error(`block ${block}, byte ${offset}: ${problem}`);
}

export function blockOf(event: RawEvent, id: number): Uint8Array {
  const block = event.blocks.get(id);
  if (!block) throw new Error(`block ${id} is missing`);
  return block;
}
