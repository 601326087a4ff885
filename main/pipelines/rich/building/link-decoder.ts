import type { StageAccount } from '../../../../common/trigger.js';
import {
  hitWordsOf,
  MGP_EVENT_WORDS,
  MGP_FAULTS,
  MGP_FORMAT,
  MGP_HEADER_WORDS,
  type MgpFault,
  mgpHeaderFault,
  RESTART_TICKS,
  WRAP_TICKS,
} from '../../../formats/na62/mgp.js';
import type { Packet } from '../../../trigger/packet-source.js';
import { ENCODING, fragmentWord } from './batch-layout.js';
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
    if (!fault) return;
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
    queue.commit(0, queue.tail, arrivalMs);
  }

  account(): StageAccount {
    const { packets: received, faults } = this;
    const passed = received - Object.values(faults).reduce((sum, count) => sum + count, 0);
    return { stage: 'decoder', unit: 'packets', received, passed, waiting: 0, dropped: { ...faults } };
  }

  private indexMgp(queue: LinkQueue, wordCount: number, arrivalMs: number): Fault | undefined {
    const { words, times, timestamps, level0, fragments } = queue;
    const start = queue.wordEnd;
    const end = start + wordCount;
    const format = (words[start] >>> 16) & 0xff;
    const encoding = format === MGP_FORMAT.plain ? ENCODING.packed : ENCODING.upperHalf;
    const events = (words[start + 1] >>> 16) & 0xff;
    const tooLate = Math.max(this.mergedUntil, queue.lastTime);
    let at = start + MGP_HEADER_WORDS;
    let tail = queue.tail;
    let last = words[at];
    let time = this.timeOf(last, queue);
    for (let event = 0; event < events; event++) {
      if (at + MGP_EVENT_WORDS > end) return 'events overrun the packet';
      const timestamp = words[at];
      const step = (timestamp - last) | 0;
      if (step < 0) return 'times out of order';
      const counts = words[at + 1];
      at += MGP_EVENT_WORDS;
      times[tail] = time += step;
      timestamps[tail] = last = timestamp;
      level0[tail] = counts >>> 16;
      fragments[tail] = fragmentWord(at, counts & 0xffff, encoding);
      if (time > tooLate) tail++;
      at += hitWordsOf(counts & 0xffff, format);
    }
    if (at !== end) return at > end ? 'events overrun the packet' : 'wrong length';
    this.fragments += events;
    this.lateFragments += events - (tail - queue.tail);
    if (events > 0) this.newestTime = Math.max(this.newestTime, (queue.lastTime = Math.max(queue.lastTime, time)));
    queue.commit(wordCount, tail, arrivalMs);
    return undefined;
  }

  /** These events are whole, so their order of arrival serves as their time. */
  private indexM2egp(queue: LinkQueue, wordCount: number, arrivalMs: number): Fault | undefined {
    const { words } = queue;
    const end = queue.wordEnd + wordCount;
    let [at, tail, time] = [queue.wordEnd, queue.tail, this.newestTime];
    for (; at < end; tail++) {
      if (words[at + 1] >>> 16 !== M2EGP_MARKER) return 'no event marker';
      const hits = (words[at + 1] >>> 8) & 0xff;
      queue.times[tail] = ++time;
      queue.timestamps[tail] = words[at];
      queue.level0[tail] = 0;
      queue.fragments[tail] = fragmentWord(at + M2EGP_HEADER_WORDS, hits, ENCODING.packed);
      at += M2EGP_HEADER_WORDS + 4 * Math.ceil(hits / 8);
    }
    if (at > end) return 'events overrun the packet';
    this.fragments += tail - queue.tail;
    queue.lastTime = this.newestTime = time;
    queue.commit(wordCount, tail, arrivalMs);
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
