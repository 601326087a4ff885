import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { scratchFolder } from '../test-data.fixture.js';

/** Has every process and thread that the test starts from now on run this first. */
function preload(code: string): void {
  const path = join(scratchFolder(), 'preload.cjs');
  writeFileSync(path, code);
  vi.stubEnv('NODE_OPTIONS', `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(path)}`);
}

/** Dawn's addon fails as it does on AlmaLinux 9. */
export function withOldLibstdcxx(): void {
  preload(`
    const { dlopen } = process;
    process.dlopen = (module, path, ...flags) => {
      if (!path.endsWith('dawn.node')) return dlopen(module, path, ...flags);
      throw new Error("/lib64/libstdc++.so.6: version \`GLIBCXX_3.4.30' not found (required by " + path + ')');
    };`);
}

/** Gives a function that lists the processes and threads which have had to do without it. */
export function withoutKoffi(): () => { pid: number; isMainThread: boolean; script: string }[] {
  const log = join(scratchFolder(), 'preloaded.jsonl');
  preload(`
    const Module = require('node:module');
    const { _resolveFilename } = Module;
    Module._resolveFilename = function (name, ...rest) {
      // An import by ES module ends here too, when it asks for its addon.
      if (!/^(@koromix\\/)?koffi|koffi\\.node$/.test(name)) return _resolveFilename.call(this, name, ...rest);
      throw Object.assign(new Error("Cannot find module '" + name + "'"), { code: 'MODULE_NOT_FOUND' });
    };
    const entry = { pid: process.pid, isMainThread: require('node:worker_threads').isMainThread, script: process.argv[1] };
    require('node:fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify(entry) + '\\n');`);
  return () =>
    readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
}

/** To the Vulkan back end, every software driver is then a discrete GPU. */
export function withPretendedGpu(): void {
  const [typeAt, discrete] = [32, 2];
  preload(`
    const Module = require('node:module');
    const { _load } = Module;
    const disguised = (library) => ({
      func(signature) {
        const call = library.func(signature);
        if (!signature.includes('vkGetPhysicalDeviceProperties2')) return call;
        return (device, answer) => (call(device, answer), answer.writeUInt32LE(${discrete}, ${typeAt}));
      },
    });
    Module._load = function (name, ...rest) {
      const real = _load.call(this, name, ...rest);
      if (name !== 'koffi') return real;
      return { ...real, load: (file) => (file?.includes('vulkan') ? disguised(real.load(file)) : real.load(file)) };
    };`);
}
