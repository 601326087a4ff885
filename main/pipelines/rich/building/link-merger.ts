import type { StageAccount } from '../../../../common/trigger.js';
import type { Packet } from '../../../trigger/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../trigger/pipeline.js';
import { workingWords } from '../layout.js';
import { EVENT, HEADER, MAX_LINKS } from './batch-layout.js';
import { LinkDecoder, type LinkFormat } from './link-decoder.js';
import { LinkQueue, MAX_DATAGRAM_WORDS, QUEUE_WORDS } from './link-queue.js';
import { SpillProfile } from './spill-profile.js';

export interface MergeOptions {
  format: LinkFormat;
  links: number;
  /** How long a fragment waits for those of the other links. */
  linkTimeoutMs: number;
  detailedEvents: number;
}

export function mergedInputWords(maxEvents: number): number {
  return HEADER.size + MAX_LINKS * (QUEUE_WORDS + MAX_DATAGRAM_WORDS) + EVENT.size * maxEvents;
}

/**
 * Builds events from the links' fragments by timestamp. An event is complete once every link has reached its time, or
 * its first fragment has waited for the timeout. No hit is touched here.
 */
export class LinkMerger implements EventBuilder {
  private batch!: OpenBatch;
  private table = new Uint32Array(0);
  /** Always `MAX_LINKS`; those that no device feeds stay empty. */
  private readonly queues = Array.from({ length: MAX_LINKS }, () => new LinkQueue());
  private readonly links: LinkQueue[];
  private readonly decoder: LinkDecoder;
  private completeUntil = -Infinity;

  constructor(
    private readonly options: MergeOptions,
    private readonly spills = new SpillProfile(),
  ) {
    this.links = this.queues.slice(0, options.links);
    this.decoder = new LinkDecoder(options.format);
  }

  get isFull(): boolean {
    const { batch } = this;
    return batch.events === batch.maxEvents || (batch.events > 0 && this.links.some(holdsEnough));
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    if (this.table.length < EVENT.size * batch.maxEvents) this.table = new Uint32Array(EVENT.size * batch.maxEvents);
    this.merge();
  }

  accept(packet: Packet): void {
    const queue = this.links[packet.link];
    // By the packet's own time, so that a replay gives up on a link exactly where the run did.
    this.expire(packet.arrivalMs);
    this.decoder.decode(packet, queue);
    let reached = Infinity;
    for (const { lastTime } of this.links) reached = Math.min(reached, lastTime);
    // A queue that fills up cannot wait any longer.
    this.complete(queue.wordEnd - queue.mergedWords > QUEUE_WORDS / 4 ? queue.lastTime : reached);
    this.merge();
  }

  idle(nowMs: number): void {
    if (this.expire(nowMs)) this.merge();
  }

  endOfData(): void {
    this.idle(Infinity);
  }

  close(): BatchShape {
    const { words, events } = this.batch;
    let end = HEADER.size;
    for (let link = 0; link < MAX_LINKS; link++) {
      words[HEADER.linksAt + link] = end;
      if (link < this.links.length) end += this.queues[link].moveMergedTo(words, end);
    }
    words[HEADER.eventCount] = events;
    words[HEADER.eventsAt] = end;
    words.set(this.table.subarray(0, EVENT.size * events), end);
    return { inputWords: end + EVENT.size * events, ...workingWords(events, this.options.detailedEvents) };
  }

  accounts(): StageAccount[] {
    const { fragments: received, lateFragments: late } = this.decoder;
    const waiting = this.links.reduce((sum, { head, tail }) => sum + tail - head, 0);
    const passed = received - late - waiting;
    const dropped = { 'after its event was closed': late };
    return [this.decoder.account(), { stage: 'merging', unit: 'fragments', received, passed, waiting, dropped }];
  }

  /** True if more events are complete now. */
  private expire(nowMs: number): boolean {
    const before = this.completeUntil;
    for (const queue of this.links) this.complete(queue.lastTimeBy(nowMs - this.options.linkTimeoutMs));
    return this.completeUntil > before;
  }

  private complete(time: number): void {
    this.decoder.mergedUntil = this.completeUntil = Math.max(this.completeUntil, time);
  }

  /** Written out for four links: this loop runs once for every event. */
  private merge(): void {
    const { batch, table, completeUntil, spills } = this;
    const [a, b, c, d] = this.queues;
    let event = batch.events;
    let runArrivalMs = NaN;
    for (; event < batch.maxEvents; event++) {
      const timeA = a.times[a.head];
      const timeB = b.times[b.head];
      const timeC = c.times[c.head];
      const timeD = d.times[d.head];
      const time = earlier(earlier(timeA, timeB), earlier(timeC, timeD));
      if (time > completeUntil) break;
      spills.add(time);
      const at = EVENT.size * event;
      table[at + EVENT.level0] = 0;
      const arrivalMs = earlier(
        earlier(take(a, timeA === time, table, at, 0), take(b, timeB === time, table, at, 1)),
        earlier(take(c, timeC === time, table, at, 2), take(d, timeD === time, table, at, 3)),
      );
      if (arrivalMs === runArrivalMs) continue;
      batch.addEvents(event - batch.events, runArrivalMs);
      runArrivalMs = arrivalMs;
    }
    batch.addEvents(event - batch.events, runArrivalMs);
  }
}

const holdsEnough = (queue: LinkQueue): boolean => queue.mergedWords >= QUEUE_WORDS / 2;

/** Quicker than Math.min, which has to care about NaN and −0. */
const earlier = (one: number, other: number): number => (one < other ? one : other);

/** Enters the link's next fragment if it belongs to the event, and returns its arrival. */
function take(queue: LinkQueue, belongs: boolean, table: Uint32Array, at: number, link: number): number {
  if (!belongs) {
    table[at + EVENT.fragments + link] = 0;
    return Infinity;
  }
  const head = queue.head++;
  table[at + EVENT.timestamp] = queue.timestamps[head];
  table[at + EVENT.level0] |= queue.level0[head];
  table[at + EVENT.fragments + link] = queue.fragments[head];
  return queue.arrivalsMs[head];
}
