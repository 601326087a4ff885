import { initTRPC, TRPCError } from '@trpc/server';
import { prettifyError, ZodError } from 'zod';
import { InputError } from '../../common/errors.js';
import { READ_ONLY, type Role } from '../../common/remote.js';
import type { Client } from '../control/control-lock.js';
import { Refusal } from '../control/refusal.js';
import type { Engine } from '../engine.js';
import { isWatchable } from './access.js';
import type { Remote } from './remote/remote.js';

/** One per connection. */
export interface Context {
  engine: Engine;
  client: Client;
  /** Null without a valid token. */
  role: Role | null;
  /** Only for operators of an engine that serves a port. */
  remote?: Remote;
  /** Whether earlier messages to this client still wait to be sent. */
  isCongested: () => boolean;
  requestShutdown: () => void;
}

const trpc = initTRPC.context<Context>().create({
  // Keeps stack traces out of replies.
  isDev: false,
  errorFormatter: ({ shape, error }) =>
    error.cause instanceof ZodError ? { ...shape, message: prettifyError(error.cause) } : shape,
});

const REFUSAL_CODES = { busy: 'CONFLICT', 'not-found': 'NOT_FOUND', 'wrong-state': 'PRECONDITION_FAILED' } as const;

export const router = trpc.router;

/** The only kind of procedure there is: it needs the token, lets watchers only look, and gives refusals their codes. */
export const procedure = trpc.procedure.use(async ({ ctx, next, path, type }) => {
  if (ctx.role === null) {
    const message = 'The token is missing or wrong. Use the whole URL that the engine printed.';
    throw new TRPCError({ code: 'UNAUTHORIZED', message });
  }
  if (ctx.role === 'watcher' && !isWatchable(path, type))
    throw new TRPCError({ code: 'FORBIDDEN', message: READ_ONLY });
  const result = await next();
  const cause = result.ok ? undefined : result.error.cause;
  if (cause instanceof Refusal) throw new TRPCError({ code: REFUSAL_CODES[cause.code], message: cause.message });
  if (cause instanceof InputError) throw new TRPCError({ code: 'BAD_REQUEST', message: cause.message });
  return result;
});
