import { z } from 'zod';
import { listParameters } from '../../setup/parameters.js';
import { changesSchema, force } from '../inputs.js';
import { router, using } from '../trpc.js';

const procedure = using('setups', 'operation');

export const parametersRouter = router({
  /** Of the open setup. */
  list: procedure.query(({ ctx }) => listParameters(ctx.setups.current.setup)),

  /** All of the changes or none. */
  set: procedure
    .input(z.strictObject({ changes: changesSchema.min(1), force }))
    .mutation(({ ctx: { operation, client }, input }) => operation.set(client, input)),
});
