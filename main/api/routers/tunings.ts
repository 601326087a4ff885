import { z } from 'zod';
import { tuningRequestSchema } from '../../../common/procedures/tuning.js';
import type { Services } from '../../control/services/services.js';
import { force, powerUp } from '../inputs.js';
import { type Context, router, using } from '../trpc.js';

const procedure = using('tunings', 'operation');

const id = z.int().min(1);

function inControl(ctx: Pick<Services, 'tunings' | 'operation'> & Context, isForced: boolean): Services['tunings'] {
  ctx.operation.takeControl(ctx.client, isForced);
  return ctx.tunings;
}

export const tuningsRouter = router({
  list: procedure.query(({ ctx }) => ctx.tunings.list()),

  get: procedure.input(z.strictObject({ id })).query(({ ctx, input }) => ctx.tunings.get(input.id)),

  response: procedure
    .input(z.strictObject({ id, pixel: z.int().min(0) }))
    .query(({ ctx, input }) => ctx.tunings.response(input.id, input.pixel)),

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
    .mutation(({ ctx, input }) => inControl(ctx, input.force).accept(input.id, ctx.client.name, input)),

  rollBack: procedure
    .input(z.strictObject({ id, force }))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).rollBack(input.id, ctx.client.name)),
});
