import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer, JsMsg } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { messageOf } from '../../../../common/text/errors.js';
import type { BackendChoice, BackendIdentity } from '../../../../common/trigger/trigger.js';
import { Thread } from '../../../runtime/thread.js';
import { parseMessage } from '../nats/connection.js';
import { NotWanted, OwnerLink } from './owner-link.js';
import type { WorkComputer } from './work-computer.js';
import { ACK_WAIT_MS, openWorkQueue, type Ticket, ticketSchema } from './work-queue.js';

const POLL_MS = 1000;
/** An item that has outlived this many workers may be what kills them. */
const MAX_DELIVERIES = 5;

/** The library's `next` waits for ever if the connection is lost meanwhile. */
async function nextTicket(consumer: Consumer): Promise<JsMsg | undefined> {
  const messages = await consumer.fetch({ max_messages: 1, expires: POLL_MS });
  const timer = setTimeout(() => messages.stop(new Error('the NATS server is silent')), 3 * POLL_MS);
  try {
    for await (const message of messages) return message;
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

/** Takes one ticket after another from the work queue. A ticket is acknowledged only once its owner has the result. */
export class WorkTaker {
  workItems = 0;
  backend!: BackendIdentity;
  private thread!: Thread<WorkComputer>;
  private loadedRecipe: string | undefined;
  private isStopping = false;
  private taking: Promise<void> | undefined;

  static async start(nats: NatsConnection, choice: BackendChoice, note: (text: string) => void): Promise<WorkTaker> {
    const { consumer } = await openWorkQueue(nats);
    const taker = new WorkTaker(nats, choice, note);
    await taker.openThread();
    taker.taking = taker.takeAll(consumer);
    return taker;
  }

  private constructor(
    private readonly nats: NatsConnection,
    private readonly choice: BackendChoice,
    private readonly note: (text: string) => void,
  ) {}

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.taking;
    await this.thread.call('close').catch(() => {});
    await this.thread.terminate();
  }

  private async openThread(): Promise<void> {
    this.loadedRecipe = undefined;
    this.thread = new Thread('main/analysis/coprocessor/replay/work-computer.worker.js');
    this.backend = await this.thread.call('open', this.choice).catch(async (error: unknown) => {
      await this.thread.terminate();
      throw error;
    });
  }

  private async takeAll(consumer: Consumer | undefined): Promise<void> {
    let lastTrouble: string | undefined;
    while (!this.isStopping) {
      try {
        if (this.thread.death) await this.openThread();
        consumer ??= (await openWorkQueue(this.nats)).consumer;
        const message = await nextTicket(consumer);
        if (message) await this.take(message);
        lastTrouble = undefined;
      } catch (error) {
        // A server that has restarted may have lost the queue.
        consumer = undefined;
        if (messageOf(error) !== lastTrouble) this.note(`Work is held up: ${(lastTrouble = messageOf(error))}`);
        await sleep(POLL_MS);
      }
    }
  }

  private async take(message: JsMsg): Promise<void> {
    const ticket = parseMessage(ticketSchema, message);
    if (!ticket) return message.term();
    const heartbeat = setInterval(() => this.nats.isClosed() || message.working(), ACK_WAIT_MS / 5);
    try {
      await this.work(ticket, message.info.deliveryCount);
    } catch (error) {
      if (!(error instanceof NotWanted)) throw error;
    } finally {
      clearInterval(heartbeat);
    }
    message.ack();
  }

  private async work(ticket: Ticket, deliveries: number): Promise<void> {
    const owner = new OwnerLink(this.nats, ticket);
    if (deliveries > MAX_DELIVERIES) return owner.fail(`a work item was begun ${MAX_DELIVERIES} times in vain`);
    const recipe = ticket.recipe === this.loadedRecipe ? undefined : await owner.fetch('recipe');
    const item = await owner.fetch('item');
    let result: Uint8Array;
    try {
      if (recipe) await this.thread.call('load', recipe);
      this.loadedRecipe = ticket.recipe;
      ({ result, backend: this.backend } = await this.thread.call('compute', item));
    } catch (error) {
      return owner.fail(`the worker on ${hostname()} (process ${process.pid}) failed: ${messageOf(error)}`);
    }
    await owner.deliver(result);
    this.workItems++;
  }
}
