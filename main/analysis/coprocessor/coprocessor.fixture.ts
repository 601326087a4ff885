import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import { findNatsServer } from '../../../scripts/nats.js';
import { startCommand } from '../../cli/cli.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';

export const NATS_SERVER = findNatsServer();

export const eventually = (read) => expect.poll(read, { timeout: 90_000, interval: 20 });

/** On a free port of loopback. */
export async function startNats({ words = ['--jetstream'], port = '-1' } = {}) {
  const place = ['--addr', '127.0.0.1', '--port', port, '--store_dir', scratchFolder()];
  const child = spawn(NATS_SERVER, [...place, ...words], { stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'exit');
  const stop = async () => void (child.kill('SIGKILL'), await ended);
  onTestFinished(stop);
  let address;
  for await (const line of createInterface({ input: child.stderr })) {
    address ??= /client connections on (\S+)/.exec(line)?.[1];
    if (line.includes('Server is ready')) return (child.stderr.resume(), { url: `nats://${address}`, stop });
  }
  throw new Error('nats-server did not start');
}

/** In a folder of its own, so that it can read no run. */
export async function startWorker(url) {
  const worker = startCommand(scratchFolder(), 'worker', '--nats', url, '--backend', 'cpu', '--json');
  await eventually(() => worker.output.stdout).toContain('\n');
  return worker;
}

export async function post({ url, token }, pipeline, body, headers = {}) {
  const response = await fetch(`${url}/coprocessor?pipeline=${pipeline}`, {
    method: 'POST',
    headers: { Authorization: `Bearer ${token}`, ...headers },
    body,
  });
  return { code: response.status, body: Buffer.from(await response.arrayBuffer()) };
}

/** An event for `hit-count` with so many hits over threshold and one below, and the reply that it must get. */
export function countedEvent(hits) {
  const words = [(7 << 16) | 500, ...Array.from({ length: hits }, (_, channel) => (channel << 16) | 501)];
  const reply = Buffer.from(Uint32Array.of(hits, Number(hits > 4)).buffer);
  return { payload: Buffer.from(Uint32Array.from(words).buffer), answer: { code: 200, body: reply } };
}
