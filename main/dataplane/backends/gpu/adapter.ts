const SOFTWARE_DRIVER = /swiftshader|llvmpipe|lavapipe|basic render|software/i;
/** Dawn otherwise rounds them to 65 µs, as browsers must. */
const PRECISE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';

export interface FoundAdapter {
  instance: GPU;
  adapter: GPUAdapter;
  software: boolean;
}

/** The adapter that Dawn likes best, if any. Rejects where Dawn cannot load. */
export async function findAdapter(): Promise<FoundAdapter | undefined> {
  // Loaded late, so that a machine on which Dawn cannot load still has the CPU back end.
  const dawn = await import('webgpu');
  Object.assign(globalThis, dawn.globals);
  const instance = dawn.create([PRECISE_TIMESTAMPS]);
  const adapter = await instance.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return undefined;
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const software = isFallbackAdapter || SOFTWARE_DRIVER.test(`${vendor} ${architecture} ${device} ${description}`);
  return { instance, adapter, software };
}
