import { execFile } from 'node:child_process';
import { type EngineAddress, engineAddressSchema } from '../common/engine-address.js';
import { compiledPath } from '../main/paths.js';

/** Runs a command on plain Node: neither Dawn nor the SQLite addon loads inside Electron. BEAMDESK_DATA is inherited. */
function runCommand(...words: string[]): Promise<unknown> {
  const node = process.env.BEAMDESK_NODE ?? 'node';
  return new Promise<string>((resolve, reject) => {
    execFile(
      node,
      [compiledPath('main/cli/main.js'), '--json', ...words],
      { windowsHide: true },
      (error, out, notes) => (error ? reject(new Error(notes.trim() || error.message)) : resolve(out)),
    );
  }).then((json): unknown => JSON.parse(json));
}

/** The engine is detached, so that closing the window never ends its work. */
export async function startOrRejoinEngine(): Promise<EngineAddress> {
  const backend = process.env.BEAMDESK_BACKEND ?? 'auto';
  return engineAddressSchema.parse(await runCommand('serve', '--detach', '--backend', backend));
}

export async function shutDownEngine(): Promise<void> {
  await runCommand('shutdown');
}
