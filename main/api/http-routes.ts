import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { messageOf } from '../../common/text/errors.js';
import { encodeHistogramView } from '../../common/histograms/histogram-wire.js';
import { READ_ONLY, type Role } from '../../common/api/remote.js';
import type { Engine } from '../control/engine.js';
import type { Access } from './access.js';
import { histogramView } from './histogram-view.js';
import { HttpError } from './http-error.js';
import { readPageFile } from './page-files.js';
import { TRANSFERS } from './transfers.js';
import type { Turns } from './turns.js';

export interface Site {
  engine: Engine;
  access: Access;
  /** Of whoever has the token. */
  role: Role;
  pageFolder: string;
  turns: Turns;
}

interface Reply {
  type: string;
  body: Uint8Array | string;
  /** Other contents would have another address. */
  isImmutable?: boolean;
}

/** A browser sends a connection's next request only once it has the last answer. */
const MAX_UNANSWERED = 16;
const unanswered = new WeakMap<Socket, number>();

const RESPONSE_HEADERS = new Map(
  Object.entries({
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
  }),
);

/** What a watcher may get too, by path. */
const READINGS = new Map<string, (engine: Engine, query: URLSearchParams) => Reply | Promise<Reply>>([
  [
    '/histogram',
    async (engine, query) => ({
      type: 'application/octet-stream',
      body: new Uint8Array(encodeHistogramView(await histogramView(engine, query))),
    }),
  ],
  ['/status', ({ services }) => ({ type: 'application/json', body: JSON.stringify(services.live.snapshot) })],
  ['/metrics', async ({ services }) => (await import('./remote/metrics.js')).metricsOf(services.live.snapshot)],
]);

async function route(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { engine, access, role, pageFolder } = site;
  const { headers, method, url = '/' } = request;
  if (!access.acceptsHostAndOrigin(headers)) {
    throw new HttpError(
      403,
      'Foreign Host or Origin. Use the link as printed, or add the name with "beamdesk share --name".',
    );
  }
  const [path] = url.split('?');
  const query = new URLSearchParams(url.slice(path.length));
  const [transfer, reading] = [TRANSFERS.get(`${method} ${path}`), READINGS.get(path)];
  if ((transfer ?? reading) && !access.acceptsBearer(headers))
    throw new HttpError(401, 'The token is missing or wrong.');
  if (transfer) {
    if (role !== 'operator') throw new HttpError(403, READ_ONLY);
    return transfer(engine, query, request, response);
  }
  if (method !== 'GET' && method !== 'HEAD') throw new HttpError(405, 'Only GET is served.');
  await site.turns.next();
  if (request.socket.destroyed) return;
  const { type, body, isImmutable }: Reply = await (reading ? reading(engine, query) : readPageFile(pageFolder, path));
  if (isImmutable) response.setHeader('Cache-Control', 'max-age=31536000, immutable');
  response.writeHead(200, { 'Content-Type': type }).end(body);
}

/** Answers everything but the WebSocket. */
export async function respond(site: Site, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { socket } = request;
  const count = (change: number): void => void unanswered.set(socket, (unanswered.get(socket) ?? 0) + change);
  count(1);
  if (unanswered.get(socket)! > MAX_UNANSWERED) return void socket.destroy();
  response.once('close', () => count(-1));
  try {
    await route(site, request, response.setHeaders(RESPONSE_HEADERS));
  } catch (error) {
    const status = error instanceof HttpError ? error.status : 500;
    if (status === 500) site.engine.log.error({ err: error, url: request.url }, 'request failed');
    if (response.headersSent) return void response.destroy();
    response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(messageOf(error));
  }
}
