import { z } from 'zod';
import { procedure, router } from '../trpc.js';
import { reviewProcedures } from './review.js';

const byRun = z.strictObject({ run: z.int().min(1) });

export const runsRouter = router({
  /** Newest first. */
  list: procedure.query(({ ctx }) => ctx.engine.daq.catalogue.list()),

  get: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.daq.catalogue.get(input.run)),

  /** Of the source `run/N`. */
  histograms: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.daq.histogramSpecs(input.run)),

  /** Enters the raw files that the catalogue lacks. */
  rebuild: procedure.mutation(({ ctx }) => ctx.engine.daq.catalogue.rebuild()),

  ...reviewProcedures,
});
