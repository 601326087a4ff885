import { z } from 'zod';
import { scanRequestSchema } from '../../../common/procedures/scans.js';
import { force, powerUp } from '../inputs.js';
import { type Context, procedure, router } from '../trpc.js';

const id = z.int().min(1);
const point = z.int().min(0);
const ofScan = z.strictObject({ id, force });

function inControl({ engine, client }: Context, isForced: boolean): Context['engine']['daq']['scans'] {
  engine.daq.lock.take(client, isForced);
  return engine.daq.scans;
}

/** Points are counted from 0. */
export const scansRouter = router({
  list: procedure.query(({ ctx }) => ctx.engine.daq.scans.store.list()),

  get: procedure.input(z.strictObject({ id })).query(({ ctx, input }) => ctx.engine.daq.scans.get(input.id)),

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

  changesSince: procedure
    .input(z.strictObject({ id }))
    .query(({ ctx, input }) => ctx.engine.daq.scans.changesSince(input.id)),

  /** Sets the varied parameters to a point's values, for good. */
  use: procedure
    .input(ofScan.extend({ point }))
    .mutation(({ ctx: { engine, client }, input }) =>
      engine.daq.set(client, { changes: engine.daq.scans.changesOf(input.id, input.point), force: input.force }),
    ),
});
