import { removeLoopCounters } from './spirv-loops.js';
import { SpirvModule } from './spirv-module.js';
import { shareZeroing } from './spirv-zeroing.js';

/** Translates WGSL for a Vulkan driver. Rejects with the translator's report if the code is wrong. */
export async function wgslToSpirv(source: string, isForSwiftShader = false): Promise<Uint32Array> {
  // Loading it compiles 2 MB of WebAssembly, which no other back end needs.
  const { NagaError, translate } = await import('naga-wasm');
  try {
    const module = new SpirvModule(translate({ from: 'wgsl', to: 'spirv', source }));
    removeLoopCounters(module, isForSwiftShader);
    shareZeroing(module);
    return module.toWords();
  } catch (error) {
    throw error instanceof NagaError ? new Error(error.formatted, { cause: error }) : error;
  }
}
