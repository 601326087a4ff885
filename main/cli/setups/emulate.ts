import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import type { Fault } from '../../../common/setup/simulation.js';
import { loadSetup } from '../../setup/load-setup.js';
import { type Emulators, LOOPBACK } from '../../simulation/emulators/emulators.js';
import { openEmulators } from '../../simulation/emulators/world.js';
import { faultHelpRows, readFaultText } from './fault-text.js';
import { catchInterruption } from '../terminal/interruption.js';
import { optionsOf } from '../options/options.js';
import { formatTable, printNote, printResult } from '../terminal/output.js';

const helpText = (): string => `
A fault is its name and its settings: "hot-pixel plane=dut rate=2kHz". While the emulators run, a line
on standard input injects one; "clear" ends all of them, and "clear hot-pixel" those of one kind.

${formatTable([['Fault', 'Settings', 'Effect'], ...faultHelpRows()], [0, 1, 2])}`;

async function obey(emulators: Emulators, line: string): Promise<void> {
  const [isClear, cleared] = /^clear(?:\s+(.+))?$/.exec(line) ?? [];
  if (isClear) await emulators.clear(cleared ? readFaultText(cleared) : undefined);
  else await emulators.inject(readFaultText(line) as Fault);
  printNote(isClear ? `Cleared ${cleared ?? 'all faults'}` : `Injected ${line}`);
}

/** The end of the input ends nothing, so that the command can run in the background. */
async function obeyInput(emulators: Emulators, signal: AbortSignal): Promise<void> {
  for await (const line of createInterface({ input: process.stdin, signal })) {
    try {
      if (line.trim() !== '') await obey(emulators, line.trim());
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      printNote(error.message);
    }
  }
}

export function addEmulate(program: Command): void {
  const command = program
    .command('emulate')
    .description("run a setup's devices as emulators on loopback, until Ctrl-C")
    .requiredOption('--setup <setup>', 'a preset or a setup file')
    .option('--fault <fault>', 'start with this fault; may be repeated', (text, all: string[] = []) => [...all, text])
    .option('--free-ports', "take free ports instead of the setup's")
    .addHelpText('after', helpText)
    .action(async () => {
      const options = optionsOf<{ setup: string; fault?: string[]; freePorts?: boolean }>(command);
      const setup = loadSetup(options.setup);
      const interruption = catchInterruption();
      const interrupted = once(interruption, 'abort');
      const emulators = await openEmulators(setup, { atSetupPorts: !options.freePorts });
      try {
        for (const text of options.fault ?? []) await emulators.inject(readFaultText(text) as Fault);
        const devices = setup.devices.map(({ name, kind }) => ({
          name,
          kind,
          host: LOOPBACK,
          port: emulators.ports[name],
        }));
        const rows = devices.map(({ name, kind, host, port }) => [name, kind, `${host}:${port}`]);
        printResult(options, { devices }, () => formatTable([['Device', 'Kind', 'Address'], ...rows], [0, 1, 2]));
        printNote('Type a fault, or "clear". Ctrl-C ends the emulators.');
        await Promise.race([interrupted, obeyInput(emulators, interruption).then(() => interrupted)]);
      } finally {
        await emulators.close();
      }
    });
}
