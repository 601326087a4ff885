import { packetWords } from '../../../dataplane/rings/link-rings.js';
import type { PacketLease, PacketLender } from '../../../dataplane/rings/packet-source.js';
import type { PacketIndexer } from '../../../formats/link-format.js';
import { MAX_DATAGRAM_BYTES } from '../../../formats/na62/fragment-index.js';
import { MAX_LINKS } from './batch-layout.js';

const CHUNK_WORDS = 2 ** 17;

interface Chunk {
  memory: Uint32Array;
  end: number;
  /** The link's count of packets, with the last that lies here. */
  packets: number;
}

/** Does for packets from files what the receivers do for live ones: keeps each with its index until it is released. */
export class PacketCopies implements PacketLender {
  private readonly chunks: Chunk[][] = Array.from({ length: MAX_LINKS }, () => []);
  private readonly spare: Uint32Array[] = [];

  constructor(private readonly indexer: PacketIndexer) {}

  /** `packets` is the link's count with this one. */
  add(bytes: Uint8Array, link: number, packets: number): PacketLease {
    // The indexer refuses a longer one by its length alone.
    const stored = bytes.subarray(0, MAX_DATAGRAM_BYTES);
    const chunks = this.chunks[link];
    const room = packetWords(stored.length) + this.indexer.maxWords(stored.length);
    if ((chunks.at(-1)?.end ?? CHUNK_WORDS) + room > CHUNK_WORDS) {
      chunks.push({ memory: this.spare.pop() ?? new Uint32Array(CHUNK_WORDS), end: 0, packets });
    }
    const chunk = chunks[chunks.length - 1];
    const { memory, end: packetWord } = chunk;
    const indexWord = packetWord + packetWords(stored.length);
    new Uint8Array(memory.buffer).set(stored, 4 * packetWord);
    chunk.end = indexWord + this.indexer.write(new Int32Array(memory.buffer), packetWord, bytes.length, indexWord);
    chunk.packets = packets;
    return { memory, packetWord, lengthBytes: bytes.length, indexWord, lender: this };
  }

  lend(): void {}

  release(link: number, packets: number): void {
    const chunks = this.chunks[link];
    while (chunks.length > 1 && chunks[0].packets <= packets) this.spare.push(chunks.splice(0, 1)[0].memory);
  }
}
