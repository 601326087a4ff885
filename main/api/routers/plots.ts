import { procedure, router } from '../trpc.js';

/** The zero of the source `live`, for every window alike. It changes no data, and so needs no control of the run. */
export const plotsRouter = router({
  clear: procedure.mutation(({ ctx }) => ctx.engine.daq.plots.clear()),

  /** Shows the whole run again. */
  restore: procedure.mutation(({ ctx }) => ctx.engine.daq.plots.restore()),

  sinceClearing: procedure.query(({ ctx: { engine } }) => engine.daq.plots.since(engine.daq.setups.current.setup)),
});
