import { createHash, randomUUID } from 'node:crypto';
import type { JetStreamClient } from '@nats-io/jetstream';
import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { listen, parseMessage, SUBJECT, watchConnection } from '../nats/connection.js';
import { type Call, CALL_HEADER, callSchema, openWorkQueue, ownerSubject, type Ticket } from './work-queue.js';

const [SETTLED, WANTED] = [Uint8Array.of(0), Uint8Array.of(1)];
/** Long after the queue would have redelivered it: the ticket was lost with a connection, or with the server's store. */
const REISSUE_AFTER_MS = 30_000;

interface OpenItem {
  ticket: Ticket;
  bytes: { item: Uint8Array; recipe: Uint8Array };
  /** Pieces of results, by attempt: a worker taken for dead may still be sending beside its successor. */
  pieces: Map<string, Uint8Array[]>;
  reissue: NodeJS.Timeout;
  resolve(result: Uint8Array): void;
  reject(error: Error): void;
}

/** Offers work items to the workers, and takes the first whole result of each. */
export class WorkOwner {
  private readonly id = randomUUID();
  private readonly items = new Map<number, OpenItem>();
  private lastItem = 0;

  constructor(
    private readonly nats: NatsConnection,
    private readonly queue: JetStreamClient,
  ) {
    listen(nats, ownerSubject(this.id), (message) => {
      const call = parseMessage(callSchema, {
        json: <Value>() => JSON.parse(message.headers?.get(CALL_HEADER) ?? '') as Value,
      });
      if (call) message.respond(this.answer(call, message));
    });
    watchConnection(nats, (isBack) => isBack && this.items.forEach(({ ticket }) => this.reissue(ticket)));
  }

  submit(recipe: Uint8Array, item: Uint8Array): Promise<Uint8Array> {
    const ticket: Ticket = {
      owner: this.id,
      item: ++this.lastItem,
      itemBytes: item.length,
      recipe: createHash('sha256').update(recipe).digest('hex'),
      recipeBytes: recipe.length,
    };
    return new Promise((resolve, reject) => {
      const reissue = setInterval(() => this.reissue(ticket), REISSUE_AFTER_MS);
      this.items.set(ticket.item, { ticket, bytes: { item, recipe }, pieces: new Map(), reissue, resolve, reject });
      this.issue(ticket).catch(() => this.reissue(ticket));
    });
  }

  /** Fails every open item. */
  abandon(error: Error): void {
    for (const item of this.items.values()) this.settle(item).reject(error);
  }

  private issue(ticket: Ticket): Promise<unknown> {
    return this.queue.publish(SUBJECT.tickets, JSON.stringify(ticket));
  }

  /** A second ticket does no harm, and a failure is made good by the next. */
  private reissue(ticket: Ticket): void {
    openWorkQueue(this.nats)
      .then(() => this.issue(ticket))
      .catch(() => {});
  }

  private answer(call: Call, message: Msg): Uint8Array {
    const item = this.items.get(call.item);
    if (!item) return SETTLED;
    item.reissue.refresh();
    if (call.kind === 'failure') this.settle(item).reject(new Error(message.string()));
    else if (call.kind === 'result') {
      const pieces = [...(item.pieces.get(call.attempt) ?? []), message.data];
      item.pieces.set(call.attempt, pieces);
      const isWhole = pieces.reduce((sum, piece) => sum + piece.length, 0) === call.totalBytes;
      if (isWhole) this.settle(item).resolve(new Uint8Array(Buffer.concat(pieces)));
    } else return Buffer.concat([WANTED, item.bytes[call.kind].subarray(call.from, call.to)]);
    return WANTED;
  }

  private settle(item: OpenItem): OpenItem {
    clearInterval(item.reissue);
    this.items.delete(item.ticket.item);
    return item;
  }
}
