import { setFlagsFromString } from 'node:v8';
import { Thread } from './thread.js';

/**
 * V8 takes a thread that makes little garbage for an idle one, and stops it for 10 ms to shrink its heap. A young
 * generation of 16 MB fills about once a minute. V8 reads both flags as a thread starts.
 */
const STEADY_FLAGS = ['--no-memory-reducer', '--min-semi-space-size=16'];
const USUAL_FLAGS = ['--memory-reducer', '--min-semi-space-size=0'];

let starting = 0;

/** A steady thread gives memory for fewer and shorter pauses. */
export function startThread<Service>(module: string, isSteady: boolean): Thread<Service> {
  if (!isSteady) return new Thread(module);
  if (starting++ === 0) STEADY_FLAGS.forEach((flag) => setFlagsFromString(flag));
  const thread = new Thread<Service>(module);
  void new Promise((resolve) => thread.worker.once('online', resolve).once('exit', resolve)).then(() => {
    if (--starting === 0) USUAL_FLAGS.forEach((flag) => setFlagsFromString(flag));
  });
  return thread;
}
