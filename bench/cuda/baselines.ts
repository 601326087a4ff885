import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../main/runtime/paths.js';
import type { SideFigure } from '../measure.js';

export const BASELINES_PATH = join(packageRoot, 'dist/bench/cuda/baselines');
const TIMEOUT_MS = 60_000;

export interface BaselineRun {
  /** Of each repeat: the kernel alone, or for `round-trip` the whole trip. */
  durationsNs: number[];
  /** The caller checks them. */
  results: Uint32Array;
}

/** Runs a CUDA baseline on these buffers. Undefined if the baselines have not been built. */
export function runBaseline(
  name: 'exhaustive' | 'rings' | 'round-trip',
  buffers: Record<string, Uint32Array | Float32Array>,
): BaselineRun | undefined {
  if (!existsSync(BASELINES_PATH)) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'beamdesk-cuda-'));
  try {
    for (const [file, words] of Object.entries(buffers)) writeFileSync(join(folder, file), words);
    const output = execFileSync(BASELINES_PATH, [name], { cwd: folder, encoding: 'utf8', timeout: TIMEOUT_MS });
    const results = new Uint32Array(Uint8Array.from(readFileSync(join(folder, 'results'))).buffer);
    return { durationsNs: output.trim().split('\n').map(Number), results };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** `ownNs`: the WGSL kernel's time for one of the `units` that the baseline worked on. */
export function againstCuda({ durationsNs }: BaselineRun, units: number, unit: string, ownNs: number): SideFigure[] {
  const cudaNs = Math.min(...durationsNs) / units;
  return [
    { label: 'CUDA kernel', value: 1e9 / cudaNs, unit },
    { label: 'WGSL kernel', value: 1e9 / ownNs, unit },
    { label: 'share of CUDA’s speed', value: (100 * cudaNs) / ownNs, unit: '%' },
  ];
}
