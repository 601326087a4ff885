import type { GlobalOptions } from '../options/options.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { printNote, printResult } from '../terminal/output.js';

/** With `--json`, standard output is kept for the list of results. */
export function printText(options: GlobalOptions, text: string): void {
  if (options.json) printNote(text);
  else printResult(options, null, () => text);
}

/** For a benchmark that has to clear up after Ctrl-C. */
export function interruptibly<Result>(measure: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const signal = catchInterruption();
  return measure(signal).catch((error: unknown) => {
    throw signal.aborted ? new CommandFailure('The benchmark was interrupted.', EXIT.interrupted) : error;
  });
}
