import { z } from 'zod';
import { RUN_COMMANDS } from '../../../common/runs/run-control.js';
import { runLimitsSchema } from '../../../common/runs/runs.js';
import { faultSchema } from '../../../common/setup/simulation.js';
import { clientNameSchema, force } from '../inputs.js';
import { latestValues } from '../latest-values.js';
import { procedure, router } from '../trpc.js';

export const controlRouter = router({
  snapshot: procedure.query(({ ctx }) => ctx.engine.daq.monitor.look()),

  watch: procedure.subscription(({ ctx: { engine, isCongested }, signal }) =>
    latestValues(engine.daq.monitor, () => engine.daq.monitor.snapshot, isCongested, signal),
  ),

  /** Replies when the transition has ended. */
  command: procedure
    .input(z.strictObject({ command: z.enum(RUN_COMMANDS), limits: runLimitsSchema.optional(), force }))
    .mutation(({ ctx: { engine, client }, input }) => engine.daq.command(client, input)),

  /** This connection, as `holder` would name it. */
  client: procedure.query(({ ctx }) => ({ ...ctx.client })),

  take: procedure
    .input(z.strictObject({ name: clientNameSchema.optional(), force }).prefault({}))
    .mutation(({ ctx: { engine, client }, input }) => {
      client.name = input.name ?? client.name;
      engine.daq.lock.take(client, input.force);
    }),

  release: procedure.mutation(({ ctx }) => ctx.engine.daq.lock.release(ctx.client)),

  inject: procedure
    .input(z.strictObject({ fault: faultSchema, force }))
    .mutation(({ ctx: { engine, client }, input }) => engine.daq.inject(client, input)),

  /** Without a fault, all of them. */
  clear: procedure
    .input(z.strictObject({ fault: faultSchema.optional(), force }).prefault({}))
    .mutation(({ ctx: { engine, client }, input }) => engine.daq.clear(client, input)),

  /** A recent event of the present or last run, for displays. */
  event: procedure.query(({ ctx }) => ctx.engine.daq.runs.event()),

  /** Of the source `live`. */
  histograms: procedure.query(({ ctx }) => [...(ctx.engine.daq.runs.histograms?.specs ?? [])]),
});
