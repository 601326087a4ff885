import { closeSync, readFileSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { openInput, readHead } from '../input-file.js';
import { isText } from '../text-file.js';
import { checkRichCsvHeader, readRichCsv } from './csv.js';
import { readM2egpFile, startsWithM2egp } from './m2egp-file.js';
import { readMgpFile, startsWithMgp } from './mgp-file.js';

/** Files are held in memory, because the parts of an event may lie anywhere in them. */
const MAX_FILE_BYTES = { csv: 2 ** 30, m2egp: 2 ** 31 - 1, mgp: 2 ** 28 };
export type RichFormat = keyof typeof MAX_FILE_BYTES;

/** Without an `id`, an event is known by its place in the file. */
export type FileEvent = { id?: number | bigint; timestamp?: number; level0?: number; storedRings?: number } & (
  { channels: number[] } | { positionsMm: number[] }
);

export interface RichFile {
  format: RichFormat;
  events: Iterable<FileEvent> & { length: number };
  notes: string[];
}

/** The longest MGP packet. */
const HEAD_BYTES = 4 * 0xffff;

function formatOf(head: Buffer, path: string): RichFormat {
  if (startsWithM2egp(head)) return 'm2egp';
  if (startsWithMgp(head)) return 'mgp';
  if (isText(readHead(path))) return 'csv';
  const packed = head.subarray(0, 2).toString('latin1');
  if (packed === 'PK' || packed === '\x1f\x8b') {
    throw new InputError(path, 'this is an archive or a workbook', 'Unpack it, or save the sheet as CSV');
  }
  const problem = 'this starts with neither an M2EGP event nor a whole MGP packet, and is no text';
  throw new InputError(`${path}, byte 0`, problem, 'Give M2EGP or MGP bytes, or a CSV of event,x_mm,y_mm');
}

/** The format, by the file's beginning. Throws if it holds no RICH events. */
export function recogniseRichFile(path: string): RichFormat {
  const format = formatOf(readHead(path, HEAD_BYTES), path);
  if (format === 'csv') checkRichCsvHeader(path);
  return format;
}

/** Tells the format from the contents. Any fault in the file is thrown here, before the first event. */
export function openRichFile(path: string): RichFile {
  const { descriptor, sizeBytes } = openInput(path);
  try {
    const format = formatOf(readHead(path, HEAD_BYTES), path);
    if (sizeBytes > MAX_FILE_BYTES[format]) {
      const limit = `${Math.round(MAX_FILE_BYTES[format] / 2 ** 20)} MiB`;
      throw new InputError(path, `${format.toUpperCase()} files may have up to ${limit}`, 'Split it between events');
    }
    if (format === 'csv') return { format, ...readRichCsv(path) };
    const bytes = readFileSync(descriptor);
    const notes: string[] = [];
    return { format, events: format === 'mgp' ? readMgpFile(bytes, path, notes) : readM2egpFile(bytes, path), notes };
  } finally {
    closeSync(descriptor);
  }
}
