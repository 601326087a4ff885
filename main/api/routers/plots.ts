import { router, using } from '../trpc.js';

const procedure = using('live');

/** The zero of the source `live`, for every window alike. It changes no data, and so needs no control of the run. */
export const plotsRouter = router({
  clear: procedure.mutation(({ ctx }) => ctx.live.clearPlots()),

  /** Shows the whole run again. */
  restore: procedure.mutation(({ ctx }) => ctx.live.restorePlots()),

  sinceClearing: procedure.query(({ ctx }) => ctx.live.sinceClearing()),
});
