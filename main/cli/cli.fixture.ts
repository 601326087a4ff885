import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { compiledPath } from '../runtime/paths.js';

/** Starts the compiled command on a campaign folder, with no display. Its output grows as it comes. */
export function startCommand(data, ...words) {
  const env = { ...process.env, BEAMDESK_DATA: data, DISPLAY: '', WAYLAND_DISPLAY: '', SSH_CONNECTION: 'test' };
  const child = spawn(process.execPath, [compiledPath('main/cli/main.js'), ...words], { env, cwd: data });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
}

export const runCommand = (data, ...words) => startCommand(data, ...words).ended;
