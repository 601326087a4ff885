import { ignoreRepeats } from '../engine/double-click.js';

/** The browser needs the address until it has begun the download, and does not say when that is. */
const BLOB_LIFE_MS = 60_000;

export function fileNameOf(title: string, extension: string): string {
  return `${title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')}.${extension}`;
}

/** Hands a data URL or a blob to the browser as a download. */
export function saveAs(content: string | Blob, fileName: string): void {
  const link = document.createElement('a');
  link.href = typeof content === 'string' ? content : URL.createObjectURL(content);
  link.download = fileName;
  link.click();
  ignoreRepeats();
  if (typeof content !== 'string') setTimeout(() => URL.revokeObjectURL(link.href), BLOB_LIFE_MS);
}
