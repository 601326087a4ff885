import { z } from 'zod';
import { alignmentMethodSchema, alignmentScopeSchema } from '../../../common/telescope/telescope.js';
import { force } from '../inputs.js';
import { procedure, router } from '../trpc.js';

/** Anyone may fit; accepting and undoing need control. `setups.alignments` lists the versions. */
export const alignmentRouter = router({
  status: procedure.query(({ ctx }) => ctx.engine.daq.aligner.status),

  /** Replies at once. Fits the end of the run, or only its `lastS` seconds. */
  start: procedure
    .input(
      z
        .strictObject({
          run: z.int().min(1).optional(),
          method: alignmentMethodSchema.default('least-squares'),
          scope: alignmentScopeSchema.default('all'),
          lastS: z.number().positive().optional(),
        })
        .prefault({}),
    )
    .mutation(({ ctx: { engine, client }, input }) => engine.daq.aligner.start(input, client.name)),

  cancel: procedure.mutation(({ ctx }) => ctx.engine.daq.aligner.cancel()),

  accept: procedure
    .input(z.strictObject({ version: z.int().min(1), force }))
    .mutation(({ ctx: { engine, client }, input }) => {
      engine.daq.lock.take(client, input.force);
      return engine.daq.aligner.accept(input.version, client.name);
    }),

  undo: procedure.input(z.strictObject({ force }).prefault({})).mutation(({ ctx: { engine, client }, input }) => {
    engine.daq.lock.take(client, input.force);
    return engine.daq.aligner.undo(client.name);
  }),
});
