import type { StageAccount } from '../../../../common/trigger/trigger.js';
import {
  MGP_EVENT_WORDS,
  MGP_FAULTS,
  MGP_FORMAT,
  MGP_HEADER_WORDS,
  type MgpFault,
  mgpHeaderFault,
  RESTART_TICKS,
  WRAP_TICKS,
} from '../../../formats/na62/mgp.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import { ENCODING, FRAGMENT, fragmentWord } from './batch-layout.js';
import { type LinkQueue, MAX_DATAGRAM_WORDS } from './link-queue.js';

export type LinkFormat = 'mgp' | 'm2egp';

/** A link that returns after a pause belongs with the others if it is at most this far ahead of them. */
const AHEAD_TICKS = 2 ** 24;
const M2EGP_HEADER_WORDS = 4;
const M2EGP_MARKER = 0xffff;

type Fault = MgpFault | 'too long' | 'no event marker';

/** Checks packets, and puts them in their links' queues with their fragments indexed on one rising clock. */
export class LinkDecoder {
  /** Fragments up to this time have been given to a batch, so more of them come too late. */
  mergedUntil = -Infinity;
  fragments = 0;
  lateFragments = 0;
  private packets = 0;
  private newestTime = 0;
  private readonly faults: Partial<Record<Fault, number>> = Object.fromEntries(MGP_FAULTS.map((fault) => [fault, 0]));

  constructor(private readonly format: LinkFormat) {}

  decode({ bytes, arrivalMs }: Packet, queue: LinkQueue): void {
    this.packets++;
    let fault: Fault | undefined = bytes.length > 4 * MAX_DATAGRAM_WORDS ? 'too long' : undefined;
    if (this.format === 'mgp') fault ??= mgpHeaderFault(bytes);
    else if (bytes.length % 16 !== 0 || bytes.length === 0) fault ??= 'wrong length';
    if (!fault) {
      queue.bytes.set(bytes, 4 * queue.wordEnd);
      const words = bytes.length >>> 2;
      fault = this.format === 'mgp' ? this.indexMgp(queue, words, arrivalMs) : this.indexM2egp(queue, words, arrivalMs);
    }
    if (fault) this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  account(): StageAccount {
    const { packets: received, faults } = this;
    const passed = received - Object.values(faults).reduce((sum, count) => sum + count, 0);
    return { stage: 'decoder', unit: 'packets', received, passed, waiting: 0, dropped: { ...faults } };
  }

  private indexMgp(queue: LinkQueue, wordCount: number, arrivalMs: number): Fault | undefined {
    const { timestamps, tail } = queue;
    const events = (queue.words[queue.wordEnd + 1] >>> 16) & 0xff;
    const fault = walkMgp(queue, wordCount, events);
    if (fault || events === 0) return fault;
    const spanTicks = (timestamps[tail + events - 1] - timestamps[tail]) | 0;
    const firstTime = this.timeOf(timestamps[tail] >>> 0, queue);
    const lateTicks = Math.max(this.mergedUntil, queue.lastTime) - firstTime;
    let late = 0;
    while (late < events && ((timestamps[tail + late] - timestamps[tail]) | 0) <= lateTicks) late++;
    if (late > 0) for (const index of [timestamps, queue.fragments]) index.copyWithin(tail, tail + late, tail + events);
    this.fragments += events;
    this.lateFragments += late;
    const lastTime = firstTime + spanTicks;
    queue.lastTime = Math.max(queue.lastTime, lastTime);
    this.newestTime = Math.max(this.newestTime, lastTime);
    queue.commit(wordCount, { end: tail + events - late, lastTime, arrivalMs });
    return undefined;
  }

  /** These events are whole, and their timestamps in any order, so packets are simply counted. */
  private indexM2egp(queue: LinkQueue, wordCount: number, arrivalMs: number): Fault | undefined {
    const { words } = queue;
    const end = queue.wordEnd + wordCount;
    let [at, tail] = [queue.wordEnd, queue.tail];
    for (; at < end; tail++) {
      if (words[at + 1] >>> 16 !== M2EGP_MARKER) return 'no event marker';
      const hits = (words[at + 1] >>> 8) & 0xff;
      queue.timestamps[tail] = words[at];
      at += M2EGP_HEADER_WORDS;
      // They have no level-0 word.
      words[at - 1] = 0;
      queue.fragments[tail] = fragmentWord(at, hits, ENCODING.packed);
      at += 4 * Math.ceil(hits / 8);
    }
    if (at > end) return 'events overrun the packet';
    this.fragments += tail - queue.tail;
    queue.commit(wordCount, { end: tail, lastTime: (queue.lastTime = ++this.newestTime), arrivalMs });
    return undefined;
  }

  /** Counts wraps and spills per link. A link that was passed over rejoins the others, also after a corrupt time. */
  private timeOf(timestamp: number, { lastTime }: LinkQueue): number {
    let laps = Math.max(0, Math.floor(lastTime / WRAP_TICKS));
    if (laps * WRAP_TICKS + timestamp < lastTime - RESTART_TICKS) laps++;
    const wasPassedOver = lastTime < this.mergedUntil;
    if (wasPassedOver && timestamp <= (this.newestTime % WRAP_TICKS) + AHEAD_TICKS) {
      laps = Math.max(laps, Math.floor(this.newestTime / WRAP_TICKS));
    }
    return laps * WRAP_TICKS + timestamp;
  }
}

/** Indexes the fragments of the packet at the queue's end. This loop runs once for every fragment: whole numbers only. */
function walkMgp(queue: LinkQueue, wordCount: number, events: number): Fault | undefined {
  const { words, timestamps, fragments, wordEnd, tail } = queue;
  const end = wordEnd + wordCount;
  const pairs = ((words[wordEnd] >>> 16) & 0xff) === MGP_FORMAT.plain ? 1 : 0;
  const encodingBits = fragmentWord(0, 0, pairs ? ENCODING.packed : ENCODING.upperHalf);
  // Imported constants would be looked up again in every round.
  const { maxHits, hitsShift } = FRAGMENT;
  const eventWords = MGP_EVENT_WORDS;
  let at = wordEnd + MGP_HEADER_WORDS;
  const first = words[at];
  let last = first;
  let backwards = 0;
  for (let fragment = tail; fragment < tail + events; fragment++) {
    if (at + eventWords > end) return 'events overrun the packet';
    const timestamp = words[at];
    const hits = words[at + 1] & 0xffff;
    // Against the first too, or steps that each rise could go round the clock.
    backwards |= (timestamp - last) | (timestamp - first);
    timestamps[fragment] = last = timestamp;
    at += eventWords;
    fragments[fragment] = at | ((hits < maxHits ? hits : maxHits) << hitsShift) | encodingBits;
    at += (hits + pairs) >> pairs;
  }
  if (at !== end) return at > end ? 'events overrun the packet' : 'wrong length';
  return backwards < 0 ? 'times out of order' : undefined;
}
