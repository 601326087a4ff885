import type { Command } from 'commander';
import { campaignFolderAt } from '../../api/join-engine.js';
import { loadSetup } from '../../setup/load-setup.js';
import { CommandFailure } from '../terminal/exit.js';
import { optionsOf } from '../options/options.js';
import { formatTable, printResult } from '../terminal/output.js';

export function addDoctor(program: Command): void {
  const command = program
    .command('doctor')
    .description('check the GPU, sockets, disk and ports of this computer, and say how to mend them')
    .option('--setup <setup>', 'a preset or a TOML file, to check its data ports and its disk reserve too')
    .action(async () => {
      const options = optionsOf<{ setup?: string }>(command);
      const setup = options.setup === undefined ? undefined : loadSetup(options.setup);
      const { examine } = await import('./examine.js');
      const findings = await examine(await campaignFolderAt(options.data), setup);
      const rows = findings.flatMap(({ status, check, text, remedy }) => [
        [status, check, text],
        ...(remedy === null ? [] : [['', '', remedy]]),
      ]);
      printResult(options, findings, () => formatTable(rows, [0, 1, 2]));
      const errors = findings.filter(({ status }) => status === 'error');
      if (errors.length > 0) throw new CommandFailure(`${errors.length} of the checks failed.`);
    });
}
