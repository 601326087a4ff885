import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { HttpError } from './http-error.js';

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.ico': 'image/x-icon',
  '.woff': 'font/woff',
  '.woff2': 'font/woff2',
};

/** No part starts with a dot and nothing is decoded, so no path leads out of the folder. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;

/** A file of the built page. The names in `assets` hold a hash of the contents. */
export async function readPageFile(
  folder: string,
  urlPath: string,
): Promise<{ type: string; body: Buffer; isImmutable: boolean }> {
  const path = urlPath === '/' ? '/index.html' : urlPath;
  const type = CONTENT_TYPES[extname(path)];
  const body = type && PLAIN_PATH.test(path) ? await readFile(join(folder, path)).catch(() => null) : null;
  if (body) return { type, body, isImmutable: path.startsWith('/assets/') };
  throw new HttpError(404, urlPath === '/' ? 'The console is not built. Run `npm run build`.' : 'No such file.');
}
