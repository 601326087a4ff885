import { z } from 'zod';
import { scanRequestSchema } from '../../../common/procedures/scans.js';
import { resultsChoiceSchema } from '../../../common/review/review.js';
import type { Services } from '../../control/services/services.js';
import { force, powerUp } from '../inputs.js';
import { type Context, router, using } from '../trpc.js';

const procedure = using('scans', 'operation');

const id = z.int().min(1);
const point = z.int().min(0);
const ofScan = z.strictObject({ id, force });

function inControl(ctx: Pick<Services, 'scans' | 'operation'> & Context, isForced: boolean): Services['scans'] {
  ctx.operation.takeControl(ctx.client, isForced);
  return ctx.scans;
}

/** Points are counted from 0. */
export const scansRouter = router({
  list: procedure.query(({ ctx }) => ctx.scans.list()),

  get: procedure.input(z.strictObject({ id, results: resultsChoiceSchema })).query(({ ctx, input }) => {
    const scan = ctx.scans.get(input.id);
    return input.results === 'online' ? scan : ctx.engine.readers[ctx.role].ask('reanalysedScan', scan);
  }),

  add: procedure
    .input(z.strictObject({ request: scanRequestSchema, force, powerUp }))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).add(input.request, ctx.client.name, input.powerUp)),

  pause: procedure
    .input(ofScan)
    .mutation(({ ctx, input }) => inControl(ctx, input.force).pause(input.id, ctx.client.name)),

  resume: procedure
    .input(ofScan.extend({ powerUp }))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).resume(input.id, ctx.client.name, input.powerUp)),

  /** Replies when the settings are restored. */
  abort: procedure
    .input(ofScan)
    .mutation(({ ctx, input }) => inControl(ctx, input.force).abort(input.id, ctx.client.name)),

  skip: procedure
    .input(ofScan.extend({ point: point.optional() }))
    .mutation(({ ctx, input }) => inControl(ctx, input.force).skip(input.id, input.point, ctx.client.name)),

  retake: procedure
    .input(ofScan.extend({ point, powerUp }))
    .mutation(({ ctx, input }) =>
      inControl(ctx, input.force).retake(input.id, input.point, ctx.client.name, input.powerUp),
    ),

  changesSince: procedure.input(z.strictObject({ id })).query(({ ctx, input }) => ctx.scans.changesSince(input.id)),

  /** Sets the varied parameters to a point's values, for good. */
  use: procedure
    .input(ofScan.extend({ point }))
    .mutation(({ ctx: { scans, operation, client }, input }) =>
      operation.set(client, { changes: scans.changesOf(input.id, input.point), force: input.force }),
    ),
});
