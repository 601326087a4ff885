import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { type EventPart, MARK } from '../../../formats/eudaq/event-part.js';
import type { EventSource } from '../../../formats/eudaq/event-source.js';
import { planesIn } from '../../../formats/eudaq/missing-events.js';
import type { RunBuilder } from '../../../formats/eudaq/run-builder.js';
import type { Stream } from '../../../formats/eudaq/stream.js';
import { HIT_DISORDER_NS } from '../../../formats/eudaq/time-matcher.js';
import type { HitSink } from '../building/decoder.js';
import type { HitFeed } from './triggered-feed.js';

const SECOND_NS = 1e9;

/** How far one stream has come. */
interface Progress {
  source: number;
  arrivalMs: number;
  /** The earliest hit of its last event, and the lesser of its last two, so that one corrupt time leads nowhere. */
  lastNs: number;
  reachedNs: number;
  planes: number;
  /** An event since `lastNs` could not be decoded. */
  hasFailed: boolean;
}

/** A hit's time is its own, in ns, less whole seconds if the clock did not begin with the run. The runs of a relay follow each other. */
export class TimedFeed implements HitFeed {
  private readonly progress = new Map<Stream, Progress>();
  private readonly untimedHits = new Map<string, number>();
  private readonly patienceMs: number;
  private run = -1;
  private shiftNs = 0;
  private firstArrivalMs = NaN;
  private watermarkNs = -SECOND_NS;
  private latestNs = -SECOND_NS;

  constructor(
    private readonly builder: RunBuilder,
    private readonly source: EventSource,
    private readonly sink: HitSink,
  ) {
    this.patienceMs = 1000 * source.building.patienceS;
  }

  take(part: EventPart, _triggers: readonly number[], stream?: Stream): void {
    if (!stream) return;
    const { firstHit, endHit } = part;
    if (part.has(MARK.timedHits)) return this.takeHits(part, stream);
    const progress = this.progress.get(stream);
    if (progress && part.has(MARK.failed)) progress.hasFailed = true;
    if (endHit > firstHit)
      this.untimedHits.set(stream.name, (this.untimedHits.get(stream.name) ?? 0) + endHit - firstHit);
  }

  /** Waits for every stream that has sent hits within the patience, and at first for those that have yet to. */
  advance(hasDrops: boolean): void {
    const dueMs = this.builder.arrivalMs - this.patienceMs;
    const streams = [...this.progress.values()];
    const { sources, isRelayed } = this.source;
    const hasAll = !isRelayed && sources.every((_, index) => streams.some(({ source }) => source === index));
    if (hasDrops) this.flush(true);
    if (!hasAll && !(this.firstArrivalMs <= dueMs)) return;
    const reached = streams.filter(({ arrivalMs }) => arrivalMs > dueMs).map(({ reachedNs }) => reachedNs);
    if (reached.length === 0) return;
    this.watermarkNs = Math.max(this.watermarkNs, Math.min(...reached) - HIT_DISORDER_NS);
    this.sink.advance(this.watermarkNs);
  }

  flush(hasDrops: boolean): void {
    if (hasDrops) this.addGaps(this.builder.decoder.decodablePlanes, this.watermarkNs, this.latestNs + 1);
  }

  conditions(): AlarmCondition[] {
    return [...this.untimedHits].map(([name, count]) => ({
      code: 'bad-events',
      subject: name,
      severity: 'warning',
      what: `${count} hits of ${name} have no time, and cannot be tracked without triggers.`,
      remedy: 'Let its decoder give the times of hits, or turn triggerless off. They are recorded.',
    }));
  }

  private takeHits(part: EventPart, stream: Stream): void {
    const { firstHit, endHit } = part;
    const { doubles, words } = part.hits;
    const { arrivalMs, earlierRuns } = this.builder;
    const { timeOffsetNs } = stream.settings;
    if (this.run !== earlierRuns) this.startRun(doubles[2 * firstHit] + timeOffsetNs);
    let earliestNs = Infinity;
    for (let slot = firstHit; slot < endHit; slot++) {
      const timeNs = (doubles[2 * slot] += timeOffsetNs + this.shiftNs);
      earliestNs = Math.min(earliestNs, timeNs);
      this.latestNs = Math.max(this.latestNs, timeNs);
    }
    const { lastNs = earliestNs, planes = 0, hasFailed = false } = this.progress.get(stream) ?? {};
    if (hasFailed) this.addGaps(planes, lastNs, earliestNs);
    this.progress.set(stream, {
      source: part.source,
      arrivalMs,
      lastNs: earliestNs,
      reachedNs: Math.min(lastNs, earliestNs),
      planes: planes | part.hitPlanes,
      hasFailed: false,
    });
    this.sink.add(doubles, words, firstHit, endHit);
  }

  /** Another stream's first hit may be earlier by as much as it is waited for. */
  private startRun(firstNs: number): void {
    const startNs = this.latestNs + SECOND_NS + 1e6 * this.patienceMs;
    this.shiftNs = SECOND_NS * Math.ceil((startNs - firstNs) / SECOND_NS);
    // A clock that begins with the run is left as it is.
    if (this.run < 0) this.shiftNs = Math.min(0, this.shiftNs);
    this.run = this.builder.earlierRuns;
    this.firstArrivalMs = this.builder.arrivalMs;
    this.progress.clear();
  }

  private addGaps(planes: number, fromNs: number, toNs: number): void {
    if (fromNs < toNs) for (const plane of planesIn(planes)) this.sink.addGap?.(plane, fromNs, toNs);
  }
}
