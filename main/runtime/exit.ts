import { loadKoffi } from './native.js';

let isDriverAtWork = false;

/** For a thread that is left behind with work on the GPU. */
export function noteDriverAtWork(): void {
  isDriverAtWork = true;
}

/** The C library's exit would pull a software driver's data from under its threads, and so end in a segmentation fault. */
export function exitProcess(status: number): never {
  const koffi = isDriverAtWork && process.platform === 'linux' ? loadKoffi() : undefined;
  const exitAtOnce = koffi?.load(null).func('void _exit(int)');
  // As the last listener, so that the others still run.
  if (exitAtOnce) process.once('exit', () => void exitAtOnce(status));
  process.exit(status);
}
