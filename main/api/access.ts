import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

/**
 * The routers whose queries and subscriptions a watcher may use. A router that is not named here is closed to them:
 * `files` and `drafts` read paths of the caller's choice, and `remote` holds secrets.
 */
const WATCHABLE_ROUTERS = new Set([
  ...[
    'engine',
    'control',
    'parameters',
    'setups',
    'expert',
    'masks',
    'scans',
    'tunings',
    'alignment',
    'plots',
    'coprocessor',
  ],
  ...['pipelines', 'runs', 'analysis', 'alarms', 'trends', 'log', 'logbook'],
]);

/** Queries of those routers that read paths of the caller's choice. */
const READ_ANY_PATH = ['analysis.inspect', 'analysis.describe'];

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function newToken(): string {
  return randomBytes(32).toString('base64url');
}

export function isWatchable(path: string, type: 'query' | 'mutation' | 'subscription'): boolean {
  return type !== 'mutation' && WATCHABLE_ROUTERS.has(path.split('.')[0]) && !READ_ANY_PATH.includes(path);
}

/** Decides who may talk to the engine on one port. */
export class Access {
  private readonly hostNames: Set<string>;

  /** `hostNames` are written as in a URL. */
  constructor(
    readonly token: string,
    hostNames: readonly string[],
  ) {
    this.hostNames = new Set([...LOOPBACK_NAMES, ...hostNames.map((name) => name.toLowerCase())]);
  }

  /** Digests are compared, so that the time taken shows neither content nor length. */
  acceptsToken(candidate: unknown): boolean {
    return typeof candidate === 'string' && timingSafeEqual(digest(candidate), digest(this.token));
  }

  acceptsBearer({ authorization }: IncomingHttpHeaders): boolean {
    return this.acceptsToken(/^Bearer (.+)$/i.exec(authorization ?? '')?.[1]);
  }

  /**
   * Host guards against DNS rebinding, Origin against other sites' pages; scripts send no Origin.
   * Any port passes, because an SSH tunnel changes it, and either scheme, because a proxy may add TLS.
   */
  acceptsHostAndOrigin({ host, origin }: IncomingHttpHeaders): boolean {
    if (host === undefined || !this.hostNames.has(host.toLowerCase().replace(/:\d+$/, ''))) return false;
    return origin === undefined || origin === `http://${host}` || origin === `https://${host}`;
  }
}
