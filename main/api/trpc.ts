import { setImmediate as nextTurn } from 'node:timers/promises';
import { initTRPC, TRPCError } from '@trpc/server';
import { prettifyError, ZodError } from 'zod';
import { InputError } from '../../common/text/errors.js';
import { READ_ONLY, type Role } from '../../common/api/remote.js';
import { settlesWithin } from '../runtime/thread.js';
import type { Client } from '../control/control-lock.js';
import { PowerRefusal } from '../control/procedures/power-guard.js';
import { Refusal } from '../control/refusal.js';
import type { Engine } from '../control/engine.js';
import type { Services } from '../control/services/services.js';
import { isWatchable } from './access.js';
import { LIMITS, type PacedSocket } from './paced-socket.js';
import type { Remote } from './remote/remote.js';
import { storageNeedOf } from './storage-needs.js';

/** One per connection. */
export interface Context {
  engine: Engine;
  client: Client;
  /** Null without a valid token. */
  role: Role | null;
  /** Only for operators of an engine that serves a port. */
  remote?: Remote;
  /** This connection's calls that are under way. A command's own engine has no connection. */
  running?: PacedSocket['running'];
  /** Whether earlier messages to this client still wait to be sent. */
  isCongested: () => boolean;
  requestShutdown: () => void;
}

const trpc = initTRPC.context<Context>().create({
  // Keeps stack traces out of replies.
  isDev: false,
  errorFormatter: ({ shape, error: { cause } }) => ({
    ...shape,
    message: cause instanceof ZodError ? prettifyError(cause) : shape.message,
    // What is off or at fault, so that a client can ask its user before it sends `powerUp`.
    data: { ...shape.data, needsPowerUp: cause instanceof PowerRefusal ? cause.reason : undefined },
  }),
});

const REFUSAL_CODES = { busy: 'CONFLICT', 'not-found': 'NOT_FOUND', 'wrong-state': 'PRECONDITION_FAILED' } as const;

export const router = trpc.router;

const admitted = trpc.procedure.use(async ({ ctx: { role, running }, next, path, type, signal }) => {
  if (role === null) {
    const message = 'The token is missing or wrong. Use the whole URL that the engine printed.';
    throw new TRPCError({ code: 'UNAUTHORIZED', message });
  }
  if (role === 'watcher' && !isWatchable(path, type)) throw new TRPCError({ code: 'FORBIDDEN', message: READ_ONLY });
  if (running && type === 'subscription' && running.subscription >= LIMITS.subscriptions) {
    const message = `A connection may have ${LIMITS.subscriptions} subscriptions. End those that it no longer needs.`;
    throw new TRPCError({ code: 'TOO_MANY_REQUESTS', message });
  }
  const leave = (): void => void (running && running[type]--);
  if (running) running[type]++;
  if (type === 'subscription') signal?.addEventListener('abort', leave, { once: true });

  const result = await next({ ctx: { role } });
  if (type !== 'subscription') leave();
  const cause = result.ok ? undefined : result.error.cause;
  if (cause instanceof Refusal) throw new TRPCError({ code: REFUSAL_CODES[cause.code], message: cause.message, cause });
  if (cause instanceof InputError) throw new TRPCError({ code: 'BAD_REQUEST', message: cause.message });
  return result;
});

/** What each client's last change had to wait for. */
const lastChecks = new WeakMap<Client, Promise<void>>();
/** Under a held database, the changes may wait for much longer than a query should. */
const OWN_CHANGES_WAIT_MS = 1000;

/** So that a query sees the changes that the same client has sent just before it. */
async function afterOwnChanges(client: Client): Promise<void> {
  const check = lastChecks.get(client);
  if (check) await settlesWithin(check, OWN_CHANGES_WAIT_MS).then(() => nextTurn());
}

/**
 * The only kind of procedure there is: it needs the token, lets watchers only look, and gives refusals their codes.
 * A mutation replies when its change is stored, unless the database is held.
 */
export const procedure = admitted.use(async ({ ctx: { engine, client }, next, path, type }) => {
  const need = storageNeedOf(path, type);
  // The connection may be signed with another name while this waits.
  const author = need === 'stores' ? { ...client } : client;
  if (need === 'stores') {
    const check = engine.services.storage.refuseUnlessWritable();
    lastChecks.set(client, check);
    await check;
  } else if (need === 'reads') {
    await afterOwnChanges(client);
    await engine.whenWritten();
  }
  const result = await next({ ctx: { client: author } });
  // A command sees to that itself, since a ramp-down must not wait.
  if (type === 'mutation' && path !== 'control.command') await engine.whenWritten();
  return result;
});

/** A procedure whose context holds these services of run control. */
export function using<Name extends keyof Services>(
  ...names: Name[]
): ReturnType<typeof procedure.use<Pick<Services, Name>>> {
  return procedure.use(({ ctx: { engine }, next }) => {
    const services = Object.fromEntries(names.map((name) => [name, engine.services[name]]));
    return next({ ctx: services as Pick<Services, Name> });
  });
}
