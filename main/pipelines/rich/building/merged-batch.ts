import { listWithRoom, NO_WORDS, PiecedInput } from '../../../dataplane/pieced-input.js';
import type { BatchShape, DecidedBatch } from '../../../dataplane/pipeline.js';
import { workingWords } from '../layout.js';
import { HEADER, MAX_LINKS, SEGMENT } from './batch-layout.js';
import type { LinkQueue, WaitingPacket } from './link-queue.js';

/** Uploading this much between two packets costs less than a piece of its own does. */
const MAX_GAP_WORDS = 2048;

/** A batch of merged events. It lists its segments; the packets stay where they are until it is given back. */
export class MergedBatch extends PiecedInput implements BatchShape {
  readonly pieces: MergedBatch = this;
  inputWords = 0;
  scratchWords = 0;
  resultWords = 0;
  events = 0;
  segments = 0;
  /** By segment: its events, a bit for each link that has fragments of them, and where one such link's entries begin. */
  readonly segmentEvents = listWithRoom(0);
  readonly segmentLinks = listWithRoom(0);
  readonly entryMemories = listWithRoom(NO_WORDS);
  readonly entryWords = listWithRoom(0);
  /** By link: how many of its first packets no later batch needs. */
  readonly finishedPackets = new Float64Array(MAX_LINKS);
  /** By segment and link, and by piece. */
  private readonly segmentPieces = listWithRoom(0, 16 * MAX_LINKS);
  private readonly pieceStarts = listWithRoom(0);
  private readonly lastPieces = new Int32Array(MAX_LINKS);

  constructor(private readonly onGivenBack: (batch: MergedBatch) => void) {
    super();
  }

  clear(): void {
    this.count = this.events = this.segments = this.inputWords = 0;
    this.lastPieces.fill(-1);
  }

  /** The next `events` fragments of the first waiting packet of each link in `links`. */
  addSegment(queues: LinkQueue[], links: number, events: number): void {
    const segment = this.segments++;
    const at = HEADER.size + SEGMENT.size * segment;
    if (at + SEGMENT.size > this.head.length) this.growHead();
    this.head[at + SEGMENT.firstEvent] = this.events;
    this.events += events;
    this.inputWords += SEGMENT.size;
    this.segmentEvents[segment] = events;
    this.segmentLinks[segment] = links;
    for (let link = 0; link < MAX_LINKS; link++) {
      const packet = links & (1 << link) ? queues[link].waiting.first : undefined;
      this.segmentPieces[MAX_LINKS * segment + link] = packet ? this.pieceWith(packet, link) : -1;
      this.head[at + SEGMENT.entries + link] = packet ? packet.entryWord(packet.next) : 0;
      if (!packet) continue;
      this.entryMemories[segment] = packet.memory;
      this.entryWords[segment] = packet.entryWord(packet.next);
    }
  }

  /** Only now is it known where each piece will lie in the input. */
  close(detailedEvents: number): void {
    const { head, pieceStarts, segments } = this;
    head[HEADER.eventCount] = this.events;
    head[HEADER.segmentCount] = segments;
    this.inputWords = this.headWords = HEADER.size + SEGMENT.size * segments;
    for (let piece = 0; piece < this.count; piece++) {
      pieceStarts[piece] = this.inputWords;
      this.inputWords += this.lengths[piece];
    }
    for (let segment = 0; segment < segments; segment++) {
      const entriesAt = HEADER.size + SEGMENT.size * segment + SEGMENT.entries;
      for (let link = 0; link < MAX_LINKS; link++) {
        const piece = this.segmentPieces[MAX_LINKS * segment + link];
        if (piece >= 0) head[entriesAt + link] += pieceStarts[piece] - this.fromWords[piece];
      }
    }
    const { scratchWords, resultWords } = workingWords(this.events, detailedEvents);
    this.scratchWords = scratchWords;
    this.resultWords = resultWords;
  }

  giveBack(): void {
    this.onGivenBack(this);
  }

  /** A link's packets mostly follow each other in its ring, and then share a piece. */
  private pieceWith(packet: WaitingPacket, link: number): number {
    const { memory, packetWord } = packet;
    const end = packet.entryWord(packet.fragments);
    let piece = this.lastPieces[link];
    const isNear =
      piece >= 0 &&
      this.memories[piece] === memory &&
      packetWord >= this.fromWords[piece] &&
      packetWord <= this.fromWords[piece] + this.lengths[piece] + MAX_GAP_WORDS;
    if (!isNear) piece = this.lastPieces[link] = this.add(memory, packetWord, 0);
    const growth = Math.max(0, end - this.fromWords[piece] - this.lengths[piece]);
    this.lengths[piece] += growth;
    this.inputWords += growth;
    return piece;
  }

  private growHead(): void {
    const larger = new Uint32Array(4 * this.head.length);
    larger.set(this.head);
    this.head = larger;
  }
}

/** The live pipeline's batches are all of this kind. */
export const mergedOf = ({ pieces }: DecidedBatch): MergedBatch => pieces as MergedBatch;
