import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum } from '../../common/statistics/sum.js';
import { describeBackend } from '../../common/trigger/backend-names.js';
import type { BackendChoice, GpuApi } from '../../common/trigger/trigger.js';
import { formatCount, formatTable } from '../../main/cli/terminal/output.js';
import { makeFolder } from '../make-folder.js';
import { MOMENTUM_GEV } from './event-pool.js';
import { inputsIn } from './inputs.js';
import { type Cost, timedAnalysis } from './timed-analysis.js';

/** The cut on χ² and merged clusters make up the difference from the truth. */
const TRACK_COUNT_TOLERANCE = 0.03;

export interface FilesOptions {
  backend: BackendChoice;
  events: number;
  seed: number;
  /** Where the inputs are kept, and found again. */
  folder?: string;
  signal: AbortSignal;
}

interface Trial extends Cost {
  input: string;
  fileMb: number;
  backend: 'gpu' | 'cpu';
  gpuApi: GpuApi | null;
  adapter: string;
  tracks: number;
  tracksPerS: number;
}

export interface FilesResult {
  name: 'files';
  seed: number;
  events: number;
  hits: number;
  /** Particles that all tracking planes saw. */
  particles: number;
  trials: Trial[];
}

/** Times the whole of `beamdesk analyze telescope` on simulated files. Throws if a result is wrong. */
export async function measureFiles({ backend, events, seed, folder, signal }: FilesOptions): Promise<FilesResult> {
  if (folder !== undefined) makeFolder(folder, '--folder');
  const scratch = mkdtempSync(join(tmpdir(), 'beamdesk-bench-'));
  try {
    const { hits, crossingAll: particles, ...paths } = await inputsIn(folder ?? scratch, events, seed, signal);
    const cases = [
      { input: 'CSV', path: paths.csvPath, flags: ['--geometry', paths.trueGeometryPath] },
      { input: 'CSV, --align', path: paths.csvPath, flags: ['--geometry', paths.nominalGeometryPath, '--align'] },
      { input: 'EUDAQ2 .raw', path: paths.rawPath, flags: ['--geometry', paths.trueGeometryPath] },
    ];
    const trials: Trial[] = [];
    for (const { input, path, flags } of cases) {
      const words = [path, ...flags, '--momentum', `${MOMENTUM_GEV}GeV`, '--backend', backend];
      const { cost, result } = await timedAnalysis(scratch, words, signal);
      const { tracks, planes, gpu_api: gpuApi, adapter } = result;
      const read = sum(planes.map((plane) => plane.hits));
      if (read !== hits) throw new Error(`${input}: ${read} of ${hits} hits were reconstructed`);
      if (Math.abs(tracks / particles - 1) > TRACK_COUNT_TOLERANCE) {
        throw new Error(`${input}: ${tracks} tracks were found for ${particles} particles`);
      }
      const figures = { ...cost, tracks, tracksPerS: tracks / cost.wallS };
      trials.push({ input, fileMb: statSync(path).size / 1e6, backend: result.backend, gpuApi, adapter, ...figures });
    }
    return { name: 'files', seed, events, hits, particles, trials };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

export function formatFiles({ events, hits, particles, trials }: FilesResult): string {
  const rows = trials.map(({ input, fileMb, wallS, cpuS, peakMb, tracks, tracksPerS, backend, gpuApi, adapter }) => [
    input,
    fileMb.toFixed(0),
    ...[wallS, cpuS].map((seconds) => seconds.toFixed(2)),
    ...[peakMb, tracks, tracksPerS].map((value) => formatCount(Math.round(value))),
    describeBackend({ kind: backend, api: gpuApi ?? undefined, adapter, software: false }),
  ]);
  const heading = ['Input', 'File (MB)', 'Wall (s)', 'CPU (s)', 'Peak memory (MB)', 'Tracks', 'Tracks/s', 'Back end'];
  return [
    `files: beamdesk analyze telescope from start to exit, on ${formatCount(events)} events of seven Mimosa26 planes`,
    formatTable([heading, ...rows], [0, heading.length - 1]),
    `checked: all ${formatCount(hits)} hits, and the tracks against ${formatCount(particles)} particles`,
  ].join('\n');
}
