import { once } from 'node:events';
import type { Command } from 'commander';
import { describeBackend } from '../../../common/trigger/backend-names.js';
import { CommandFailure } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { natsOption } from '../options/nats-option.js';
import { optionsOf } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { backendJson } from '../terminal/backend-output.js';

export function addWorker(program: Command): void {
  const command = program
    .command('worker')
    .description('answer coprocessor requests and take part in re-analyses, until Ctrl-C')
    .addOption(natsOption('the NATS server, such as nats://daq1:4222').makeOptionMandatory())
    .action(async () => {
      const options = optionsOf<{ nats: string }>(command);
      const interrupted = once(catchInterruption(), 'abort');
      const { Worker } = await import('../../analysis/coprocessor/worker.js');
      const worker = await Worker.start(options.nats, options.backend, printNote);
      const { id, pid, backend } = worker.status();
      printResult(
        options,
        { id, pid, ...backendJson(backend) },
        () => `Working for ${options.nats} on the ${describeBackend(backend)}.`,
      );
      const ending = await Promise.race([interrupted, worker.dismissal]);
      if (ending instanceof Error)
        throw new CommandFailure(`${options.nats} has ended the connection: ${ending.message}`);
      await worker.stop();
    });
}
