import { translate } from 'naga-wasm';
import { expect, onTestFinished, test } from 'vitest';
import { openBackend } from '../open-backend.js';
import { OP, SpirvModule } from './spirv-module.js';
import { wgslToSpirv } from './spirv.js';

/** Each workgroup adds up its memory, which must be zero, and then spoils it for the next. */
const CODE = `
struct Pair { count: atomic<u32>, point: vec2f }
var<workgroup> words: array<u32, 150>;
var<workgroup> whole: array<vec4u, 2u * WORKGROUP_SIZE>;
var<workgroup> pairs: array<Pair, 3>;
var<workgroup> single: u32;

@compute @workgroup_size(WORKGROUP_SIZE)
fn add_up(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u) {
  var sum = single;
  for (var at = 0u; at < 150u; at++) {
    sum += words[at] + whole[at % (2u * WORKGROUP_SIZE)].w + atomicLoad(&pairs[at % 3u].count);
  }
  var turns = 0u;
  loop {
    turns++;
    if (turns % 2u == 0u) { continue; }
    sum += 1u;
    continuing { break if turns == 2u * group.y + 2u; }
  }
  workgroupBarrier();
  if (id.x == 0u) {
    results[group.y] = sum;
    single = 7u;
    for (var at = 0u; at < 150u; at++) {
      words[at] = 7u;
      whole[at % (2u * WORKGROUP_SIZE)] = vec4u(7u);
      atomicStore(&pairs[at % 3u].count, 7u);
    }
  }
}`;
const SOURCE = `const WORKGROUP_SIZE = 64u; @group(0) @binding(3) var<storage, read_write> results: array<u32>; ${CODE}`;

const countOf = (words: Uint32Array, isCounted): number =>
  new SpirvModule(words).functions.flat().filter(isCounted).length;

test('a module that is not edited is written back as it was', () => {
  const words = translate({ from: 'wgsl', to: 'spirv', source: SOURCE });
  expect(new SpirvModule(words).toWords()).toEqual(words);
});

// Another release of naga may write other patterns. The code would then still be right, but ten times slower.
test('no loop keeps its counter, and no lane zeroes a whole array', async () => {
  const faults = (words: Uint32Array): number[] => {
    const module = new SpirvModule(words);
    const isNullArray = (id: number) => module.typeOf(OP.typeArray, module.valueOf(OP.constantNull, id)?.[0]);
    return [
      countOf(words, ({ op }) => op === OP.iSub),
      countOf(words, ({ op, operands }) => op === OP.store && isNullArray(operands[1])),
    ];
  };
  expect(faults(translate({ from: 'wgsl', to: 'spirv', source: SOURCE }))).toEqual([3, 3]);
  expect(faults(await wgslToSpirv(SOURCE))).toEqual([0, 0]);
  // The loop that counts its turns before it may leave.
  expect(faults(await wgslToSpirv(SOURCE, true))).toEqual([1, 0]);
});

test('workgroup memory still starts as zeros, and loops take their turns', async () => {
  const backend = await openBackend('vulkan');
  onTestFinished(() => backend.dispose());
  const results = new Uint32Array(100);
  const passes = [{ entryPoint: 'add_up', invocations: [1, results.length] }];
  const createGpuProgram = () => ({ code: CODE, conditions: new Uint32Array(1), passes });
  await backend.load({ name: 'zeros', histograms: [], createGpuProgram } as never, new Float64Array(0));
  await backend.run({ input: new Uint32Array(1), scratchWords: 0, results });
  expect([...results]).toEqual(Array.from(results, (_, group) => group + 1));
});
