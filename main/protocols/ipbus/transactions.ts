import { type Register, WHOLE_WORD } from './address-table.js';
import { MAX_TRANSACTION_WORDS, type TransactionKind } from './codec.js';

export interface Transaction {
  kind: TransactionKind;
  address: number;
  /** How many are read or written; 1 for the modifying kinds. */
  words: number;
  /** The data to write, the AND and OR terms, or the addend. */
  operands: readonly number[];
}

/** A transaction, or as much of it as fits in a packet. */
export interface Piece extends Transaction {
  /** Index of the whole transaction. */
  of: number;
}

export function readOf({ path, address, mode, size, isReadable }: Register, words = 1): Transaction {
  if (!isReadable) throw new Error(`${path} cannot be read`);
  if (words > size) throw new Error(`${path} holds ${size} words, not ${words}`);
  return { kind: mode === 'port' ? 'readPort' : 'read', address, words, operands: [] };
}

export function fieldOf({ mask, shift }: Register, word: number): number {
  return (word & mask) >>> shift;
}

/** A masked register is changed in one step on the board, so its neighbours in the word keep their values. */
export function writeOf(
  { path, address, mask, shift, mode, size, isWritable }: Register,
  values: readonly number[],
): Transaction {
  if (!isWritable) throw new Error(`${path} cannot be written`);
  if (values.length > size) throw new Error(`${path} holds ${size} words, not ${values.length}`);
  const unfit = values.find((value) => ((value << shift) & mask) >>> shift !== value);
  if (unfit !== undefined) throw new Error(`${unfit} does not fit in ${path}`);
  if (mask !== WHOLE_WORD) return { kind: 'modifyBits', address, words: 1, operands: [~mask, values[0] << shift] };
  return { kind: mode === 'port' ? 'writePort' : 'write', address, words: values.length, operands: values };
}

export function isWrite({ kind }: Transaction): boolean {
  return kind === 'write' || kind === 'writePort';
}

/** Keeps their order, and both each request and its reply within `packetWords`. */
export function splitIntoPackets(transactions: readonly Transaction[], packetWords: number): Piece[][] {
  const packets: Piece[][] = [];
  let [requestRoom, replyRoom] = [0, 0];
  transactions.forEach((whole, of) => {
    for (let done = 0; done < whole.words;) {
      // The least that any kind needs: header, address and two operands out; header and one word back.
      if (requestRoom < 4 || replyRoom < 2) {
        packets.push([]);
        requestRoom = replyRoom = packetWords - 1;
      }
      const words = Math.min(
        whole.words - done,
        MAX_TRANSACTION_WORDS,
        isWrite(whole) ? requestRoom - 2 : replyRoom - 1,
      );
      const operands = isWrite(whole) ? whole.operands.slice(done, done + words) : whole.operands;
      const address = whole.address + (whole.kind === 'read' || whole.kind === 'write' ? done : 0);
      packets[packets.length - 1].push({ kind: whole.kind, address, words, operands, of });
      requestRoom -= 2 + operands.length;
      replyRoom -= 1 + (isWrite(whole) ? 0 : words);
      done += words;
    }
  });
  return packets;
}
