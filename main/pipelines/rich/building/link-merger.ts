import type { StageAccount } from '../../../../common/trigger/trigger.js';
import {
  type BatchShape,
  type EventBuilder,
  MAX_UNDRAINED_BATCHES,
  type OpenBatch,
} from '../../../dataplane/pipeline.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { FragmentFormat } from '../../../formats/na62/fragment-index.js';
import { Fifo } from '../../../runtime/fifo.js';
import { MAX_LINKS } from './batch-layout.js';
import { LinkDecoder } from './link-decoder.js';
import { LinkQueue, type WaitingPacket } from './link-queue.js';
import { MergedBatch } from './merged-batch.js';
import { SpillProfile } from './spill-profile.js';

const MAX_SPAN_TICKS = 2 ** 31 - 1;
/** A link with more than this cannot wait any longer for the others, or its ring would fill. */
const MAX_WAITING_BYTES = 2 ** 23;
const MAX_BATCH_WORDS = 2 ** 20;
/** More follow while a drain is under way. */
const SPARE_BATCHES = MAX_UNDRAINED_BATCHES + 32;

export interface MergeOptions {
  format: FragmentFormat;
  links: number;
  /** How long a fragment waits for those of the other links. */
  linkTimeoutMs: number;
  detailedEvents: number;
}

/**
 * Builds events from the links' fragments by timestamp. An event is complete once every link has reached its time, or
 * its first fragment has waited for the timeout. Nothing is copied here, and where the links' packets hold the same
 * events, their digests say so and no single event is looked at.
 */
export class LinkMerger implements EventBuilder {
  private readonly options: MergeOptions;
  private batch!: OpenBatch;
  private readonly spare = new Fifo<MergedBatch>();
  private merged = this.newBatch();
  /** Batches that have been closed, and not yet given back. */
  private lentBatches = 0;
  private readonly headTimes = new Float64Array(MAX_LINKS);
  private readonly links: LinkQueue[];
  private readonly decoder: LinkDecoder;
  private completeUntil = -Infinity;
  /** As an argument it would be allocated. */
  private nowMs = NaN;

  constructor(
    { format, links, linkTimeoutMs, detailedEvents }: MergeOptions,
    private readonly spills = new SpillProfile(),
  ) {
    // Always of one shape, or the code that the warm-up has compiled would be thrown away.
    this.options = { format, links, linkTimeoutMs, detailedEvents };
    this.links = Array.from({ length: links }, () => new LinkQueue());
    this.decoder = new LinkDecoder(format);
    // Making them as they are needed would delay a run's first decisions.
    while (this.spare.length < SPARE_BATCHES) this.spare.push(this.createBatch());
  }

  get isFull(): boolean {
    return this.batch.events === this.batch.maxEvents || this.merged.inputWords >= MAX_BATCH_WORDS;
  }

  open(batch: OpenBatch): void {
    this.batch = batch;
    this.merge();
  }

  accept(packet: Packet): void {
    const { links } = this;
    const queue = links[packet.link];
    // By the packet's own time, so that a replay gives up on a link exactly where the run did.
    this.nowMs = packet.takenMs ?? packet.arrivalMs;
    this.expire();
    this.decoder.decode(packet, queue);
    let reached = Infinity;
    for (let link = 0; link < links.length; link++) reached = Math.min(reached, links[link].lastTime);
    // Complete events that are not merged yet do not count, since a replay may have more of them than the run had.
    const isCrowded =
      queue.waitingBytes > MAX_WAITING_BYTES && queue.bytesAfter(this.completeUntil) > MAX_WAITING_BYTES;
    this.complete(isCrowded ? queue.lastTime : reached);
    this.merge();
    // Packets that give no event are otherwise released by the next batch, which may never come.
    if (this.lentBatches === 0 && this.merged.events === 0) queue.lender?.release(packet.link, queue.finishedPackets);
  }

  idle(nowMs: number): void {
    this.nowMs = nowMs;
    if (this.expire()) this.merge();
  }

  endOfData(): void {
    this.idle(Infinity);
  }

  finishedPackets(): number {
    const { links } = this;
    let count = this.decoder.packets;
    for (let link = 0; link < links.length; link++)
      count = Math.min(count, links[link].waiting.first?.allBefore ?? count);
    return count;
  }

