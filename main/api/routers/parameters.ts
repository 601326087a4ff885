import { z } from 'zod';
import { listParameters } from '../../setup/parameters.js';
import { changesSchema, force } from '../inputs.js';
import { procedure, router } from '../trpc.js';

export const parametersRouter = router({
  /** Of the open setup. */
  list: procedure.query(({ ctx }) => listParameters(ctx.engine.daq.setups.current.setup)),

  /** All of the changes or none. */
  set: procedure
    .input(z.strictObject({ changes: changesSchema.min(1), force }))
    .mutation(({ ctx: { engine, client }, input }) => engine.daq.set(client, input)),
});
