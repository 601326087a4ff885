import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { prettifyError, z } from 'zod';
import { InputError } from '../../common/text/errors.js';
import { exportFileName, exportRequestSchema } from '../../common/review/review.js';
import type { Engine } from '../control/engine.js';
import { exportInProcess } from '../campaign/export/export-process.js';
import { diskFreeB } from '../campaign/store/disk.js';
import { answerCoprocessor } from './coprocessor-route.js';
import { HttpError } from './http-error.js';

/** Left free by uploads, so that they cannot end a run. */
const UPLOAD_RESERVE_B = 1e9;

const plainName = z
  .string()
  .max(200)
  .regex(/^[^/\\:*?"<>|\p{Cc}]*[^/\\:*?"<>|\p{Cc}. ]$/u, 'Give a plain name, without folders');
const uploadSchema = z.strictObject({ folder: plainName, name: plainName });

type Transfer = (
  engine: Engine,
  query: URLSearchParams,
  request: IncomingMessage,
  response: ServerResponse,
) => Promise<void>;

function parsed<Schema extends z.ZodType>(schema: Schema, query: URLSearchParams): z.output<Schema> {
  const { data, error } = schema.safeParse(Object.fromEntries(query));
  if (error) throw new HttpError(400, prettifyError(error));
  return data;
}

async function refuseIfFolderIsAway({ services: { storage } }: Engine): Promise<void> {
  await storage.look();
  if (storage.problem !== null) throw new HttpError(409, storage.problem);
}

/** Written in full before it is sent, so that a failure is an error rather than a short file. */
const sendExport: Transfer = async (engine, query, _, response) => {
  const request = parsed(exportRequestSchema, query);
  if (request.format === 'conf') throw new HttpError(400, 'A geometry comes with its masks: ask for zip.');
  await refuseIfFolderIsAway(engine);
  await engine.whenWritten();
  const leaving = new AbortController();
  response.once('close', () => leaving.abort());
  const folder = await mkdtemp(join(tmpdir(), 'beamdesk-export-'));
  const path = join(folder, exportFileName(request));
  try {
    const notes = await exportInProcess({ root: engine.folder.root, request, path }, leaving.signal);
    response.writeHead(200, {
      'Content-Type': 'application/octet-stream',
      'Content-Length': statSync(path).size,
      'Content-Disposition': `attachment; filename="${exportFileName(request)}"`,
      'Beamdesk-Notes': encodeURIComponent([...notes.join(' ')].slice(0, 2000).join('')),
    });
    await pipeline(createReadStream(path), response);
  } catch (error) {
    if (!leaving.signal.aborted) throw error instanceof InputError ? new HttpError(400, error.message) : error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
};

/** Keeps a file from the user's computer under `imports/`, and answers with its path. Never overwrites. */
const takeUpload: Transfer = async (engine, query, request, response) => {
  const { folder, name } = parsed(uploadSchema, query);
  const sizeB = Number(request.headers['content-length']);
  if (Number.isNaN(sizeB)) throw new HttpError(411, 'State the length of the file.');
  await refuseIfFolderIsAway(engine);
  if (sizeB > (diskFreeB(engine.folder.root) ?? Infinity) - UPLOAD_RESERVE_B) {
    throw new HttpError(413, `${name} would leave less than 1 GB free on the campaign's disk.`);
  }
  const target = join(engine.folder.imports, folder);
  const [path, draft] = [join(target, name), join(target, `.${name}.part`)];
  if (existsSync(path) || existsSync(draft)) throw new HttpError(409, `${path} exists already.`);
  mkdirSync(target, { recursive: true });
  try {
    await pipeline(request, createWriteStream(draft));
    renameSync(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  response.writeHead(200, { 'Content-Type': 'text/plain; charset=utf-8' }).end(path);
};

/** Files and events to and from the engine, by method and path. */
export const TRANSFERS = new Map<string, Transfer>([
  ['GET /export', sendExport],
  ['POST /upload', takeUpload],
  ['POST /coprocessor', answerCoprocessor],
]);
