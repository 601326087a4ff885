import { InputError } from '../common/errors.js';
import type { BackendChoice } from '../common/trigger.js';
import { openBackend } from '../main/trigger/open-backend.js';
import { eudaqRawBenchmark } from './eudaq-raw.js';
import { exhaustiveBenchmark } from './exhaustive.js';
import { hitCountBenchmark } from './hit-count.js';
import type { Benchmark } from './measure.js';
import { recordingBenchmark } from './recording.js';
import { richBenchmark } from './rich.js';
import { sCurveBenchmark } from './s-curves.js';
import { jumboTelescopeBenchmark, telescopeBenchmark } from './telescope.js';
import { fastVeloBenchmark, veloBenchmark } from './velo.js';

const BENCHMARKS = new Map<string, Benchmark>([
  ['exhaustive', exhaustiveBenchmark],
  ['telescope', telescopeBenchmark],
  ['telescope-jumbo', jumboTelescopeBenchmark],
  ['rich', richBenchmark],
  ['hit-count', hitCountBenchmark],
  ['velo', veloBenchmark],
  ['fast-velo', fastVeloBenchmark],
  ['eudaq-raw', eudaqRawBenchmark],
  ['recording', recordingBenchmark],
  ['s-curves', sCurveBenchmark],
]);

export interface BenchmarkResult {
  name: string;
  description: string;
  backend: 'gpu' | 'cpu';
  adapter: string;
  unit: string;
  median: number;
  min: number;
  max: number;
  check: string;
}

/** Without names, all of them. */
export async function runBenchmarks(options: { names: string[]; backend: BackendChoice }): Promise<BenchmarkResult[]> {
  const known = [...BENCHMARKS.keys()];
  const chosen = (options.names.length > 0 ? options.names : known).map((name) => {
    const benchmark = BENCHMARKS.get(name);
    if (!benchmark)
      throw new InputError(`benchmark "${name}"`, 'there is none of that name', `Choose from ${known.join(', ')}`);
    return { name, benchmark };
  });
  const backend = await openBackend(options.backend);
  const { kind, adapter, software } = backend.identity;
  const results: BenchmarkResult[] = [];
  try {
    for (const { name, benchmark } of chosen) {
      const { unit, rates, check } = await benchmark.run(backend, kind === 'gpu' && !software);
      const sorted = rates.toSorted((a, b) => a - b);
      const [min, median, max] = [sorted[0], sorted[sorted.length >> 1], sorted[sorted.length - 1]];
      results.push({ name, description: benchmark.description, backend: kind, adapter, unit, median, min, max, check });
    }
  } finally {
    backend.dispose();
  }
  return results;
}

export function formatBenchmarks(results: BenchmarkResult[]): string {
  return results
    .map(({ name, description, backend, adapter, unit, median, min, max, check }) => {
      const power = Math.max(0, Math.min(4, Math.floor(Math.log10(median) / 3)));
      const scaled = (rate: number): string => (rate / 1000 ** power).toPrecision(3);
      return [
        `${name}: ${scaled(median)} ${['', 'k ', 'M ', 'G ', 'T '][power]}${unit} (${scaled(min)} to ${scaled(max)})`,
        `  ${description}; copies included`,
        `  on ${backend.toUpperCase()} (${adapter}); ${check}`,
      ].join('\n');
    })
    .join('\n');
}
