import {
  decodeWords,
  encodeWords,
  INFO,
  IP_UDP_HEADER_BYTES,
  nextPacketId,
  PACKET_TYPE,
  packetHeader,
  packetIdOf,
  readTransactionHeader,
  STATUS_WORDS,
  TRANSACTION_TYPE,
  transactionHeader,
} from './codec.js';

/** A board's registers, by word address. */
export interface RegisterBus {
  /** Undefined is a bus error. */
  read(address: number): number | undefined;
  /** False is a bus error. */
  write(address: number, value: number): boolean;
}

const KEPT_REPLIES = 4;
const HISTORY_LENGTH = 4;

/** The board's side of IPbus 2.0. It has no socket: give `handle` each datagram, and send its answer back. */
export class IpbusTarget {
  private expectedId = 1;
  private readonly replies = new Map<number, Uint8Array>();
  private history = new Array<number>(HISTORY_LENGTH).fill(0);

  constructor(
    private readonly bus: RegisterBus,
    private readonly mtuBytes = 1500,
  ) {}

  /** As after a power cycle. */
  reset(): void {
    this.expectedId = 1;
    this.replies.clear();
    this.history.fill(0);
  }

  /** Undefined where the protocol answers with silence. */
  handle(request: Uint8Array): Uint8Array | undefined {
    const packet = decodeWords(request);
    if (!packet || request.length > this.mtuBytes - IP_UDP_HEADER_BYTES) return undefined;
    const { words, isLittleEndian } = packet;
    const [header] = words;
    const [id, type] = [packetIdOf(header), header & 0xf];
    if (type === PACKET_TYPE.status && !isLittleEndian && words.length === STATUS_WORDS) return this.status();
    if (type === PACKET_TYPE.resend && !isLittleEndian) return this.replies.get(id);
    if (type !== PACKET_TYPE.control || (id !== 0 && id !== this.expectedId)) return undefined;

    const reply = encodeWords(this.execute(words), isLittleEndian);
    this.history = [...this.history.slice(1), header];
    if (id !== 0) {
      this.expectedId = nextPacketId(id);
      this.replies.set(id, reply);
      if (this.replies.size > KEPT_REPLIES) this.replies.delete([...this.replies.keys()][0]);
    }
    return reply;
  }

  private status(): Uint8Array {
    const expected = packetHeader(this.expectedId, PACKET_TYPE.control);
    const state = [packetHeader(0, PACKET_TYPE.status), this.mtuBytes, KEPT_REPLIES, expected];
    // The traffic history stays empty; every control packet received has been answered.
    return encodeWords([...state, 0, 0, 0, 0, ...this.history, ...this.history]);
  }

  /** Stops at the first transaction that fails. */
  private execute(request: number[]): number[] {
    const reply = [request[0]];
    for (let at = 1; at < request.length;) {
      const header = readTransactionHeader(request[at]);
      const end = at + 2 + operandCount(header.type, header.words);
      if (header.version !== 2 || header.info !== INFO.request || !(end <= request.length)) {
        reply.push(transactionHeader({ ...header, words: 0, info: INFO.badHeader }));
        break;
      }
      const data: number[] = [];
      const outcome = this.transact(header.type, request[at + 1], header.words, request.slice(at + 2, end), data);
      reply.push(transactionHeader({ ...header, ...outcome }), ...data);
      if (outcome.info !== INFO.success) break;
      at = end;
    }
    return reply;
  }

  private transact(
    type: number,
    address: number,
    count: number,
    operands: number[],
    data: number[],
  ): { words: number; info: number } {
    const { read, write, writePort, modifyBits, modifySum } = TRANSACTION_TYPE;
    const step = type === read || type === write ? 1 : 0;
    for (let words = 0; words < count; words++) {
      const at = address + step * words;
      let written = type === write || type === writePort ? operands[words] : undefined;
      if (written === undefined) {
        const value = this.bus.read(at);
        if (value === undefined) return { words, info: INFO.readError };
        if (type === modifyBits) written = (value & operands[0]) | operands[1];
        if (type === modifySum) written = value + operands[0];
        data.push(value);
      }
      if (written !== undefined && !this.bus.write(at, written >>> 0)) {
        data.length = 0;
        return { words, info: INFO.writeError };
      }
    }
    return { words: count, info: INFO.success };
  }
}

/** Words after the address; NaN if the header makes no sense. */
function operandCount(type: number, words: number): number {
  if (type === TRANSACTION_TYPE.read || type === TRANSACTION_TYPE.readPort) return 0;
  if (type === TRANSACTION_TYPE.write || type === TRANSACTION_TYPE.writePort) return words;
  if (type === TRANSACTION_TYPE.modifyBits && words === 1) return 2;
  return type === TRANSACTION_TYPE.modifySum && words === 1 ? 1 : NaN;
}
