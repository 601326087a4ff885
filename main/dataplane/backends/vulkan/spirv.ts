/** Translates WGSL for a Vulkan driver. Rejects with the translator's report if the code is wrong. */
export async function wgslToSpirv(source: string): Promise<Uint32Array> {
  // Loading it compiles 2 MB of WebAssembly, which no other back end needs.
  const { NagaError, translate } = await import('naga-wasm');
  try {
    return translate({ from: 'wgsl', to: 'spirv', source });
  } catch (error) {
    throw error instanceof NagaError ? new Error(error.formatted, { cause: error }) : error;
  }
}
