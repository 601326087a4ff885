import { exitProcess } from '../../runtime/exit.js';
import { EXIT } from './exit.js';

/** Under `npm run`, one Ctrl-C arrives twice: from the terminal and from npm. */
const ECHO_MS = 1000;

/** Turns Ctrl-C into a request to end in good order. A later second one ends the process at once. */
export function catchInterruption(): AbortSignal {
  const controller = new AbortController();
  let firstMs: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      firstMs ??= performance.now();
      if (performance.now() - firstMs > ECHO_MS) exitProcess(EXIT.interrupted);
      controller.abort();
    });
  }
  return controller.signal;
}
