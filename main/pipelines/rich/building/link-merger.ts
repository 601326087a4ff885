import type { StageAccount } from '../../../../common/trigger/trigger.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { BatchShape, EventBuilder, OpenBatch } from '../../../dataplane/pipeline.js';
import { workingWords } from '../layout.js';
import { EVENT, HEADER, MAX_LINKS } from './batch-layout.js';
import { LinkDecoder, type LinkFormat } from './link-decoder.js';
import { LinkQueue, MAX_DATAGRAM_WORDS, QUEUE_WORDS } from './link-queue.js';
import { SpillProfile } from './spill-profile.js';

const MAX_SPAN_TICKS = 2 ** 31 - 1;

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
  private table = new Int32Array(0);
  private readonly headTimes = new Float64Array(MAX_LINKS);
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
    if (this.table.length < EVENT.size * batch.maxEvents) this.table = new Int32Array(EVENT.size * batch.maxEvents);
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
    words.set(new Uint32Array(this.table.buffer, 0, EVENT.size * events), end);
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

  /** Takes consecutive events for which the same links have fragments; as a rule, a packet of each. */
  private merge(): void {
    const { batch, queues, headTimes, spills } = this;
    const hasClock = this.options.format === 'mgp';
    while (batch.events < batch.maxEvents) {
      let time = Infinity;
      for (let link = 0; link < MAX_LINKS; link++) time = Math.min(time, (headTimes[link] = queues[link].headTime));
      if (time === Infinity || (hasClock && time > this.completeUntil)) return;
      let [members, room, arrivalMs] = [0, batch.maxEvents - batch.events, Infinity];
      let lastTime = Math.min(this.completeUntil, spills.enter(time));
      for (let link = 0; link < MAX_LINKS; link++) {
        const { waiting, head } = queues[link];
        if (headTimes[link] > time) lastTime = Math.min(lastTime, headTimes[link] - 1);
        else {
          members |= 1 << link;
          room = Math.min(room, waiting[0].end - head);
          arrivalMs = Math.min(arrivalMs, waiting[0].arrivalMs);
        }
      }
      const spanTicks = hasClock ? Math.min(Math.max(0, lastTime - time), MAX_SPAN_TICKS) : MAX_SPAN_TICKS;
      const events = writeEvents(queues, members, room, spanTicks | 0, this.table, EVENT.size * batch.events);
      for (let link = 0; link < MAX_LINKS; link++) if (members & (1 << link)) queues[link].advance(events);
      spills.add(events);
      batch.addEvents(events, arrivalMs);
    }
  }
}

const holdsEnough = (queue: LinkQueue): boolean => queue.mergedWords >= QUEUE_WORDS / 2;

/**
 * Enters events for as long as the links in `members` agree on the timestamp, and returns how many. Written out for four
 * links, since it runs once for every event: one that is no member reads along with one that is, and is masked out.
 */
function writeEvents(
  queues: LinkQueue[],
  members: number,
  room: number,
  spanTicks: number,
  table: Int32Array,
  start: number,
): number {
  const anyMember = 31 - Math.clz32(members);
  const { timestamps: timesA, fragments: fragmentsA, head: a } = queues[members & 1 ? 0 : anyMember];
  const { timestamps: timesB, fragments: fragmentsB, head: b } = queues[members & 2 ? 1 : anyMember];
  const { timestamps: timesC, fragments: fragmentsC, head: c } = queues[members & 4 ? 2 : anyMember];
  const { timestamps: timesD, fragments: fragmentsD, head: d } = queues[members & 8 ? 3 : anyMember];
  const { size, timestamp: timestampAt, fragments: fragmentsAt } = EVENT;
  const first = timesA[a];
  let event = 0;
  for (let at = start; event < room; event++, at += size) {
    const timestamp = timesA[a + event];
    const differences =
      (timestamp ^ timesB[b + event]) | (timestamp ^ timesC[c + event]) | (timestamp ^ timesD[d + event]);
    if (differences !== 0 || ((timestamp - first) | 0) > spanTicks) break;
    table[at + timestampAt] = timestamp;
    table[at + fragmentsAt] = fragmentsA[a + event] & -(members & 1);
    table[at + fragmentsAt + 1] = fragmentsB[b + event] & -((members >> 1) & 1);
    table[at + fragmentsAt + 2] = fragmentsC[c + event] & -((members >> 2) & 1);
    table[at + fragmentsAt + 3] = fragmentsD[d + event] & -(members >> 3);
  }
  return event;
}
