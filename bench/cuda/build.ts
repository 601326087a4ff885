// Compiles the CUDA baselines, which `beamdesk bench` then runs beside the WGSL kernels. Needs nvcc.
// npm run build && node dist/bench/cuda/build.js [ARCHITECTURE, such as sm_90; by default this machine's]
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageRoot } from '../../main/runtime/paths.js';
import { AXES } from '../../main/dataplane/histogram-filler.js';
import { wgslConstants } from '../../main/dataplane/layout.js';
import type { Pipeline } from '../../main/dataplane/pipeline.js';
import { packedFramesPipeline } from '../packed-frames.js';
import { richTrigger } from '../rich-work.js';
import { BASELINES_PATH } from './baselines.js';

const NUMBER_CONSTANT = /^const (\w+)(: f32)? = ([-+.\de]+)u?;$/gm;

/** The numbers that a WGSL program declares, in C++: both languages then share layouts and cuts. */
function constantsOf(pipeline: Pipeline): string {
  const code = wgslConstants('AXES', AXES) + pipeline.createGpuProgram().code;
  return [...code.matchAll(NUMBER_CONSTANT)]
    .map(([line, name, , value]) => `constexpr ${line.endsWith('u;') ? 'unsigned' : 'float'} ${name} = ${value};\n`)
    .join('');
}

const folder = dirname(BASELINES_PATH);
writeFileSync(join(folder, 'rings-constants.h'), constantsOf(richTrigger()));
writeFileSync(join(folder, 'exhaustive-constants.h'), constantsOf(packedFramesPipeline));
const flags = ['-O3', '--use_fast_math', `-arch=${process.argv[2] ?? 'native'}`, '-Xptxas=-v', '-I', folder];
const source = join(packageRoot, 'bench/cuda/baselines.cu');
const { status, error } = spawnSync('nvcc', [...flags, '-o', BASELINES_PATH, source], { stdio: 'inherit' });
if (error) console.error(`nvcc did not start (${error.message}). Install the CUDA toolkit, and put it on the PATH.`);
process.exitCode = status ?? 2;
