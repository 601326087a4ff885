import { z } from 'zod';
import { tuningRequestSchema } from '../../../common/procedures/tuning.js';
import { force, powerUp } from '../inputs.js';
import { type Context, procedure, router } from '../trpc.js';

const id = z.int().min(1);

function inControl({ engine, client }: Context, isForced: boolean): Context['engine']['daq']['tunings'] {
  engine.daq.lock.take(client, isForced);
  return engine.daq.tunings;
}

export const tuningsRouter = router({
  list: procedure.query(({ ctx }) => ctx.engine.daq.tunings.list()),

  get: procedure.input(z.strictObject({ id })).query(({ ctx, input }) => ctx.engine.daq.tunings.get(input.id)),

  response: procedure
    .input(z.strictObject({ id, pixel: z.int().min(0) }))
    .query(({ ctx, input }) => ctx.engine.daq.tunings.response(input.id, input.pixel)),

  /** Replies at once. */
  start: procedure
    .input(z.strictObject({ request: tuningRequestSchema, force, powerUp }))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).start(input.request, ctx.client.name, input.powerUp)),

  abort: procedure
    .input(z.strictObject({ force }).prefault({}))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).abort(ctx.client.name)),

  accept: procedure
    .input(
      z.strictObject({
        id,
        maxRateHz: z.number().min(0.001).max(1e7).optional(),
        mask: z.enum(['chip', 'analysis']).optional(),
        force,
      }),
    )
    .mutation(({ ctx, input }) => {
      const tunings = inControl(ctx, input.force);
      return tunings.proposals.accept(tunings.get(input.id), ctx.client.name, input);
    }),

  rollBack: procedure.input(z.strictObject({ id, force })).mutation(({ ctx, input }) => {
    const tunings = inControl(ctx, input.force);
    return tunings.proposals.rollBack(tunings.get(input.id), ctx.client.name);
  }),
});
