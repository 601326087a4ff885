import { z } from 'zod';
import { analysisRequestSchema } from '../../../common/review/analysis.js';
import { alignmentMethodSchema } from '../../../common/telescope/telescope.js';
import { latestValues } from '../latest-values.js';
import { procedure, router } from '../trpc.js';

const byId = z.strictObject({ id: z.int().min(1) });

export const analysisRouter = router({
  start: procedure
    .input(analysisRequestSchema)
    .mutation(({ ctx: { engine }, input }) =>
      engine.analyses.start({ ...input, backend: input.backend === 'auto' ? engine.backend : input.backend }),
    ),

  stop: procedure.input(byId.optional()).mutation(({ ctx, input }) => ctx.engine.analyses.stop(input?.id)),

  align: procedure
    .input(z.strictObject({ method: alignmentMethodSchema.default('least-squares') }))
    .mutation(({ ctx, input }) => ctx.engine.analyses.align(input.method)),

  watch: procedure.subscription(({ ctx: { engine, isCongested }, signal }) =>
    latestValues(engine.analyses, () => engine.analyses.current, isCongested, signal),
  ),

  list: procedure.query(({ ctx }) => ctx.engine.listAnalyses(ctx.role)),

  get: procedure.input(byId).query(({ ctx, input }) => ctx.engine.analyses.get(input.id)),

  /** A failed or interrupted one. */
  remove: procedure.input(byId).mutation(({ ctx, input }) => ctx.engine.removeAnalysis(input.id)),

  histograms: procedure.input(byId).query(({ ctx, input }) => ctx.engine.analyses.histogramSpecs(input.id)),
});
