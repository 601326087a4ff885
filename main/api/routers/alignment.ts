import { z } from 'zod';
import { alignmentMethodSchema, alignmentScopeSchema, etaChoiceSchema } from '../../../common/planes/alignment.js';
import { force } from '../inputs.js';
import { router, using } from '../trpc.js';

const procedure = using('alignment', 'operation');

/** Anyone may fit; accepting and undoing need control. `setups.alignments` lists the versions. */
export const alignmentRouter = router({
  status: procedure.query(({ ctx }) => ctx.alignment.status),

  /** Replies at once. Fits the end of the run, or only its `lastS` seconds. */
  start: procedure
    .input(
      z
        .strictObject({
          run: z.int().min(1).optional(),
          method: alignmentMethodSchema.default('least-squares'),
          scope: alignmentScopeSchema.default('all'),
          eta: etaChoiceSchema.optional(),
          lastS: z.number().positive().optional(),
        })
        .prefault({}),
    )
    .mutation(({ ctx: { alignment, client }, input }) => alignment.start(input, client.name)),

  cancel: procedure.mutation(({ ctx }) => ctx.alignment.cancel()),

  accept: procedure
    .input(z.strictObject({ version: z.int().min(1), force }))
    .mutation(({ ctx: { alignment, operation, client }, input }) => {
      operation.takeControl(client, input.force);
      return alignment.accept(input.version, client.name);
    }),

  undo: procedure
    .input(z.strictObject({ force }).prefault({}))
    .mutation(({ ctx: { alignment, operation, client }, input }) => {
      operation.takeControl(client, input.force);
      return alignment.undo(client.name);
    }),
});
