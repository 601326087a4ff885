import { resolve } from 'node:path';
import type { Command } from 'commander';
import { consoleUrl, type EngineAddress } from '../../../common/api/engine-address.js';
import { campaignFolderAt } from '../../api/join-engine.js';
import { detachEngine } from './detach-engine.js';
import { hostEngine } from './host-engine.js';
import { natsOption } from '../options/nats-option.js';
import { openSetup } from './open-setup.js';
import { type GlobalOptions, optionsOf, wholeNumber } from '../options/options.js';
import { printResult } from '../terminal/output.js';
import { forceOption } from '../options/run-options.js';
import { withEngine } from './with-engine.js';

export function printAddress(options: GlobalOptions, address: EngineAddress): void {
  printResult(options, { ...address, console_url: consoleUrl(address), campaign_folder: resolve(options.data) }, () =>
    consoleUrl(address),
  );
}

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('start the engine without a window, and print its URL; "share" lets other computers watch')
    .option('--port <n>', 'the port on loopback; 0 takes a free one', wholeNumber(0, 65_535), 0)
    .option('--setup <setup>', 'a preset or a TOML file; if left out, the setup used last')
    .addOption(forceOption())
    .addOption(natsOption('hand coprocessor requests to the workers on this NATS server'))
    .option('--detach', 'return at once, and leave the engine running')
    .action(async () => {
      const options = optionsOf<{ port: number; detach?: boolean; setup?: string; force?: boolean; nats?: string }>(
        command,
      );
      const { port, backend, nats: natsUrl } = options;
      if (options.setup !== undefined) {
        await withEngine(options, 'brief', (api) => openSetup(api, options.setup, [], options.force));
      }
      const folder = await campaignFolderAt(options.data);
      if (!options.detach)
        return hostEngine(folder, { port, backend, natsUrl }, (address) => printAddress(options, address));
      const nats = natsUrl === undefined ? [] : ['--nats', natsUrl];
      printAddress(options, await detachEngine(folder, ['--port', String(port), '--backend', backend, ...nats]));
    });
}
