import { record } from '../../../dataplane/layout.js';
import type { Thinner } from '../../../dataplane/record/thinner.js';
import type { PacketLease } from '../../../dataplane/rings/packet-source.js';
import {
  ENCODING,
  FRAGMENT,
  FRAGMENT_INDEXERS,
  type FragmentFormat,
  INDEX,
  INDEX_ENTRY,
  M2EGP_HEADER_WORDS,
  MAX_DATAGRAM_BYTES,
} from '../../../formats/na62/fragment-index.js';
import { MGP_EVENT_WORDS, MGP_HEADER_WORDS } from '../../../formats/na62/mgp.js';
import type { RawPacket } from '../../../formats/raw/records.js';
import { Fifo } from '../../../runtime/fifo.js';
import { MAX_LINKS } from '../building/batch-layout.js';
import { PacketCopies } from '../building/packet-copies.js';

/** 16-bit words about one segment: a bit for each of its links, its events, and how many are kept. Their numbers follow. */
export const VERDICT = record('links', 'events', 'kept');

export const unbiasedLimit = (prescale: number): number => Math.max(1, Math.round(2 ** 30 / prescale));

/** The sample is drawn by timestamp alone, so that a replay can tell its events without a mark. */
export function isUnbiased(timestamp: number, limit: number): boolean {
  const mixed = Math.imul(timestamp ^ (timestamp >>> 16), 0x7feb352d);
  return Math.imul(mixed ^ (mixed >>> 15), 0x846ca68b) >>> 2 < limit;
}

/** At a time. Most fragments are shorter, and what follows them is overwritten: a loop of varying length is slower. */
const COPIED_WORDS = 8;

/** Writes a packet again with some of its events. */
class PacketCutter {
  private readonly words = new Int32Array(MAX_DATAGRAM_BYTES / 4 + COPIED_WORDS);
  private packet!: PacketLease;
  private eventWords = 0;
  private end = 0;
  private events = 0;

  /** Returns the number of its events. */
  open(packet: PacketLease): number {
    const { memory, indexWord } = (this.packet = packet);
    const isMerged =
      memory[indexWord + INDEX.size + INDEX_ENTRY.fragment] >>> FRAGMENT.encodingShift === ENCODING.merged;
    this.eventWords = isMerged ? M2EGP_HEADER_WORDS : MGP_EVENT_WORDS;
    this.end = isMerged ? 0 : MGP_HEADER_WORDS;
    this.events = 0;
    return memory[indexWord + INDEX.fragments];
  }

  /** Keeps the events `first + numbers[at]`, for `at` from `from` up to `to`. This loop sets the recorder's pace. */
  keep(first: number, numbers: Uint16Array, from: number, to: number): void {
    const { words, eventWords } = this;
    const { memory, indexWord, packetWord, lengthBytes } = this.packet;
    const entryWords = INDEX_ENTRY.size | 0;
    const distanceMask = FRAGMENT.distanceMask | 0;
    const distanceAt = INDEX_ENTRY.fragment | 0;
    const firstEntry = indexWord + INDEX.size + entryWords * first;
    const entriesEnd = indexWord + INDEX.size + entryWords * (memory[indexWord + INDEX.fragments] | 0);
    const packetEnd = packetWord + (lengthBytes >> 2);
    let { end } = this;
    for (let at = from; at < to; at++) {
      const entry = firstEntry + entryWords * numbers[at];
      const next = entry + entryWords;
      const start = entry - (memory[entry + distanceAt] & distanceMask) - eventWords;
      const stop = next < entriesEnd ? next - (memory[next + distanceAt] & distanceMask) - eventWords : packetEnd;
      for (let word = start, place = end; word < stop; word += COPIED_WORDS, place += COPIED_WORDS) {
        words[place] = memory[word];
        words[place + 1] = memory[word + 1];
        words[place + 2] = memory[word + 2];
        words[place + 3] = memory[word + 3];
        words[place + 4] = memory[word + 4];
        words[place + 5] = memory[word + 5];
        words[place + 6] = memory[word + 6];
        words[place + 7] = memory[word + 7];
      }
      end += stop - start;
    }
    this.end = end;
    this.events += to - from;
  }