  close(): BatchShape {
    const { merged, links } = this;
    merged.close(this.options.detailedEvents);
    for (let link = 0; link < links.length; link++) merged.finishedPackets[link] = links[link].finishedPackets;
    this.lentBatches++;
    this.merged = this.newBatch();
    return merged;
  }

  accounts(): StageAccount[] {
    const { fragments: received, lateFragments: late } = this.decoder;
    const waiting = this.links.reduce((sum, { waitingFragments }) => sum + waitingFragments, 0);
    const passed = received - late - waiting;
    const dropped = { 'after its event was closed': late };
    return [this.decoder.account(), { stage: 'merging', unit: 'fragments', received, passed, waiting, dropped }];
  }

  private newBatch(): MergedBatch {
    const batch = this.spare.shift() ?? this.createBatch();
    batch.clear();
    return batch;
  }

  private createBatch(): MergedBatch {
    return new MergedBatch((batch) => this.takeBack(batch));
  }

  private takeBack(batch: MergedBatch): void {
    const { links } = this;
    const isLast = --this.lentBatches === 0 && this.merged.events === 0;
    for (let link = 0; link < links.length; link++) {
      links[link].lender?.release(link, isLast ? links[link].finishedPackets : batch.finishedPackets[link]);
    }
    this.spare.push(batch);
  }

  /** True if more events are complete now. */
  private expire(): boolean {
    const { links, completeUntil: before } = this;
    for (let link = 0; link < links.length; link++) {
      const head = links[link].waiting.first;
      if (head && head.takenMs <= this.nowMs - this.options.linkTimeoutMs) this.stopWaiting(links[link]);
    }
    return this.completeUntil > before;
  }

  private stopWaiting(queue: LinkQueue): void {
    this.complete(queue.lastTimeBy(this.nowMs - this.options.linkTimeoutMs));
  }

  private complete(time: number): void {
    this.decoder.mergedUntil = this.completeUntil = Math.max(this.completeUntil, time);
  }

  /** Takes consecutive events for which the same links have fragments; as a rule, a packet of each. */
  private merge(): void {
    const { batch, links, headTimes, spills } = this;
    const hasClock = this.options.format === 'mgp';
    while (!this.isFull) {
      let time = Infinity;
      for (let link = 0; link < links.length; link++) time = Math.min(time, (headTimes[link] = links[link].headTime));
      if (time === Infinity || (hasClock && time > this.completeUntil)) return;
      let members = 0;
      let events = batch.maxEvents - batch.events;
      let arrivalMs = Infinity;
      let lastTime = Math.min(this.completeUntil, spills.enter(time));
      let lead: WaitingPacket | undefined;
      for (let link = 0; link < links.length; link++) {
        if (headTimes[link] > time) lastTime = Math.min(lastTime, headTimes[link] - 1);
        else {
          const packet = links[link].waiting.at(0);
          members |= 1 << link;
          arrivalMs = Math.min(arrivalMs, packet.arrivalMs);
          events = Math.min(events, packet.fragments - packet.next);
          if (!lead) lead = packet;
          else if (!lead.isInStepWith(packet)) events = agreeing(lead, packet, events);
        }
      }
      if (hasClock) events = within(lead!, Math.min(Math.max(0, lastTime - time), MAX_SPAN_TICKS) | 0, events);
      this.merged.addSegment(links, members, events);
      for (let link = 0; link < links.length; link++) if (members & (1 << link)) links[link].advance(events);
      spills.add(events);
      batch.addEvents(events, arrivalMs);
    }
  }
}

/** For how many of the next fragments, up to `most`, two packets have the same timestamps. */
function agreeing(one: WaitingPacket, other: WaitingPacket, most: number): number {
  let count = 0;
  while (count < most && one.timestamp(one.next + count) === other.timestamp(other.next + count)) count++;
  return count;
}

/** How many of the packet's next fragments, up to `most`, come at most `spanTicks` after the first of them. */
function within(packet: WaitingPacket, spanTicks: number, most: number): number {
  const first = packet.timestamp(packet.next);
  if (((packet.timestamp(packet.next + most - 1) - first) | 0) <= spanTicks) return most;
  let count = 1;
  while (((packet.timestamp(packet.next + count) - first) | 0) <= spanTicks) count++;
  return count;
}
