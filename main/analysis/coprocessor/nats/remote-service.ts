import { hostname } from 'node:os';
import { createInbox, headers, type Msg, type NatsConnection } from '@nats-io/transport-node';
import {
  ANSWER_CODE,
  CLIENT_HEADER,
  type CoprocessorStatus,
  RequestError,
} from '../../../../common/api/coprocessor.js';
import { messageOf } from '../../../../common/text/errors.js';
import { nowMs } from '../../../runtime/clock.js';
import { connectNats, ERROR_HEADER, listen, SUBJECT, watchConnection } from './connection.js';
import { WorkerDirectory } from './worker-directory.js';

const RESEND_AFTER_MS = 10_000;
const GIVE_UP_AFTER_MS = 60_000;
const MAX_PENDING = { events: 8192, bytes: 2 ** 28 };
/** What the server itself answers when nobody subscribes. */
const NO_RESPONDERS = 503;

interface Pending {
  pipeline: string;
  payload: Uint8Array;
  firstSentMs: number;
  sentMs: number;
  resolve(reply: Uint8Array): void;
  reject(error: RequestError): void;
}

const unavailable = (message: string): RequestError => new RequestError(ANSWER_CODE.unavailable, message);

/**
 * Hands requests to the workers' queue group. NATS loses what a dying worker holds, so those are sent again: a result
 * depends on its payload alone, and only the first answer counts.
 */
export class RemoteService {
  private readonly pending = new Map<string, Pending>();
  private readonly inbox = createInbox();
  private readonly headers = headers();
  private readonly workers: WorkerDirectory;
  private readonly timer = setInterval(() => this.resend(RESEND_AFTER_MS), 1000).unref();
  private pendingBytes = 0;
  private lastId = 0;
  private resent = 0;
  private isConnected = true;

  static async open(url: string): Promise<RemoteService> {
    return new RemoteService(url, await connectNats(url, 'beamdesk engine'));
  }

  private constructor(
    private readonly url: string,
    private readonly nats: NatsConnection,
  ) {
    this.headers.set(CLIENT_HEADER, `Engine on ${hostname()}`);
    this.workers = new WorkerDirectory(nats).on('loss', () => this.resend(0));
    listen(nats, `${this.inbox}.*`, (message) => this.receive(message));
    watchConnection(nats, (isConnected) => (this.isConnected = isConnected));
  }

  request(pipeline: string, payload: Uint8Array): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      if (!this.isConnected) throw unavailable(`The NATS server ${this.url} cannot be reached. Try again later.`);
      const { size } = this.pending;
      if (size >= MAX_PENDING.events || this.pendingBytes + payload.length > MAX_PENDING.bytes) {
        throw unavailable(`Overloaded: ${size} events wait for workers. Send this one again later.`);
      }
      const replyTo = `${this.inbox}.${++this.lastId}`;
      const request = { pipeline, payload, firstSentMs: nowMs(), sentMs: NaN, resolve, reject };
      this.pending.set(replyTo, request);
      this.pendingBytes += payload.length;
      this.send(replyTo, request);
    });
  }

  status(): CoprocessorStatus['nats'] {
    const { url, isConnected, resent } = this;
    return { url, isConnected, resent, workers: this.workers.list() };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.workers.close();
    for (const replyTo of this.pending.keys()) this.take(replyTo)?.reject(unavailable('The service is ending.'));
    await this.nats.close();
  }

  private send(reply: string, request: Pending): void {
    request.sentMs = nowMs();
    try {
      this.nats.publish(SUBJECT.request(request.pipeline), request.payload, { reply, headers: this.headers });
    } catch (error) {
      this.take(reply)?.reject(unavailable(`NATS does not take the request: ${messageOf(error)}.`));
    }
  }

  private resend(olderThanMs: number): void {
    for (const [replyTo, request] of this.pending) {
      if (nowMs() - request.firstSentMs > GIVE_UP_AFTER_MS) {
        this.take(replyTo)?.reject(unavailable(`No worker has answered in ${GIVE_UP_AFTER_MS / 1000} s.`));
      } else if (this.isConnected && nowMs() - request.sentMs >= olderThanMs) {
        this.resent++;
        this.send(replyTo, request);
      }
    }
  }

  private receive({ subject, data, headers }: Msg): void {
    const request = this.take(subject);
    const code = headers?.get(ERROR_HEADER.code);
    if (code) request?.reject(new RequestError(Number(code) || ANSWER_CODE.failed, Buffer.from(data).toString()));
    else if (headers?.code !== NO_RESPONDERS) request?.resolve(data);
    else request?.reject(unavailable(`No worker is running. Start one: beamdesk worker --nats ${this.url}`));
  }

  private take(replyTo: string): Pending | undefined {
    const request = this.pending.get(replyTo);
    this.pending.delete(replyTo);
    this.pendingBytes -= request?.payload.length ?? 0;
    return request;
  }
}
