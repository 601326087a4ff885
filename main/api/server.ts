import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { applyWSSHandler } from '@trpc/server/adapters/ws';
import { type WebSocket, WebSocketServer } from 'ws';
import type { EngineAddress } from '../../common/api/engine-address.js';
import { InputError, messageOf } from '../../common/text/errors.js';
import type { Role } from '../../common/api/remote.js';
import type { Client } from '../control/control-lock.js';
import type { Engine } from '../control/engine.js';
import { compiledPath } from '../runtime/paths.js';
import { Access, newToken } from './access.js';
import { respond } from './http-routes.js';
import { clientNameSchema } from './inputs.js';
import { PacedSocket } from './paced-socket.js';
import { appRouter } from './router.js';
import type { Context } from './trpc.js';
import { Turns } from './turns.js';

export interface ServerOptions {
  /** 0 takes any free port. */
  port?: number;
  pageFolder?: string;
  /** Coprocessor requests go to the workers on this NATS server. */
  natsUrl?: string;
}

/** Who is let in, and where. By default: operators on loopback, with a new token. */
export interface Entrance {
  role?: Role;
  token?: string;
  host?: string;
  /** Further names that `Host` may hold. The first one stands in the address. */
  names?: readonly string[];
  tls?: { cert: Buffer; key: Buffer };
  remote?: Context['remote'];
}

export const MAX_MESSAGE_BYTES = 2 ** 20;
/** Keeps a crowd from using up the file handles that a run needs. */
const MAX_WATCHER_CONNECTIONS = 256;
/** A socket that has shown no valid token by then is closed. */
const ADMISSION_MS = 30_000;
const IDLE_CONNECTION_MS = 120_000;
/** Finds the sockets of computers that have left the network. */
const KEEP_ALIVE_MS = 60_000;

let lastClientId = 0;

/** The engine on one port, with one token: the page's files, binary histograms, and procedures over a WebSocket. */
export class ApiServer extends EventEmitter<{ shutdownRequest: [] }> {
  private readonly http: Server;
  private readonly sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    WebSocket: PacedSocket,
    autoPong: false,
  });
  private readonly turns = new Turns(() => this.engine.services.operation.isMakingSafe);
  private readonly connections = new Set<Socket>();
  private readonly admitted = new WeakSet<WebSocket>();
  private readonly access: Access;
  private readonly place: { scheme: string; name: string; host: string; port: number };

  constructor(
    private readonly engine: Engine,
    { port = 0, pageFolder = compiledPath('renderer') }: ServerOptions = {},
    { role = 'operator', token = newToken(), host = '127.0.0.1', names = [], tls, remote }: Entrance = {},
  ) {
    super();
    const hostNames = [...names, host].map((name) => (isIPv6(name) ? `[${name}]` : name));
    this.place = { scheme: tls ? 'https' : 'http', name: hostNames[0], host, port };
    const access = (this.access = new Access(token, hostNames));
    this.http = tls ? createTlsServer(tls) : createServer();
    // With Node's 5 s, a client that was busy sends its next request just as the connection closes.
    this.http.keepAliveTimeout = IDLE_CONNECTION_MS;
    if (role === 'watcher') this.http.maxConnections = MAX_WATCHER_CONNECTIONS;
    // Node cuts off a request after five minutes, and a large upload through a tunnel takes longer.
    else this.http.requestTimeout = 0;
    this.http.on('connection', (socket) => {
      this.connections.add(socket.setKeepAlive(true, KEEP_ALIVE_MS));
      socket.once('close', () => this.connections.delete(socket));
    });
    this.http.on(
      'request',
      (request, response) => void respond({ engine, access, role, pageFolder, turns: this.turns }, request, response),
    );
    this.http.on('upgrade', (request, socket, head) => this.upgrade(request, socket, head));
    applyWSSHandler({
      wss: this.sockets,
      router: appRouter,
      createContext: ({ res, info }): Context => {
        const socket = res as PacedSocket;
        if (access.acceptsToken(info.connectionParams?.token)) this.admitted.add(socket);
        socket.isOperator = this.admitted.has(socket) && role === 'operator';
        return {
          engine,
          remote,
          client: this.clientOf(socket, info.connectionParams?.name),
          role: this.admitted.has(socket) ? role : null,
          running: socket.running,
          isCongested: () => socket.bufferedAmount > 0,
          requestShutdown: () => this.emit('shutdownRequest'),
        };
      },
      onError: ({ error, path }) => {
        if (error.code === 'INTERNAL_SERVER_ERROR') engine.log.error({ err: error, path }, 'request failed');
      },
    });
  }

  async listen(): Promise<EngineAddress> {
    const { scheme, name, host, port } = this.place;
    try {
      await once(this.http.listen(port, host), 'listening');
    } catch (error) {
      const remedy = 'Choose another --port; 0 takes a free one';
      throw new InputError(`${name}:${port}`, `cannot listen there (${messageOf(error)})`, remedy);
    }
    this.http.on('error', (error) => this.engine.log.error({ err: error }, 'a connection could not be accepted'));
    const url = `${scheme}://${name}:${(this.http.address() as AddressInfo).port}`;
    return { url, token: this.access.token, pid: process.pid };
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.http.close(resolve));
    for (const socket of this.sockets.clients) socket.terminate();
    for (const connection of this.connections) connection.destroy();
    await closed;
  }

  /** Control ends with the connection that holds it. */
  private clientOf(socket: WebSocket, name: string | undefined): Client {
    const id = ++lastClientId;
    const hasLeft = (): boolean => socket.readyState !== socket.OPEN;
    const client = { id, name: clientNameSchema.safeParse(name).data ?? `Client ${id}`, hasLeft };
    socket.once('close', () => this.engine.services.operation.releaseControl(client));
    return client;
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    if (request.url?.split('?')[0] !== '/trpc' || !this.access.acceptsHostAndOrigin(request.headers)) {
      socket.on('error', () => socket.destroy());
      socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
      return;
    }
    this.sockets.handleUpgrade(request, socket, head, (client) => {
      const timer = setTimeout(() => this.admitted.has(client) || client.terminate(), ADMISSION_MS);
      client.once('close', () => clearTimeout(timer));
      client.turn = (isFlooding) => this.turns.next(isFlooding);
      client.on('ping', (data) => client.bufferedAmount === 0 && client.pong(data));
      this.sockets.emit('connection', client, request);
    });
  }
}
