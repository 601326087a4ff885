import { z } from 'zod';
import { storedSourceSchema } from '../../../common/review/review.js';
import { router, using } from '../trpc.js';

const procedure = using('live', 'runs');

export const plotsRouter = router({
  /** Sets the zero of the source `live`, for every window alike. It changes no data, and so needs no control. */
  clear: procedure.mutation(({ ctx }) => ctx.live.clearPlots()),

  /** Shows the whole run again. */
  restore: procedure.mutation(({ ctx }) => ctx.live.restorePlots()),

  sinceClearing: procedure.query(({ ctx }) => ctx.live.sinceClearing()),

  /** The sample events of a run or an analysis, oldest first. */
  events: procedure
    .input(z.strictObject({ source: storedSourceSchema }))
    .query(({ ctx: { engine, runs, role }, input: { source } }) => {
      const [kind, number] = source.split('/');
      const owner = kind === 'run' ? runs : engine.analyses;
      return owner.sampleEvents(Number(number), () => engine.readers[role].ask('sampleEvents', source));
    }),
});
