/** IPbus 2.0 headers. */
export const PACKET_TYPE = { control: 0, status: 1, resend: 2 } as const;
export const TRANSACTION_TYPE = { read: 0, write: 1, readPort: 2, writePort: 3, modifyBits: 4, modifySum: 5 } as const;
export type TransactionKind = keyof typeof TRANSACTION_TYPE;
export const INFO = {
  success: 0,
  badHeader: 1,
  readError: 4,
  writeError: 5,
  readTimeout: 6,
  writeTimeout: 7,
  request: 0xf,
} as const;

export const STATUS_WORDS = 16;
export const MAX_TRANSACTION_WORDS = 255;
/** A status reply's MTU includes the IP and UDP headers. */
export const IP_UDP_HEADER_BYTES = 28;

export function packetHeader(id: number, type: number): number {
  return 0x200000f0 | (id << 8) | type;
}

export function packetIdOf(header: number): number {
  return (header >>> 8) & 0xffff;
}

/** Id 0 is for packets outside the sequence. */
export function nextPacketId(id: number): number {
  return id === 0xffff ? 1 : id + 1;
}

export interface TransactionHeader {
  id: number;
  words: number;
  type: number;
  info: number;
}

export function transactionHeader({ id, words, type, info }: TransactionHeader): number {
  return 0x20000000 | ((id & 0xfff) << 16) | (words << 8) | (type << 4) | info;
}

export function readTransactionHeader(word: number): TransactionHeader & { version: number } {
  return {
    version: word >>> 28,
    id: (word >>> 16) & 0xfff,
    words: (word >>> 8) & 0xff,
    type: (word >>> 4) & 0xf,
    info: word & 0xf,
  };
}

export function encodeWords(words: readonly number[], isLittleEndian = false): Uint8Array {
  const view = new DataView(new ArrayBuffer(4 * words.length));
  words.forEach((word, index) => view.setUint32(4 * index, word, isLittleEndian));
  return new Uint8Array(view.buffer);
}

/** Takes the byte order from the packet header. Undefined if this is not IPbus 2.0. */
export function decodeWords(bytes: Uint8Array): { words: number[]; isLittleEndian: boolean } | undefined {
  if (bytes.length === 0 || bytes.length % 4 !== 0) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittleEndian = [false, true].find((order) => (view.getUint32(0, order) & 0xff0000f0) === 0x200000f0);
  if (isLittleEndian === undefined) return undefined;
  const words = Array.from({ length: bytes.length / 4 }, (_, index) => view.getUint32(4 * index, isLittleEndian));
  return { words, isLittleEndian };
}
