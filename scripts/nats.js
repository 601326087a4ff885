// The tests of `beamdesk worker` start a NATS server of their own, on loopback.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { aptCommand } from './chromium.js';
import { run } from './dependencies.js';

/** The path of `nats-server`, or undefined. Debian puts it in /usr/sbin, which users' paths lack. */
export function findNatsServer() {
  const named = process.env.BEAMDESK_NATS_SERVER;
  if (named && !existsSync(named)) throw new Error(`BEAMDESK_NATS_SERVER names ${named}, which does not exist.`);
  if (named) return named;
  return [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/sbin', '/usr/local/sbin']
    .flatMap((folder) => ['nats-server', 'nats-server.exe'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** Installs the system's package if that needs no password. Undefined if the server is still absent. */
export function installNatsServer() {
  const apt = aptCommand();
  if (!apt) return undefined;
  const [program, ...words] = apt;
  run(program, [...words, 'update']);
  run(program, [...words, 'install', '--yes', '--no-install-recommends', 'nats-server']);
  return findNatsServer();
}
