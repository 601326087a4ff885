import { badBlock, type Decode, type Decoder, type DecoderSink, type RawEvent } from '../decoder.js';
import { SPIDR, TIMEPIX3, Timepix3Words, WORD_BYTES, type WordSink } from './words.js';

/** They come once a second. If so many bring no reset, the run had begun before its first event was seen. */
const AWAITED_HEARTBEATS = 30;

/** One producer's words, and the clock that they keep from one event to the next. */
class Sender implements WordSink {
  private readonly words = new Timepix3Words(SPIDR, this);
  private sink!: DecoderSink;
  private sensor = 0;
  private beginNs = Infinity;
  private endNs = -Infinity;

  constructor() {
    this.words.awaitsReset = true;
  }

  readonly decode: Decode = (event, sink) => {
    this.sink = sink;
    this.sensor = event.stream;
    this.beginNs = Infinity;
    this.endNs = -Infinity;
    this.read(event);
    if (this.words.isClockReset) throw new Error('the clock has been reset in mid-run (a second T0)');
    if (this.words.awaitsReset) sink.notReady();
    if (this.beginNs <= this.endNs) sink.timeSpan(this.beginNs, this.endNs);
  };

  pixel(_chip: number, column: number, row: number, tot: number, timeNs: number): void {
    this.sink.hit(this.sensor, column, row, tot, timeNs);
    if (timeNs < this.beginNs) this.beginNs = timeNs;
    if (timeNs > this.endNs) this.endNs = timeNs;
  }

  /** The board's input need not have the trigger unit's signal, so these times must not be built into events. */
  trigger(): void {}

  stalePixel(): void {
    this.sink.passOver("a hit comes before the run's first heartbeat");
  }

  fault(problem: string): void {
    this.sink.passOver(problem);
  }

  /** The producer sends each word as a sub-event. */
  private read({ blocks, subEvents }: RawEvent): void {
    const { words } = this;
    const block = blocks.get(0);
    if (block) {
      const rest = block.length % WORD_BYTES;
      if (rest > 0) throw badBlock(0, block.length - rest, 'it ends within a word');
      const view = new DataView(block.buffer, block.byteOffset, block.length);
      for (let at = 0; at < block.length; at += WORD_BYTES) {
        words.add(0, view.getUint32(at, true), view.getUint32(at + 4, true));
      }
      if (words.awaitsReset && words.heartbeatCount >= AWAITED_HEARTBEATS) words.stopWaiting();
    }
    for (const subEvent of subEvents) this.read(subEvent);
  }
}

/** A Timepix3 on a SPIDR board, as EUDAQ's producer sends it. */
export const timepix3Decoder: Decoder = {
  descriptions: ['Timepix3RawEvent', 'Timepix3TrigEvent'],
  ...TIMEPIX3,
  hasState: true,
  numbersByProducer: true,
  start: () => new Sender().decode,
};
