import { promisify } from 'node:util';
import { constants, deflate, inflate } from 'node:zlib';

/** Little-endian float64 bins in a zlib stream. */
export const BIN_ENCODING = 'f64le-zlib';

/** Runs off the control thread: a hit map is millions of bins, most of them zero. */
export function compressBins(bins: Float64Array): Promise<Buffer> {
  const bytes = new Uint8Array(bins.buffer, bins.byteOffset, bins.byteLength);
  return promisify(deflate)(bytes, { level: constants.Z_BEST_SPEED });
}

export async function expandBins(compressed: Buffer, count: number): Promise<Float64Array> {
  const bins = new Float64Array(count);
  const bytes = await promisify(inflate)(compressed, { chunkSize: 2 ** 20 });
  if (bytes.length !== bins.byteLength) throw new Error(`A stored histogram has ${bytes.length / 8} of ${count} bins`);
  new Uint8Array(bins.buffer).set(bytes);
  return bins;
}
