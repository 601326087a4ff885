import type { BackendIdentity } from '../../../../common/trigger/trigger.js';
import type { BatchWork } from '../../../dataplane/backends/backend.js';
import { joinParts, splitParts, wordsIn } from '../byte-parts.js';

export interface WorkResult {
  backend: BackendIdentity;
  results: Uint32Array;
  /** Pairs of a bin and what the item adds to it. Whole numbers, so the order of adding does not matter. */
  sums: Float64Array;
}

export function encodeWork({ input, scratchWords, results }: BatchWork): Uint8Array {
  return joinParts([Uint32Array.of(scratchWords, results.length), input]);
}

export function decodeWork(bytes: Uint8Array): BatchWork {
  const [[scratchWords, resultWords], input] = splitParts(bytes).map(wordsIn);
  return { input, scratchWords, results: new Uint32Array(resultWords) };
}

export function encodeResult({ backend, results, sums }: WorkResult): Uint8Array {
  return joinParts([Buffer.from(JSON.stringify(backend)), results, sums]);
}

export function decodeResult(bytes: Uint8Array): WorkResult {
  const [backend, results, sums] = splitParts(bytes);
  return {
    backend: JSON.parse(Buffer.from(backend).toString()) as BackendIdentity,
    results: wordsIn(results),
    sums: new Float64Array(sums.buffer, sums.byteOffset, sums.length / 8),
  };
}

export function filledBins(sums: Float64Array): Float64Array {
  const pairs: number[] = [];
  for (let bin = 0; bin < sums.length; bin++) if (sums[bin] !== 0) pairs.push(bin, sums[bin]);
  return Float64Array.from(pairs);
}
