import { z } from 'zod';
import { procedure, router } from '../trpc.js';
import { reviewProcedures } from './review.js';

const byRun = z.strictObject({ run: z.int().min(1) });

export const runsRouter = router({
  /** Newest first. */
  list: procedure.query(async ({ ctx: { engine, role } }) => {
    await engine.daq.compareRawFiles();
    return engine.daq.catalogue.listWith(() => engine.readers[role].ask('runs'));
  }),

  get: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.daq.catalogue.get(input.run)),

  /** Of the source `run/N`. */
  histograms: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.daq.histogramSpecs(input.run)),

  /** What to tell the user if `raw/` holds runs that the catalogue lacks; else null. */
  uncatalogued: procedure.query(async ({ ctx: { engine } }) => {
    await engine.daq.compareRawFiles();
    return engine.daq.rawFiles.conditions.at(0) ?? null;
  }),

  /** Enters the raw files that the catalogue lacks. */
  rebuild: procedure.mutation(({ ctx }) => ctx.engine.daq.rawFiles.rebuild()),

  ...reviewProcedures,
});