  /** Undefined if no event was kept. */
  close(): Uint8Array | undefined {
    const { words, end, events } = this;
    const { memory, packetWord } = this.packet;
    if (events === 0) return undefined;
    if (this.eventWords === MGP_EVENT_WORDS) {
      words[0] = memory[packetWord];
      // In words, since the longest packet's bytes would not fit the field.
      words[1] = (memory[packetWord + 1] & 0xff00_0000) | (events << 16) | (4 * end > 0xffff ? end : 4 * end);
    }
    return new Uint8Array(words.buffer, 0, 4 * end);
  }
}

/** Follows the verdicts for one link. A segment never spans two of its packets. */
class LinkVerdicts {
  readonly messages = new Fifo<Uint16Array>();
  /** In the first message. */
  private at = 0;

  constructor(private readonly link: number) {}

  /** Gives the cutter the kept events of the link's next segment, which begins at `first`. Returns its length. */
  cutNext(cutter: PacketCutter, first: number): number {
    for (;;) {
      const verdicts = this.messages.first;
      if (!verdicts) throw new Error('a packet came before its verdicts');
      const start = this.at;
      const end = start + VERDICT.size + verdicts[start + VERDICT.kept];
      this.at = end < verdicts.length ? end : 0;
      if (this.at === 0) this.messages.shift();
      if ((verdicts[start + VERDICT.links] & (1 << this.link)) === 0) continue;
      cutter.keep(first, verdicts, start + VERDICT.size, end);
      return verdicts[start + VERDICT.events];
    }
  }

  /** Forgets the first messages while they say nothing of this link, as happens when it is dead. */
  skipOthers(): void {
    for (let verdicts = this.messages.first; verdicts; verdicts = this.messages.first) {
      if (verdicts[this.at + VERDICT.links] & (1 << this.link)) return;
      this.at += VERDICT.size + verdicts[this.at + VERDICT.kept];
      if (this.at < verdicts.length) continue;
      this.at = 0;
      this.messages.shift();
    }
  }
}

export default function createThinner(): Thinner {
  const links = Array.from({ length: MAX_LINKS }, (_, link) => new LinkVerdicts(link));
  const cutter = new PacketCutter();
  return {
    takeVerdicts(bytes) {
      const verdicts = new Uint16Array(bytes.slice().buffer);
      for (const link of links) {
        link.messages.push(verdicts);
        link.skipOthers();
      }
    },
    thin(packet, link) {
      const events = cutter.open(packet);
      for (let first = 0; first < events;) first += links[link].cutNext(cutter, first);
      return cutter.close();
    },
  };
}

const ONLY_THE_FIRST = Uint16Array.of(0);

/** Of a run's stored packets, only the events of its unbiased sample. */
export function* unbiasedPackets(
  packets: Iterable<RawPacket>,
  format: FragmentFormat,
  prescale: number,
): Generator<RawPacket> {
  const [copies, cutter, limit] = [
    new PacketCopies(FRAGMENT_INDEXERS[format]),
    new PacketCutter(),
    unbiasedLimit(prescale),
  ];
  let count = 0;
  for (const packet of packets) {
    copies.release(0, count);
    const lease = copies.add(packet.bytes, 0, ++count);
    const entriesAt = lease.indexWord + INDEX.size;
    for (let event = 0, events = cutter.open(lease); event < events; event++) {
      const timestamp = lease.memory[entriesAt + INDEX_ENTRY.size * event + INDEX_ENTRY.timestamp];
      if (isUnbiased(timestamp | 0, limit)) cutter.keep(event, ONLY_THE_FIRST, 0, 1);
    }
    const bytes = cutter.close();
    if (bytes) yield { ...packet, bytes: bytes.slice() };
  }
}
