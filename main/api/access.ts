import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

const LOOPBACK_NAMES = ['127.0.0.1', 'localhost', '[::1]'];

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Decides who may talk to the engine. */
export class Access {
  readonly token = randomBytes(32).toString('base64url');
  private readonly hostNames: Set<string>;

  /** `hostName` is the one the engine listens on, as written in a URL. */
  constructor(hostName: string) {
    this.hostNames = new Set([...LOOPBACK_NAMES, hostName.toLowerCase()]);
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
   * Any port passes, because an SSH tunnel changes it.
   */
  acceptsHostAndOrigin({ host, origin }: IncomingHttpHeaders): boolean {
    if (host === undefined || !this.hostNames.has(host.toLowerCase().replace(/:\d+$/, ''))) return false;
    return origin === undefined || origin === `http://${host}`;
  }
}
