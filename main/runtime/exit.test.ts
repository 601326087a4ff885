import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { loadKoffi } from './native.js';
import { compiledPath } from './paths.js';

const urlOf = (name) => JSON.stringify(pathToFileURL(compiledPath(`main/runtime/${name}.js`)).href);

/** The C library's `puts` stands in for a driver's exit handler. */
function exiting(isDriverAtWork) {
  const code = `const { exitProcess, noteDriverAtWork } = await import(${urlOf('exit')});
    const libc = (await import(${urlOf('native')})).loadKoffi().load(null);
    const puts = libc.func('void* dlsym(void*, const char*)')(null, 'puts');
    const text = libc.func('void* strdup(const char*)')('handler');
    libc.func('int __cxa_atexit(void*, void*, void*)')(puts, text, null);
    process.on('exit', () => console.log('listener'));
    if (${isDriverAtWork}) noteDriverAtWork();
    exitProcess(3);`;
  const { status, stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', code], { encoding: 'utf8' });
  return [status, stdout];
}

test.runIf(process.platform === 'linux' && loadKoffi())(
  "with a driver at work, the exit keeps its status and skips only libraries' handlers",
  () => {
    expect([exiting(false), exiting(true)]).toEqual([
      [3, 'listener\nhandler\n'],
      [3, 'listener\n'],
    ]);
  },
);
