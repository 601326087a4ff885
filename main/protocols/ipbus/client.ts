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
import { isWrite, type Piece, splitIntoPackets, type Transaction } from './transactions.js';
import type { IpbusLink } from './udp-link.js';

const MAX_PACKET_BYTES = 1400;
const MIN_PACKET_BYTES = 4 * STATUS_WORDS;
const STATUS_HEADER = packetHeader(0, PACKET_TYPE.status);

const FAILURES: Record<number, string> = {
  [INFO.badHeader]: 'a bad header',
  [INFO.readError]: 'a bus error on reading',
  [INFO.writeError]: 'a bus error on writing',
  [INFO.readTimeout]: 'a bus timeout on reading',
  [INFO.writeTimeout]: 'a bus timeout on writing',
};

/** The board has lost our place in the sequence. Whether the last packet was carried out is not known. */
export class IpbusRestartError extends Error {}

interface TargetStatus {
  expectedId: number;
  packetWords: number;
}

/** IPbus 2.0 with its loss recovery: every transaction is carried out once, or an error is thrown. */
export class IpbusClient {
  /** Packets whose reply did not come in time. */
  recoveries = 0;
  private target: TargetStatus | undefined;
  private transactionId = 0;
  private lastDispatch: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly link: IpbusLink,
    /** Rounds of recovery before the board counts as gone. */
    private readonly attempts = 6,
  ) {}

  /** The words that each transaction read; a modifying one gives the old value. Calls do not interleave. */
  dispatch(transactions: readonly Transaction[]): Promise<number[][]> {
    const results = this.lastDispatch.then(() => this.carryOut(transactions));
    this.lastDispatch = results.catch(() => (this.target = undefined));
    return results;
  }

  private async carryOut(transactions: readonly Transaction[]): Promise<number[][]> {
    for (let attempt = 0; !this.target && attempt < this.attempts; attempt++) this.target = await this.askStatus();
    const { target } = this;
    if (!target) throw this.silence();
    const results = transactions.map((): number[] => []);
    for (const pieces of splitIntoPackets(transactions, target.packetWords)) {
      const firstId = this.transactionId;
      const body = pieces.flatMap(({ kind, address, words, operands }, index) => [
        transactionHeader({ id: firstId + index, words, type: TRANSACTION_TYPE[kind], info: INFO.request }),
        address,
        ...operands,
      ]);
      this.transactionId = (firstId + pieces.length) & 0xfff;
      const reply = await this.deliver(target.expectedId, body);
      target.expectedId = nextPacketId(target.expectedId);
      this.readReply(reply, pieces, firstId, results);
    }
    return results;
  }

  private async deliver(id: number, body: number[]): Promise<number[]> {
    const header = packetHeader(id, PACKET_TYPE.control);
    let reply = await this.exchange([header, ...body], header);
    if (!reply) this.recoveries++;
    let strangeStatuses = 0;
    for (let attempt = 0; !reply && attempt < this.attempts; attempt++) {
      const expectedId = (await this.askStatus())?.expectedId;
      if (expectedId === undefined) continue;
      if (expectedId === id) reply = await this.exchange([header, ...body], header);
      else if (expectedId === nextPacketId(id))
        reply = await this.exchange([packetHeader(id, PACKET_TYPE.resend)], header);
      // One alone may be a late answer to an earlier question.
      else if (++strangeStatuses > 1)
        throw new IpbusRestartError(`${this.link.name} has restarted, or another program is using it`);
    }
    if (!reply) throw this.silence();
    return reply;
  }

  private async askStatus(): Promise<TargetStatus | undefined> {
    const reply = await this.exchange([STATUS_HEADER, ...new Array<number>(STATUS_WORDS - 1).fill(0)], STATUS_HEADER);
    if (reply?.length !== STATUS_WORDS) return undefined;
    const packetBytes = Math.max(MIN_PACKET_BYTES, Math.min(MAX_PACKET_BYTES, reply[1] - IP_UDP_HEADER_BYTES));
    return { expectedId: packetIdOf(reply[3]), packetWords: packetBytes >>> 2 };
  }

  private async exchange(request: number[], replyHeader: number): Promise<number[] | undefined> {
    const reply = await this.link.exchange(
      encodeWords(request),
      (bytes) => decodeWords(bytes)?.words[0] === replyHeader,
    );
    return reply && decodeWords(reply)?.words;
  }

  private readReply(reply: number[], pieces: Piece[], firstId: number, results: number[][]): void {
    let at = 1;
    pieces.forEach((piece, index) => {
      const { id, words, type, info } = readTransactionHeader(reply[at] ?? 0);
      const end = at + 1 + (isWrite(piece) ? 0 : words);
      const where = `address 0x${piece.address.toString(16)}`;
      if (info !== INFO.success)
        throw new Error(`${this.link.name} reports ${FAILURES[info] ?? `error ${info}`} at ${where}`);
      const isOurs = id === ((firstId + index) & 0xfff) && type === TRANSACTION_TYPE[piece.kind];
      if (!isOurs || words !== piece.words || end > reply.length) {
        throw new Error(`The reply of ${this.link.name} does not match the request for ${where}`);
      }
      results[piece.of].push(...reply.slice(at + 1, end));
      at = end;
    });
  }

  private silence(): Error {
    return new Error(`No IPbus reply from ${this.link.name}`);
  }
}
