import { decodeFei4Word, isTriggerWord, NO_FEI4_WORD, type OnFei4Hit } from '../fei4/words.js';
import { decodeMimosa26Frame, MIMOSA26 } from '../mimosa26.js';
import { type Frame, FrameAssembler, TRAILER } from './frame-assembler.js';

export const MIMOSA_PLANES = 6;

const TOP_BYTE = { mimosa: 0x20, fei4: 0x01 };
/** In ticks of 40 MHz. A row is sensitive for `span`, from `lead` before its turn in the frame that carries it. */
const TICKS = { frame: 4608, row: 8, lead: 9216 - 112, span: 4616 };
/** A frame is held this long for trigger words that are still on their way. */
const HOLD_TICKS = 4 * TICKS.frame;
/** A clock that leaps further is believed only if the next frame follows it. */
const MAX_STEP_TICKS = 16 * TICKS.frame;
const MAX_HELD_FRAMES = 256;
const MAX_HELD_TRIGGERS = 1024;

export interface RawStreamSink {
  /** Sensors, pixels and events count from 0. */
  mimosaHit(sensor: number, column: number, row: number, event: number): void;
  fei4Hit(column: number, row: number, tot: number, event: number): void;
  /** Something was passed over, at the word being read. */
  fault(problem: string): void;
}

/** Whether it ends a Mimosa26 frame. The last word of a frame names the plane twice. */
export const isFrameEnd = (word: number): boolean =>
  word >>> 24 === TOP_BYTE.mimosa && (word & 0xffff) === TRAILER + ((word >>> 20) & 0xf);

/** The shortest step from `from` to a value with these low bits. */
const stepTo = (lowBits: number, from: number, bits: number): number =>
  ((lowBits - (from % 2 ** 32)) << (32 - bits)) >> (32 - bits);

/** Builds events from pymosa's triggerless words: a hit belongs to every trigger for which its row was sensitive. */
export class RawStream {
  /** Events so far. They are numbered by the trigger counter, from the first trigger. */
  eventCount = 0;
  triggerCount = 0;
  firstTriggerNumber = NaN;
  private lastTriggerNumber = NaN;
  /** Of the latest frame, unwrapped. */
  private clock = NaN;
  private doubtedClock = NaN;
  private readonly triggers: { event: number; lowTicks: number; ticks: number }[] = [];
  private readonly frames: { sensor: number; ticks: number; payload: Uint8Array }[] = [];
  private readonly assemblers: FrameAssembler[];

  constructor(private readonly sink: RawStreamSink) {
    this.assemblers = Array.from(
      { length: MIMOSA_PLANES },
      (_, sensor) =>
        new FrameAssembler(
          sensor + 1,
          (frame) => this.addFrame(sensor, frame),
          (problem) => sink.fault(problem),
        ),
    );
  }

  add(word: number): void {
    if (isTriggerWord(word)) return this.addTrigger(word & 0xffff, (word >>> 16) & 0x7fff);
    if (word >>> 24 === TOP_BYTE.fei4) return this.addFei4(word);
    const assembler = word >>> 24 === TOP_BYTE.mimosa ? this.assemblers[((word >>> 20) & 0xf) - 1] : undefined;
    if (assembler) assembler.add(word & 0xffff, (word & 0x1_0000) !== 0, (word & 0x2_0000) !== 0);
    else this.sink.fault('a word is of no known kind');
  }

  finish(): void {
    while (this.frames.length > 0) this.assignFrame();
  }

  private addTrigger(number: number, lowTicks: number): void {
    if (this.triggerCount === 0) this.firstTriggerNumber = number;
    const step = this.triggerCount++ === 0 ? 1 : stepTo(number, this.lastTriggerNumber, 16);
    if (step !== 1) this.sink.fault(`trigger ${number} follows ${this.lastTriggerNumber}`);
    this.lastTriggerNumber = number;
    this.eventCount += Math.max(1, step);
    if (this.triggers.length === MAX_HELD_TRIGGERS) this.triggers.shift();
    this.triggers.push({ event: this.eventCount - 1, lowTicks, ticks: this.ticksOf(lowTicks) });
  }

  /** The latest whole frame began one to two frames ago. */
  private ticksOf(lowTicks: number): number {
    const nowTicks = this.clock + TICKS.frame;
    return nowTicks + stepTo(lowTicks, nowTicks, 15);
  }

  private addFei4(word: number): void {
    if (this.eventCount > 0 && !decodeFei4Word(word, this.onFei4Hit)) this.sink.fault(NO_FEI4_WORD);
  }

  private readonly onFei4Hit: OnFei4Hit = (column, row, tot) =>
    this.sink.fei4Hit(column, row, tot, this.eventCount - 1);

  private addFrame(sensor: number, { clock, payload }: Frame): void {
    const isFirst = Number.isNaN(this.clock);
    const isNear = (other: number): boolean => Math.abs(stepTo(clock, other, 32)) <= MAX_STEP_TICKS;
    const isBelieved = isFirst || isNear(this.clock) || (!Number.isNaN(this.doubtedClock) && isNear(this.doubtedClock));
    this.doubtedClock = isBelieved ? NaN : clock;
    if (!isBelieved) return this.sink.fault(`the clock leaps in a frame of plane ${sensor + 1}`);
    this.clock = isFirst ? 2 ** 32 + clock : this.clock + stepTo(clock, this.clock, 32);
    if (isFirst) for (const trigger of this.triggers) trigger.ticks = this.ticksOf(trigger.lowTicks);
    const { frames } = this;
    if (payload.length > 0) frames.push({ sensor, ticks: this.clock, payload });
    while (frames.length > MAX_HELD_FRAMES || frames[0]?.ticks < this.clock - HOLD_TICKS) this.assignFrame();
  }

  private assignFrame(): void {
    const { sensor, ticks, payload } = this.frames.shift()!;
    for (let index = this.triggers.length - 1; index >= 0; index--) {
      const { event, ticks: triggerTicks } = this.triggers[index];
      const sinceFirstRow = triggerTicks - (ticks - TICKS.lead);
      if (sinceFirstRow < -2 * MAX_STEP_TICKS) return;
      const firstRow = Math.floor((sinceFirstRow - TICKS.span) / TICKS.row) + 1;
      const endRow = Math.floor(sinceFirstRow / TICKS.row) + 1;
      if (endRow <= 0 || firstRow >= MIMOSA26.rows) continue;
      const hit = (_: number, column: number, row: number): void => this.sink.mimosaHit(sensor, column, row, event);
      if (decodeMimosa26Frame(payload, 0, payload.length, firstRow, endRow, sensor, { hit }) < 0) continue;
      return this.sink.fault(`a frame of plane ${sensor + 1} names a pixel that does not exist`);
    }
  }
}
