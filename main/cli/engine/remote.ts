import { resolve } from 'node:path';
import type { Command } from 'commander';
import { consoleUrl } from '../../../common/api/engine-address.js';
import { InputError } from '../../../common/text/errors.js';
import { DEFAULT_SHARE_PORT, type RemoteStatus, type Sharing } from '../../../common/api/remote.js';
import { CommandFailure } from '../terminal/exit.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { withEngine } from './with-engine.js';

interface ShareOptions {
  port?: number;
  name?: string[];
  tlsCert?: string;
  tlsKey?: string;
  newToken?: boolean;
  off?: boolean;
}

/** Undefined if the command line changes none of it. */
function sharingIn(
  named: string | undefined,
  { port, name, tlsCert, tlsKey, off }: ShareOptions,
): Sharing | null | undefined {
  if (named === undefined) {
    if ((port ?? name ?? tlsCert ?? tlsKey) === undefined) return off ? null : undefined;
    throw new InputError('share', 'no interface is named', 'Name one; "beamdesk doctor" lists them');
  }
  if (off) throw new InputError('--off', 'takes no interface', 'Leave one of them out');
  if (!tlsCert !== !tlsKey) throw new InputError('--tls-cert, --tls-key', 'only one is given', 'Give both');
  const tls = tlsCert && tlsKey ? { certificate: resolve(tlsCert), key: resolve(tlsKey) } : undefined;
  return { interface: named, port: port ?? DEFAULT_SHARE_PORT, names: name ?? [], tls };
}

function addShare(program: Command): void {
  const command = program
    .command('share')
    .description('let colleagues watch from their browsers, read-only, and print their link')
    .argument('[interface]', "an interface's name, or an address or host name of this computer")
    .option('--port <n>', `the watchers' port; ${DEFAULT_SHARE_PORT} unless given`, wholeNumber(0, 65_535))
    .option('--name <host...>', 'host names under which colleagues reach this computer')
    .option('--tls-cert <pem>', 'serve HTTPS with this certificate')
    .option('--tls-key <pem>', "the certificate's key")
    .option('--new-token', 'shut out everybody who has the old link')
    .option('--off', 'close the port')
    .action(async (named: string | undefined) => {
      const options = optionsOf<ShareOptions>(command);
      const [sharing, { newToken }] = [sharingIn(named, options), options];
      const { watch, problem } = await withEngine(options, 'lasting', async ({ remote }): Promise<RemoteStatus> => {
        const before = await remote.status.query();
        if (sharing === undefined && !newToken && before.problem === null) return before;
        return remote.share.mutate({ sharing: sharing === undefined ? before.sharing : sharing, newToken });
      });
      if (problem !== null) throw new CommandFailure(problem);
      if (watch?.url.startsWith('http:'))
        printNote('Without TLS, the token and the data cross the network unencrypted.');
      const result = { url: watch?.url ?? null, token: watch?.token ?? null, console_url: watch && consoleUrl(watch) };
      printResult(options, result, () => result.console_url ?? 'Nothing is shared.');
    });
}

function addWebhook(program: Command): void {
  const command = program
    .command('webhook')
    .description('post alarms to a URL, such as that of a chat channel')
    .argument('[url]', 'it is sent a test message at once')
    .option('--off', 'post them no longer')
    .action(async (url: string | undefined) => {
      const options = optionsOf<{ off?: boolean }>(command);
      if (options.off && url !== undefined) throw new InputError('--off', 'takes no URL', 'Leave one of them out');
      const { webhook } = await withEngine(options, 'lasting', ({ remote }) =>
        url === undefined && !options.off ? remote.status.query() : remote.webhook.mutate({ url: url ?? null }),
      );
      printResult(options, { webhook }, () => (webhook ? `Alarms are posted to ${webhook}.` : 'No webhook is set.'));
    });
}

export function addRemote(program: Command): void {
  addShare(program);
  addWebhook(program);
}
