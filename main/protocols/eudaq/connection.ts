import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { messageOf } from '../../../common/text/errors.js';
import { FieldWriter, MalformedBytes } from '../../formats/eudaq/fields.js';
import { MessageSplitter } from './messages.js';

/** An event, with its source's number, fits one block of a raw file. */
export const MAX_MESSAGE_BYTES = 2 ** 22 - 64;
const MAX_CONNECTIONS = 128;
const HANDSHAKE_MS = 10_000;
const KEEP_ALIVE_MS = 5000;

/** What each kind of server calls itself. */
const SERVERS = { CMD: 'RunControl', DATA: 'DataReceiver', LOG: 'LogCollector' };
type Channel = keyof typeof SERVERS;

export interface Peer {
  /** `Producer`, `DataCollector`, `Monitor` or `LogCollector`. */
  type: string;
  name: string;
}

export interface Handler {
  /** If it throws, the connection is closed. */
  message(payload: Buffer): void;
  /** `fault` is null if the other end hung up between two messages, or this one did. */
  closed?(fault: string | null): void;
}

const plainAddress = (address = ''): string => address.replace(/^::ffff:/, '');

/** One TCP connection that carries EUDAQ's messages. */
export class Connection {
  readonly localHost: string;
  readonly remoteHost: string;

  constructor(
    readonly socket: Socket,
    public handler: Handler,
  ) {
    [this.localHost, this.remoteHost] = [plainAddress(socket.localAddress), plainAddress(socket.remoteAddress)];
    const splitter = new MessageSplitter(MAX_MESSAGE_BYTES);
    let fault: string | null = null;
    socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
    socket.on('data', (chunk: Buffer) => {
      try {
        splitter.push(chunk, (payload) => socket.destroyed || this.handler.message(payload));
      } catch (error) {
        const within = error instanceof MalformedBytes && error.offset > 0 ? 4 + error.offset : 0;
        fault = `byte ${splitter.offset + within}: ${messageOf(error)}`;
        socket.destroy();
      }
    });
    socket.on('error', (error) => (fault ??= error.message));
    socket.on('close', () => {
      if (splitter.isWithinMessage) fault ??= `byte ${splitter.offset}: the connection ended within a message`;
      this.handler.closed?.(fault);
    });
  }

  /** Bytes that the other end has not yet taken. */
  get backlogBytes(): number {
    return this.socket.writableLength;
  }

  send(payload: Uint8Array | string): void {
    if (this.socket.writable) this.socket.write(new FieldWriter().block(payload).finish());
  }
}

export interface Listener {
  port: number;
  close(): Promise<void>;
}

/**
 * Greets whoever dials in. `accept` returns how to treat them, or why they are refused. The listener alone does not keep
 * the process alive.
 */
export async function listen(
  channel: Channel,
  host: string,
  port: number,
  accept: (peer: Peer, connection: Connection) => Handler | string,
): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket.unref().on('close', () => sockets.delete(socket)));
    const impatience = setTimeout(() => socket.destroy(), HANDSHAKE_MS).unref();
    const connection = new Connection(socket, {
      message(payload) {
        const [, type, name] =
          new RegExp(`^OK EUDAQ ${channel} (\\w{1,40}) ?([!-~]{0,100})`).exec(payload.toString()) ?? [];
        const handler = type ? accept({ type, name }, connection) : 'This is no greeting';
        const isRefused = typeof handler === 'string';
        connection.handler = isRefused ? { message() {} } : handler;
        connection.send(isRefused ? `ERROR EUDAQ ${channel} ${handler}` : 'OK');
        if (isRefused) socket.end();
        else clearTimeout(impatience);
      },
    });
    const address = channel === 'CMD' ? ` tcp://${connection.remoteHost}:${socket.remotePort}` : '';
    connection.send(`OK EUDAQ ${channel} ${SERVERS[channel]}${address}`);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, host).unref(), 'listening');
  // One connection that could not be accepted is its dialler's to report.
  server.on('error', () => {});
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/** Resolves once the server has accepted `peer`. */
export function dial(
  channel: Channel,
  { host, port }: { host: string; port: number },
  { type, name }: Peer,
  handler: Handler = { message() {} },
): Promise<Connection> {
  return new Promise((resolve, reject) => {
    const socket = connect(port, host).setTimeout(HANDSHAKE_MS, () => socket.destroy(new Error('no greeting came')));
    let isGreeted = false;
    const connection = new Connection(socket, {
      message(payload) {
        const text = payload.subarray(0, 200).toString();
        if (!text.startsWith(isGreeted ? 'OK' : `OK EUDAQ ${channel} `))
          throw new Error(`it answers ${JSON.stringify(text)}`);
        if (!isGreeted) connection.send(`OK EUDAQ ${channel} ${type} ${name}`);
        else {
          socket.setTimeout(0);
          connection.handler = handler;
          resolve(connection);
        }
        isGreeted = true;
      },
      closed: (fault) => reject(new Error(`tcp://${host}:${port}: ${fault ?? 'it hung up'}`)),
    });
  });
}

export function parseAddress(text: string | undefined): { host: string; port: number } | undefined {
  const [, host = '', port] = /^tcp:\/\/(?:(.*):)?(\d{1,5})$/.exec(text ?? '') ?? [];
  return port ? { host, port: Number(port) } : undefined;
}
