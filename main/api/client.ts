import {
  createTRPCClient,
  createWSClient,
  type TRPCClient,
  TRPCClientError,
  type TRPCLink,
  wsLink,
} from '@trpc/client';
import { observable } from '@trpc/server/observable';
import { WebSocket } from 'ws';
import type { EngineAddress } from '../../common/api/engine-address.js';
import { decodeHistogramView, type HistogramView } from '../../common/histograms/histogram-wire.js';
import type { HistogramQuery } from './histogram-view.js';
import type { AppRouter } from './router.js';

/** A command's or script's connection to an engine. Unlike the page it does not reconnect: calls fail instead. */
export class EngineClient {
  readonly api: TRPCClient<AppRouter>;
  private readonly connection: ReturnType<typeof createWSClient>;
  private readonly failOpenCalls = new Set<() => void>();
  private isClosed = false;

  /** Others see the `name` when this client holds control, and the log keeps it. */
  constructor(
    readonly address: EngineAddress,
    name?: string,
  ) {
    this.connection = createWSClient({
      url: `${address.url.replace(/^http/, 'ws')}/trpc`,
      connectionParams: { token: address.token, name },
      WebSocket: WebSocket as unknown as typeof globalThis.WebSocket,
      onClose: () => this.close(),
      onError: () => this.close(),
    });
    this.api = createTRPCClient<AppRouter>({ links: [this.failWhenClosed(), wsLink({ client: this.connection })] });
  }

  async histogram(query: HistogramQuery): Promise<HistogramView> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const parameters = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
    const response = await fetch(`${this.address.url}/histogram?${parameters.toString()}`, {
      headers: { Authorization: `Bearer ${this.address.token}` },
    });
    if (!response.ok) throw new Error(await response.text());
    return decodeHistogramView(await response.arrayBuffer());
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    for (const fail of this.failOpenCalls) fail();
    this.connection.close().catch(() => {});
  }

  private failWhenClosed(): TRPCLink<AppRouter> {
    return () =>
      ({ op, next }) =>
        observable((observer) => {
          const fail = (): void =>
            observer.error(new TRPCClientError(`No connection to the engine at ${this.address.url}.`));
          if (this.isClosed) return fail();
          this.failOpenCalls.add(fail);
          const call = next(op).subscribe({
            ...observer,
            // An error without data is not the engine's, but that of a socket which has closed under the call.
            error: (error) => (error.data ? observer.error(error) : fail()),
          });
          return () => {
            this.failOpenCalls.delete(fail);
            call.unsubscribe();
          };
        });
  }
}
