import { CommanderError } from 'commander';
import { InputError, messageOf } from '../../common/text/errors.js';
import { exitProcess } from '../runtime/exit.js';
import { CommandFailure, EXIT } from './terminal/exit.js';
import { flushOutput, printNote } from './terminal/output.js';
import { createProgram } from './program.js';

function report(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.badInput;
  printNote(`error: ${messageOf(error)}`);
  if (error instanceof InputError) return EXIT.badInput;
  if (error instanceof CommandFailure) return error.exitStatus;
  if (process.env.BEAMDESK_DEBUG && error instanceof Error) printNote(error.stack ?? '');
  return EXIT.failure;
}

// A reader that has gone, such as `head`, must not keep a result from being stored.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

const exitStatus = await createProgram(process.argv.slice(2))
  .then((program) => program.parseAsync())
  .then(() => EXIT.success, report);
// A GPU device keeps Node alive, so the exit is explicit; it would cut off whatever still waits for a pipe.
await flushOutput();
exitProcess(exitStatus);
