import { z } from 'zod';
import { RUN_COMMANDS } from '../../../common/runs/run-control.js';
import { runLimitsSchema } from '../../../common/runs/runs.js';
import { faultSchema } from '../../../common/setup/simulation.js';
import { clientNameSchema, force } from '../inputs.js';
import { latestValues } from '../latest-values.js';
import { router, using } from '../trpc.js';

const procedure = using('operation', 'live');

export const controlRouter = router({
  snapshot: procedure.query(({ ctx }) => ctx.live.look()),

  watch: procedure.subscription(({ ctx: { live, isCongested }, signal }) =>
    latestValues(live.changes, () => live.snapshot, isCongested, signal),
  ),

  /** Replies when the transition has ended. */
  command: procedure
    .input(z.strictObject({ command: z.enum(RUN_COMMANDS), limits: runLimitsSchema.optional(), force }))
    .mutation(({ ctx: { operation, client }, input }) => operation.command(client, input)),

  /** This connection, as `holder` would name it. */
  client: procedure.query(({ ctx }) => ({ ...ctx.client })),

  take: procedure
    .input(z.strictObject({ name: clientNameSchema.optional(), force }).prefault({}))
    .mutation(({ ctx: { operation, client }, input }) => {
      client.name = input.name ?? client.name;
      operation.takeControl(client, input.force);
    }),

  release: procedure.mutation(({ ctx }) => ctx.operation.releaseControl(ctx.client)),

  inject: procedure
    .input(z.strictObject({ fault: faultSchema, force }))
    .mutation(({ ctx: { operation, client }, input }) => operation.inject(client, input)),

  /** Without a fault, all of them. */
  clear: procedure
    .input(z.strictObject({ fault: faultSchema.optional(), force }).prefault({}))
    .mutation(({ ctx: { operation, client }, input }) => operation.clear(client, input)),

  /** A recent event of the present or last run, for displays. */
  event: procedure.query(({ ctx }) => ctx.live.event()),

  /** Of the source `live`. */
  histograms: procedure.query(({ ctx }) => ctx.live.histogramSpecs()),
});
