import { z } from 'zod';
import { router, using } from '../trpc.js';
import { reviewProcedures } from './review.js';

const procedure = using('runs');

const byRun = z.strictObject({ run: z.int().min(1) });

export const runsRouter = router({
  /** Newest first. */
  list: procedure.query(({ ctx }) => ctx.runs.list(() => ctx.engine.readers[ctx.role].ask('runs'))),

  get: procedure.input(byRun).query(({ ctx, input }) => ctx.runs.get(input.run)),

  /** Of the source `run/N`. */
  histograms: procedure.input(byRun).query(({ ctx, input }) => ctx.runs.histogramSpecs(input.run)),

  /** What to tell the user if `raw/` holds runs that the catalogue lacks; else null. */
  uncatalogued: procedure.query(({ ctx }) => ctx.runs.uncatalogued()),

  /** Enters the raw files that the catalogue lacks. */
  rebuild: procedure.mutation(({ ctx }) => ctx.runs.rebuild()),

  ...reviewProcedures,
});
