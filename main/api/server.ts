import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Duplex } from 'node:stream';
import { applyWSSHandler } from '@trpc/server/adapters/ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { EngineAddress } from '../../common/engine-address.js';
import { InputError, messageOf } from '../../common/errors.js';
import { encodeHistogramView } from '../../common/histogram-wire.js';
import type { Client } from '../control/control-lock.js';
import type { Engine } from '../engine.js';
import { compiledPath } from '../paths.js';
import { Access } from './access.js';
import { histogramView } from './histogram-view.js';
import { HttpError } from './http-error.js';
import { clientNameSchema } from './inputs.js';
import { readPageFile } from './page-files.js';
import { appRouter } from './router.js';
import { TRANSFERS } from './transfers.js';

export interface ServerOptions {
  host?: string;
  /** 0 takes any free port. */
  port?: number;
  pageFolder?: string;
  /** Coprocessor requests go to the workers on this NATS server. */
  natsUrl?: string;
}

export const MAX_MESSAGE_BYTES = 2 ** 20;

const RESPONSE_HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    // Mantine writes its theme into style elements.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

/** The engine on one port: the page's files, binary histograms, and procedures over a WebSocket. */
export class ApiServer extends EventEmitter<{ shutdownRequest: [] }> {
  private readonly http = createServer();
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly options: Required<Omit<ServerOptions, 'natsUrl'>>;
  private readonly hostName: string;
  private readonly access: Access;
  private lastClientId = 0;

  constructor(
    private readonly engine: Engine,
    { host = '127.0.0.1', port = 0, pageFolder = compiledPath('renderer') }: ServerOptions = {},
  ) {
    super();
    this.options = { host, port, pageFolder };
    this.hostName = isIPv6(host) ? `[${host}]` : host;
    this.access = new Access(this.hostName);
    this.http.on('request', (request, response) => void this.respond(request, response));
    this.http.on('upgrade', (request, socket, head) => this.upgrade(request, socket, head));
    applyWSSHandler({
      wss: this.sockets,
      router: appRouter,
      createContext: ({ res: socket, info }) => ({
        engine,
        client: this.admit(socket, info.connectionParams?.name),
        hasToken: this.access.acceptsToken(info.connectionParams?.token),
        isCongested: () => socket.bufferedAmount > 0,
        requestShutdown: () => this.emit('shutdownRequest'),
      }),
      onError: ({ error, path }) => {
        if (error.code === 'INTERNAL_SERVER_ERROR') engine.log.error({ err: error, path }, 'request failed');
      },
    });
  }

  async listen(): Promise<EngineAddress> {
    const { host, port } = this.options;
    try {
      await once(this.http.listen(port, host), 'listening');
    } catch (error) {
      const problem = `cannot listen there (${messageOf(error)})`;
      throw new InputError(
        `${this.hostName}:${port}`,
        problem,
        'Choose another --port, or leave it out for a free one',
      );
    }
    const url = `http://${this.hostName}:${(this.http.address() as AddressInfo).port}`;
    return { url, token: this.access.token, pid: process.pid };
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.http.close(resolve));
    for (const socket of this.sockets.clients) socket.terminate();
    this.http.closeAllConnections();
    await closed;
  }

  /** Control ends with the connection that holds it. */
  private admit(socket: WebSocket, name: string | undefined): Client {
    const id = ++this.lastClientId;
    const client = { id, name: clientNameSchema.safeParse(name).data ?? `Client ${id}` };
    socket.once('close', () => this.engine.daq.lock.release(client));
    return client;
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    if (request.url?.split('?')[0] === '/trpc' && this.access.acceptsHostAndOrigin(request.headers)) {
      this.sockets.handleUpgrade(request, socket, head, (client) => this.sockets.emit('connection', client, request));
      return;
    }
    socket.on('error', () => socket.destroy());
    socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      if (await this.transfer(request, response)) return;
      const { type, body } = await this.route(request);
      response.writeHead(200, { ...RESPONSE_HEADERS, 'Content-Type': type }).end(body);
    } catch (error) {
      const status = error instanceof HttpError ? error.status : 500;
      if (status === 500) this.engine.log.error({ err: error, url: request.url }, 'request failed');
      if (response.headersSent) return void response.destroy();
      response.writeHead(status, { ...RESPONSE_HEADERS, 'Content-Type': 'text/plain; charset=utf-8' });
      response.end(messageOf(error));
    }
  }

  /** False if the request is for no file transfer. */
  private async transfer(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { headers, method, url = '/' } = request;
    const [path] = url.split('?');
    const transfer = TRANSFERS.get(`${method} ${path}`);
    if (!transfer || !this.access.acceptsHostAndOrigin(headers)) return false;
    if (!this.access.acceptsBearer(headers)) throw new HttpError(401, 'The token is missing or wrong.');
    response.setHeaders(new Map(Object.entries(RESPONSE_HEADERS)));
    await transfer(this.engine, new URLSearchParams(url.slice(path.length)), request, response);
    return true;
  }

  private async route({ headers, method, url = '/' }: IncomingMessage): Promise<{ type: string; body: Uint8Array }> {
    if (!this.access.acceptsHostAndOrigin(headers)) throw new HttpError(403, 'Foreign Host or Origin.');
    if (method !== 'GET' && method !== 'HEAD') throw new HttpError(405, 'Only GET is served.');
    const [path] = url.split('?');
    if (path !== '/histogram') return readPageFile(this.options.pageFolder, path);
    if (!this.access.acceptsBearer(headers)) throw new HttpError(401, 'The token is missing or wrong.');
    const view = await histogramView(this.engine, new URLSearchParams(url.slice(path.length)));
    return { type: 'application/octet-stream', body: new Uint8Array(encodeHistogramView(view)) };
  }
}
