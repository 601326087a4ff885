import { lookup } from 'node:dns/promises';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { createSecureContext } from 'node:tls';
import { InputError, messageOf } from '../../../common/text/errors.js';
import type { Sharing } from '../../../common/api/remote.js';
import type { Entrance } from '../server.js';

const EVERY_INTERFACE = /^(0\.0\.0\.0|[0:]+)$/;

/** The first address of each interface that is up, IPv4 if it has one. */
export function interfaceAddresses(): Map<string, string> {
  return new Map(
    Object.entries(networkInterfaces()).flatMap(([name, addresses = []]) => {
      const first = addresses.find(({ family }) => family === 'IPv4') ?? addresses.find(({ scopeid }) => !scopeid);
      return first ? [[name, first.address]] : [];
    }),
  );
}

async function placeOf({ interface: named, names }: Sharing): Promise<{ host: string; names: string[] }> {
  const known = interfaceAddresses();
  const remedy = `Name one of ${[...known].map(([name, address]) => `${name} (${address})`).join(', ')}`;
  // Only what looks like a host name is looked up, so that a misspelt interface is refused at once.
  const isHostName =
    !isIP(named) && !known.has(named) && (/\.[a-z]/i.test(named) || ['localhost', hostname()].includes(named));
  const host = isHostName ? (await lookup(named).catch(() => undefined))?.address : (known.get(named) ?? named);
  if (host === undefined || !isIP(host)) throw new InputError(named, 'is no interface of this computer', remedy);
  if (EVERY_INTERFACE.test(host)) throw new InputError(named, "would open the detector's networks too", remedy);
  return { host, names: isHostName ? [...names, named] : names };
}

function readTls({ certificate, key }: NonNullable<Sharing['tls']>): Entrance['tls'] {
  try {
    const files = { cert: readFileSync(certificate), key: readFileSync(key) };
    if (files.cert.length === 0 || files.key.length === 0) throw new Error('a file is empty');
    createSecureContext(files);
    return files;
  } catch (error) {
    const remedy = 'Give a PEM certificate and its PEM key, without a passphrase';
    throw new InputError(`${certificate}, ${key}`, `cannot serve for TLS (${messageOf(error)})`, remedy);
  }
}

export async function watchersEntrance(sharing: Sharing, token: string): Promise<Entrance> {
  return { role: 'watcher', token, ...(await placeOf(sharing)), tls: sharing.tls && readTls(sharing.tls) };
}
