import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { GpuApi } from '../../common/trigger/trigger.js';
import { packageRoot } from '../../main/runtime/paths.js';

/** The keys of `analyze telescope --json` that the benchmarks read. */
interface AnalysisJson {
  backend: 'gpu' | 'cpu';
  gpu_api: GpuApi | null;
  adapter: string;
  tracks: number;
  planes: { hits: number }[];
}

export interface Cost {
  wallS: number;
  /** Of all threads. */
  cpuS: number;
  peakMb: number;
}

/** A module that makes a process write down what it has used, as it ends. */
function usageReporter(path: string): string {
  return `const report = () => require('node:fs').writeFileSync(${JSON.stringify(path)}, JSON.stringify(process.resourceUsage()));
    if (require('node:worker_threads').isMainThread) process.on('exit', report);`;
}

/** Runs `beamdesk analyze telescope` as a user does, in the folder `scratch`, and times it from its start to its exit. */
export async function timedAnalysis(
  scratch: string,
  words: string[],
  signal?: AbortSignal,
): Promise<{ cost: Cost; result: AnalysisJson }> {
  const usagePath = join(scratch, 'usage.json');
  const reporterPath = join(scratch, 'usage.cjs');
  writeFileSync(reporterPath, usageReporter(usagePath));
  const program = ['--require', reporterPath, join(packageRoot, 'bin/beamdesk.js')];
  const command = [...program, 'analyze', 'telescope', '--json', '--data', join(scratch, 'campaign'), ...words];
  const startMs = performance.now();
  const running = promisify(execFile)(process.execPath, command, { cwd: scratch });
  // The command is asked to end and then awaited, so that it writes nothing into a folder that has been removed.
  const stop = (): void => void running.child.kill();
  signal?.addEventListener('abort', stop);
  const { stdout } = await running.finally(() => signal?.removeEventListener('abort', stop));
  const wallS = (performance.now() - startMs) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usagePath, 'utf8')) as NodeJS.ResourceUsage;
  const cost = { wallS, cpuS: (userCPUTime + systemCPUTime) / 1e6, peakMb: (maxRSS * 1024) / 1e6 };
  return { cost, result: JSON.parse(stdout) as AnalysisJson };
}
