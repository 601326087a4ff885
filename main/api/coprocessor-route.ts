import type { IncomingMessage, ServerResponse } from 'node:http';
import { CLIENT_HEADER, MAX_PAYLOAD_BYTES, RequestError } from '../../common/api/coprocessor.js';
import type { Engine } from '../control/engine.js';
import { HttpError } from './http-error.js';

/** Undefined if the client has gone. Of a payload that is too large, just enough is kept to show that. */
function payloadOf(request: IncomingMessage): Promise<Uint8Array | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      if (length > MAX_PAYLOAD_BYTES) return;
      chunks.push(chunk);
      length += chunk.length;
      if (length > MAX_PAYLOAD_BYTES) resolve(Buffer.concat(chunks));
    });
    request.on('end', () => resolve(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)));
    request.on('error', () => resolve(undefined));
  });
}

/** `POST /coprocessor?pipeline=NAME`: an event in, its result out. */
export async function answerCoprocessor(
  { coprocessor }: Engine,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const payload = await payloadOf(request);
  if (!payload) return;
  const client = request.headers[CLIENT_HEADER.toLowerCase()]?.toString();
  try {
    const reply = await coprocessor.request(query.get('pipeline') ?? '', payload, client);
    response.writeHead(200, { 'Content-Type': 'application/octet-stream', 'Content-Length': reply.length }).end(reply);
  } catch (error) {
    throw error instanceof RequestError ? new HttpError(error.code, error.message) : error;
  }
}
