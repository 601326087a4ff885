import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { headers, type Msg, type NatsConnection, type Subscription } from '@nats-io/transport-node';
import { ANSWER_CODE, CLIENT_HEADER, RequestError, type WorkerStatus } from '../../../common/api/coprocessor.js';
import { messageOf } from '../../../common/text/errors.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import { settlesWithin } from '../../runtime/thread.js';
import { softwareVersion } from '../../runtime/version.js';
import { Coprocessor } from './coprocessor.js';
import { WorkTaker } from './replay/work-taker.js';
import { connectNats, ERROR_HEADER, listen, QUEUE_GROUP, SUBJECT, watchConnection } from './nats/connection.js';
import { HEARTBEAT_MS } from './nats/worker-directory.js';

/** The longest that leaving waits for a server that may be gone. */
const FAREWELL_MS = 2000;

/** Answers its share of the requests on a NATS server, and takes work items of re-analyses. It keeps no state. */
export class Worker {
  private readonly id = randomUUID();
  private readonly service: Coprocessor;
  private readonly requests: Subscription;
  private readonly timer = setInterval(() => this.announce(), HEARTBEAT_MS);
  private isLeaving = false;

  static async start(url: string, backend: BackendChoice, note: (text: string) => void): Promise<Worker> {
    const nats = await connectNats(url, 'beamdesk worker');
    try {
      const worker = new Worker(nats, await WorkTaker.start(nats, backend, note), backend);
      watchConnection(nats, (isBack) => note(isBack ? 'Connected again.' : `Lost ${url}; trying again.`));
      await nats.flush();
      return worker;
    } catch (error) {
      await nats.close();
      throw error;
    }
  }

  private constructor(
    private readonly nats: NatsConnection,
    private readonly taker: WorkTaker,
    backend: BackendChoice,
  ) {
    this.service = new Coprocessor(backend);
    this.requests = nats.subscribe(SUBJECT.request('>'), {
      queue: QUEUE_GROUP,
      callback: (error, message) => void (error ?? this.answer(message)),
    });
    listen(nats, SUBJECT.rollCall, () => this.announce());
    this.announce();
  }

  /** Resolves if the server ends the connection for good, as it does when the token has changed. */
  get dismissal(): Promise<Error | void> {
    return this.nats.closed();
  }

  status(): WorkerStatus {
    const { id, isLeaving } = this;
    const { backend, workItems } = this.taker;
    const { clients, queues } = this.service.status();
    return { id, host: hostname(), pid: process.pid, softwareVersion, backend, clients, queues, workItems, isLeaving };
  }

  /** Takes nothing new, and finishes what it holds. */
  async stop(): Promise<void> {
    await settlesWithin(this.requests.drain(), FAREWELL_MS);
    await Promise.all([this.service.close(), this.taker.stop()]);
    clearInterval(this.timer);
    this.isLeaving = true;
    this.announce();
    await settlesWithin(this.nats.flush(), FAREWELL_MS);
    await this.nats.close();
  }

  private announce(): void {
    if (!this.nats.isClosed()) this.nats.publish(SUBJECT.workerStatus, JSON.stringify(this.status()));
  }

  private async answer(message: Msg): Promise<void> {
    const pipeline = message.subject.slice(SUBJECT.request('').length);
    try {
      message.respond(await this.service.request(pipeline, message.data, message.headers?.get(CLIENT_HEADER)));
    } catch (error) {
      const [text, refusal] = [messageOf(error), headers()];
      refusal.set(ERROR_HEADER.code, String(error instanceof RequestError ? error.code : ANSWER_CODE.failed));
      refusal.set(ERROR_HEADER.text, text.replace(/[^ -~]+/g, ' '));
      if (!this.nats.isClosed()) message.respond(text, { headers: refusal });
    }
  }
}
