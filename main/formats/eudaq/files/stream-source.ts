import { FINE_RANGE_NS } from '../../fine-time.js';
import type { HitReading } from '../../hit-format.js';
import type { DataSource } from '../../sources/data-source.js';
import { type EventPart, MARK } from '../event-part.js';
import { OwnStamp } from '../own-stamp.js';
import type { Stream } from '../stream.js';
import type { RunClock, SenderClock } from './run-clock.js';
import { SourceWriter } from './source-writer.js';
import { SpanLog } from './span-log.js';

/** What one stream gives, through all runs: a source of hits by trigger, or one of hits on its own clock. */
export class StreamSource {
  /** Sets of planes, a bit each. */
  servedPlanes = 0;
  hitPlanes = 0;
  /** Of those that have a trigger number, and of all. */
  triggerCount = 0;
  eventCount = 0;
  private triggered: SourceWriter | undefined;
  private timed: SourceWriter | undefined;
  private readonly ownStamp = new OwnStamp();
  private hitClock: SenderClock | undefined;
  private triggerClock: SenderClock | undefined;
  /** The triggers for which it has sent what it owes, and those of them whose event cannot be decoded. */
  private readonly sent = new SpanLog();
  private readonly failed = new SpanLog();
  /** Likewise on its own clock. An event has failed since the hit at `failedFromNs`. */
  private readonly failedNs = new SpanLog();
  private failedFromNs = NaN;

  constructor(
    private readonly reading: HitReading,
    private readonly path: string,
    private readonly name: string,
    private readonly runClock: RunClock,
  ) {}

  /** As `OnAssigned`. The run's triggers are numbered from `firstTrigger`. */
  take(part: EventPart, triggers: readonly number[], stream: Stream, firstTrigger: number): void {
    const { hits, firstHit, endHit } = part;
    this.servedPlanes |= part.servedPlanes;
    this.hitPlanes |= part.hitPlanes;
    if (stream.isOnOwnClock && triggers.length === 0) return this.takeTimed(part);
    const zeroNs = this.ownStamp.zeroNs(part, stream);
    for (const number of triggers) {
      const trigger = firstTrigger + number;
      if (!Number.isNaN(zeroNs)) this.takeHitTimes(part, zeroNs);
      if (endHit > firstHit) this.byTrigger().add(hits, firstHit, endHit, trigger);
      if (part.has(MARK.failed)) this.failed.add(trigger, trigger + 1);
      if (!stream.owesNoEvents) this.sent.add(trigger, trigger + 1);
      if (stream.isReference && !Number.isNaN(part.beginNs) && !stream.isLastTentative) this.takeTime(part, trigger);
    }
  }

  /** The run had the triggers from `first` up to `end`. */
  endRun(stream: Stream, first: number, end: number): void {
    const { sent } = this;
    if (stream.owesNoEvents) sent.add(first, end);
    // Status events may have carried numbers that no trigger came to have.
    const beyond = Math.max(0, sent.end - end);
    if (beyond > 0) sent.endAt(end);
    if (!stream.isByHitTimes) this.triggerCount += stream.counter.admitted - beyond;
    this.eventCount += stream.counts.events;
  }

  /** `planes` are those whose data it alone would have sent. All runs together had `endTrigger` triggers. */
  finish(planes: number[], endTrigger: number): void {
    const { timed } = this;
    const triggered = timed ? this.triggered : this.byTrigger();
    const addGap = (writer: SourceWriter | undefined, from: number, to: number): void => {
      if (from < to) for (const plane of planes) writer?.source.gaps.push([plane, from, to]);
    };
    let [first, end] = [NaN, 0];
    this.sent.drain((from, to) => {
      addGap(triggered, end, from);
      if (Number.isNaN(first)) first = from;
      end = to;
    });
    addGap(triggered, end, endTrigger);
    this.failed.drain((from, to) => addGap(triggered, from, to));
    this.failedNs.drain((from, to) => addGap(timed, from, to));
    if (triggered) {
      const { source } = triggered;
      triggered.flush();
      if (first < end) source.covers = [first, end - 1];
      if (this.triggerCount > 0 || endTrigger === 0) source.eventCount = this.triggerCount || this.eventCount;
    }
    if (timed) {
      const { source } = timed;
      timed.flush();
      source.covers = [source.hits.earliest, source.hits.latest];
      if (endTrigger === 0) source.eventCount = this.eventCount;
    }
  }

  private byTrigger(): SourceWriter {
    return (this.triggered ??= this.open('triggered'));
  }

  private open(timing: DataSource['timing']): SourceWriter {
    const { reading } = this;
    return new SourceWriter(reading.openSource(this.path, timing, this.name), reading.planes.geometry !== undefined);
  }

  private takeHitTimes({ hits, firstHit, endHit }: EventPart, zeroNs: number): void {
    // A running clock is counted on from run to run, as that of the triggers is.
    const isRunning = zeroNs === 0 && Math.abs(hits.doubles[2 * firstHit]) >= FINE_RANGE_NS;
    this.byTrigger().addTimes(hits, firstHit, endHit, isRunning ? this.runClock.shiftNs : -zeroNs);
  }

  private takeTime({ epochNs, beginNs }: EventPart, trigger: number): void {
    const { source } = this.byTrigger();
    if (!this.triggerClock) {
      this.triggerClock = this.runClock.addClock(epochNs || Math.floor(beginNs));
      source.triggerTimeOriginNs = BigInt(this.triggerClock.originNs);
    }
    const clock = this.triggerClock;
    source.addTriggerTime(trigger, this.runClock.place(clock, epochNs - clock.originNs + beginNs));
  }

  private takeTimed(part: EventPart): void {
    const { hits, firstHit, endHit } = part;
    if (part.has(MARK.failed) && Number.isNaN(this.failedFromNs)) this.failedFromNs = this.hitClock?.latestNs ?? NaN;
    if (!part.has(MARK.timedHits)) return;
    const timed = (this.timed ??= this.open('triggerless'));
    if (!this.hitClock) {
      this.hitClock = this.runClock.addClock(Math.floor(hits.doubles[2 * firstHit]));
      timed.source.origin = BigInt(this.hitClock.originNs);
    }
    const { runClock, hitClock } = this;
    const firstNs = runClock.place(hitClock, hits.doubles[2 * firstHit] - hitClock.originNs);
    runClock.place(hitClock, hits.doubles[2 * endHit - 2] - hitClock.originNs);
    if (!Number.isNaN(this.failedFromNs)) this.failedNs.add(this.failedFromNs, firstNs);
    this.failedFromNs = NaN;
    timed.add(hits, firstHit, endHit, NaN, runClock.shiftNs - hitClock.originNs);
  }
}
