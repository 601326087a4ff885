import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';

/** Per connection. */
export const LIMITS = {
  /** Being worked on at once. Further ones wait. */
  queries: 8,
  mutations: 64,
  /** Waiting queries; more than a console ever has. Beyond it, they are begun one at a time. */
  backlog: 50,
  /** Further ones are refused. */
  subscriptions: 64,
  /** Beyond either, the connection is not read until its requests have been worked off. */
  waitingRequests: 1000,
  waitingB: 2 ** 21,
  /** Beyond this, no further query is begun. */
  unsentB: 2 ** 20,
  /** Beyond this, no mutation is either. */
  maxUnsentB: 2 ** 24,
  /** A client that keeps its requests waiting this long by reading nothing is cut off. */
  stalledMs: 30_000,
};
const FULL_POLL_MS = 10;

/** Requests that wait for the same thing, in their order. */
interface Lane {
  waiting: Buffer[];
  isWorking: boolean;
  isFull: () => boolean;
  turn: () => Promise<unknown>;
  maxUnsentB: number;
}

function requestsIn(message: Buffer): { text: Buffer; isMutation: boolean }[] {
  try {
    const parsed: unknown = JSON.parse(message.toString());
    return (Array.isArray(parsed) ? parsed : [parsed]).map((request: { method?: unknown } | null) => ({
      text: Buffer.from(JSON.stringify(request)),
      isMutation: request?.method === 'mutation',
    }));
  } catch {
    // A ping, or something that tRPC will refuse.
    return [{ text: message, isMutation: false }];
  }
}

/**
 * A client's connection, which hands its requests on one by one and no faster than the client reads the answers. So
 * neither a flood of requests nor a client that has hung costs more than a bounded share of time and memory.
 */
export class PacedSocket extends WebSocket {
  /** Kept by the procedures. */
  readonly running = { query: 0, mutation: 0, subscription: 0 };
  /** Its mutations wait behind nobody's queries, since one may be a ramp-down. */
  isOperator = false;
  /** Resolves when the next query may begin. */
  turn: (isFlooding: boolean) => Promise<unknown> = () => nextTurn();
  private hasIntroduced = false;
  private waitingB = 0;
  private readonly ordinary: Lane = {
    ...{ waiting: [], isWorking: false, maxUnsentB: LIMITS.unsentB },
    isFull: () => this.running.query >= (this.isFlooding ? 1 : LIMITS.queries),
    turn: () => this.turn(this.isFlooding),
  };
  private readonly urgent: Lane = {
    ...{ waiting: [], isWorking: false, maxUnsentB: LIMITS.maxUnsentB },
    isFull: () => this.running.mutation >= LIMITS.mutations,
    turn: () => nextTurn(),
  };

  override emit(event: string | symbol, ...values: unknown[]): boolean {
    if (event !== 'message') return super.emit(event, ...values);
    // The first message holds the token.
    if (!this.hasIntroduced) {
      this.hasIntroduced = true;
      return super.emit(event, ...values);
    }
    for (const { text, isMutation } of requestsIn(values[0] as Buffer)) {
      const lane = isMutation && this.isOperator ? this.urgent : this.ordinary;
      lane.waiting.push(text);
      this.waitingB += text.length;
      if (!lane.isWorking) void this.workOff(lane);
    }
    if (this.isOverfull) this.pause();
    return true;
  }

  private get isFlooding(): boolean {
    return this.ordinary.waiting.length > LIMITS.backlog;
  }

  private get isOverfull(): boolean {
    const requests = this.ordinary.waiting.length + this.urgent.waiting.length;
    return requests > LIMITS.waitingRequests || this.waitingB > LIMITS.waitingB;
  }

  private async workOff(lane: Lane): Promise<void> {
    lane.isWorking = true;
    while (lane.waiting.length > 0) {
      // Again after the turn, since the last request is counted only once it has begun.
      do await this.untilRoomIn(lane).then(lane.turn);
      while (this.mustWait(lane));
      // A script may send its last mutations and leave without waiting for the answers.
      if (this.readyState !== WebSocket.OPEN && lane === this.ordinary) lane.waiting.length = 0;
      const text = lane.waiting.shift();
      if (!text) break;
      this.waitingB -= text.length;
      if (this.isPaused && !this.isOverfull) this.resume();
      super.emit('message', text, false);
    }
    lane.isWorking = false;
  }

  private mustWait({ isFull, maxUnsentB }: Lane): boolean {
    return this.readyState === WebSocket.OPEN && (isFull() || this.bufferedAmount > maxUnsentB);
  }

  private async untilRoomIn(lane: Lane): Promise<void> {
    const { maxUnsentB } = lane;
    let [unsentB, sinceMs] = [Infinity, 0];
    while (this.mustWait(lane)) {
      if (this.bufferedAmount < unsentB || this.bufferedAmount <= maxUnsentB) sinceMs = performance.now();
      unsentB = this.bufferedAmount;
      if (performance.now() - sinceMs > LIMITS.stalledMs) this.terminate();
      await sleep(FULL_POLL_MS);
    }
  }
}
