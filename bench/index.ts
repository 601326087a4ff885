import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../common/text/errors.js';
import { figureToSvg } from '../common/plots/figure-svg.js';
import type { BackendChoice } from '../common/trigger/trigger.js';
import { isGpuKernelBackend } from '../main/dataplane/backends/backend.js';
import { CpuBackend } from '../main/dataplane/backends/cpu-backend.js';
import { openBackend } from '../main/dataplane/backends/open-backend.js';
import { chodBenchmark, hitCountBenchmark } from './channel-events.js';
import { cpuWorkersBenchmark } from './cpu-workers.js';
import { curvesBenchmark } from './curves.js';
import { eudaqRawBenchmark } from './eudaq-raw.js';
import { exhaustiveBenchmark } from './exhaustive.js';
import { roundTripBenchmark, uploadBenchmark } from './floors.js';
import { makeFolder } from './make-folder.js';
import { type Benchmark, type BenchmarkResult, median } from './measure.js';
import { recordingBenchmark } from './recording.js';
import { richBenchmark } from './rich.js';
import { sCurveBenchmark } from './s-curves.js';
import { dutTelescopeBenchmark, jumboTelescopeBenchmark, telescopeBenchmark } from './telescope.js';
import { fastVeloBenchmark, veloBenchmark } from './velo.js';

export { formatBenchmark } from './format.js';

const BENCHMARKS = new Map<string, Benchmark>([
  ['upload', uploadBenchmark],
  ['round-trip', roundTripBenchmark],
  ['exhaustive', exhaustiveBenchmark],
  ['telescope', telescopeBenchmark],
  ['telescope-jumbo', jumboTelescopeBenchmark],
  ['telescope-dut', dutTelescopeBenchmark],
  ['rich', richBenchmark],
  ['hit-count', hitCountBenchmark],
  ['chod', chodBenchmark],
  ['velo', veloBenchmark],
  ['fast-velo', fastVeloBenchmark],
  ['cpu-workers', cpuWorkersBenchmark],
  ['curves', curvesBenchmark],
  ['eudaq-raw', eudaqRawBenchmark],
  ['recording', recordingBenchmark],
  ['s-curves', sCurveBenchmark],
]);

export interface BenchmarkOptions {
  /** Without any, all that the back ends allow. */
  names: string[];
  /** `auto`: a hardware GPU if there is one, and the CPU too. */
  backend: BackendChoice;
  seed: number;
  plotFolder?: string;
  workgroupSize?: number;
}

function benchmarkNamed(name: string): Benchmark {
  const benchmark = BENCHMARKS.get(name);
  if (benchmark) return benchmark;
  const remedy = `Choose from ${[...BENCHMARKS.keys(), 'files', 'level0'].join(', ')}`;
  throw new InputError(`benchmark "${name}"`, 'there is none of that name', remedy);
}

/** Gives each result as soon as it is measured. */
export async function* runBenchmarks(options: BenchmarkOptions): AsyncGenerator<BenchmarkResult> {
  const { names, seed, plotFolder } = options;
  const chosen = (names.length > 0 ? names : [...BENCHMARKS.keys()]).map((name) => ({ name, ...benchmarkNamed(name) }));
  if (plotFolder !== undefined) makeFolder(plotFolder, '--plots');
  const first = await openBackend(options.backend);
  const gpu = isGpuKernelBackend(first) ? first : undefined;
  const cpu = new CpuBackend();
  const usual = gpu && options.backend === 'auto' ? [gpu, cpu] : [first];
  try {
    if (gpu) gpu.workgroupSize = options.workgroupSize;
    const impossible = gpu ? undefined : chosen.find(({ name, needs }) => needs === 'gpu' && names.includes(name));
    if (impossible) throw new InputError(`benchmark "${impossible.name}"`, 'it needs a GPU', 'Add --backend gpu');

    for (const { name, description, needs, run } of chosen) {
      for (const backend of needs ? { cpu: [cpu], gpu: gpu ? [gpu] : [] }[needs] : usual) {
        const { kind, api: gpuApi = null, adapter, software } = backend.identity;
        const measured = await run(backend, kind === 'gpu' && !software, seed);
        const { unit, rates, check, profile, beside = [], plots = [] } = measured;
        const caption = `${adapter}; beamdesk bench ${name}`;
        for (const plot of plots) {
          if (plotFolder === undefined) break;
          writeFileSync(join(plotFolder, `${plot.name}-${kind}.svg`), figureToSvg(plot.figure, plot.title, caption));
        }
        const figures = { median: median(rates), min: Math.min(...rates), max: Math.max(...rates) };
        yield { name, description, backend: kind, gpuApi, adapter, seed, unit, ...figures, check, profile, beside };
      }
    }
  } finally {
    first.dispose();
  }
}
