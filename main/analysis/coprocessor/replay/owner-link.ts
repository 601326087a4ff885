import { randomUUID } from 'node:crypto';
import { headers, type NatsConnection, RequestError } from '@nats-io/transport-node';
import { type Call, CALL_HEADER, ownerSubject, type Ticket } from './work-queue.js';

const CALL_TIMEOUT_MS = 15_000;
const HEADER_ROOM_BYTES = 1024;
const MAX_PIECE_BYTES = 2 ** 20;

/** Another worker has done the item, or its re-analysis has ended. */
export class NotWanted extends Error {}

/** A worker's side of the talk with the owner of one ticket. */
export class OwnerLink {
  private readonly pieceBytes: number;

  constructor(
    private readonly nats: NatsConnection,
    private readonly ticket: Ticket,
  ) {
    this.pieceBytes = Math.min(MAX_PIECE_BYTES, nats.info?.max_payload ?? Infinity) - HEADER_ROOM_BYTES;
  }

  async fetch(kind: 'item' | 'recipe'): Promise<Uint8Array> {
    const { item, [`${kind}Bytes` as const]: length } = this.ticket;
    const bytes = new Uint8Array(length);
    for (let from = 0; from < length; from += this.pieceBytes) {
      bytes.set(await this.call({ kind, item, from, to: from + this.pieceBytes }), from);
    }
    return bytes;
  }

  async deliver(result: Uint8Array): Promise<void> {
    const call: Call = { kind: 'result', item: this.ticket.item, attempt: randomUUID(), totalBytes: result.length };
    for (let from = 0; from < result.length; from += this.pieceBytes) {
      await this.call(call, result.subarray(from, from + this.pieceBytes));
    }
  }

  async fail(reason: string): Promise<void> {
    await this.call({ kind: 'failure', item: this.ticket.item }, reason);
  }

  private async call(call: Call, body?: Uint8Array | string): Promise<Uint8Array> {
    const options = { timeout: CALL_TIMEOUT_MS, headers: headers() };
    options.headers.set(CALL_HEADER, JSON.stringify(call));
    const { data } = await this.nats.request(ownerSubject(this.ticket.owner), body, options).catch((error: unknown) => {
      throw error instanceof RequestError && error.isNoResponders() ? new NotWanted() : error;
    });
    if (data[0] === 0) throw new NotWanted();
    return data.subarray(1);
  }
}
