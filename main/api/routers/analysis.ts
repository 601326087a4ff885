import { z } from 'zod';
import {
  type AnalysisRequest,
  analysisRequestSchema,
  dataPathsSchema,
  describeRequestSchema,
  type FileInspection,
  openRequestSchema,
} from '../../../common/review/analysis.js';
import { type FileReport, readingSchema } from '../../../common/review/reading.js';
import type { ParameterInfo } from '../../../common/parameters/parameters.js';
import { alignmentMethodSchema, etaChoiceSchema } from '../../../common/planes/alignment.js';
import { settingParameters } from '../../analysis/analysis-settings.js';
import { describeOnThread, inspectOnThread, requestToOpen } from '../../analysis/open-request.js';
import type { Engine } from '../../control/engine.js';
import { latestValues } from '../latest-values.js';
import { procedure, router } from '../trpc.js';

const byId = z.strictObject({ id: z.int().min(1) });

const start = ({ analyses, backend }: Engine, request: AnalysisRequest): { id: number } =>
  analyses.start({ ...request, backend: request.backend === 'auto' ? backend : request.backend });

export const analysisRouter = router({
  start: procedure.input(analysisRequestSchema).mutation(({ ctx, input }) => start(ctx.engine, input)),

  inspect: procedure
    .input(z.strictObject({ paths: dataPathsSchema, columns: readingSchema.shape.columns }))
    .query(({ input }): Promise<FileInspection> => inspectOnThread(input.paths, { columns: input.columns })),

  describe: procedure.input(describeRequestSchema).query(({ input }): Promise<FileReport[]> => describeOnThread(input)),

  open: procedure
    .input(openRequestSchema)
    .mutation(async ({ ctx, input }) => start(ctx.engine, await requestToOpen(input))),

  stop: procedure.input(byId.optional()).mutation(({ ctx, input }) => ctx.engine.analyses.stop(input?.id)),

  align: procedure
    .input(
      z.strictObject({
        method: alignmentMethodSchema.default('least-squares'),
        id: byId.shape.id.optional(),
        eta: etaChoiceSchema.optional(),
      }),
    )
    .mutation(({ ctx, input }) => ctx.engine.reanalyses.align(input.method, input.id, input.eta)),

  watch: procedure.subscription(({ ctx: { engine, isCongested }, signal }) =>
    latestValues(engine.analyses, () => engine.analyses.current, isCongested, signal),
  ),

  list: procedure.query(({ ctx }) => ctx.engine.listAnalyses(ctx.role)),

  get: procedure.input(byId).query(({ ctx, input }) => ctx.engine.analyses.get(input.id)),

  /** A failed or interrupted one. */
  remove: procedure.input(byId).mutation(({ ctx, input }) => ctx.engine.removeAnalysis(input.id)),

  settings: procedure.input(byId).query(({ ctx: { engine }, input }): ParameterInfo[] => {
    const record = engine.analyses.get(input.id);
    const { snapshot, request } = record;
    const known = settingParameters(snapshot.pipeline, request.source.kind, engine.stored.settingsOf(record));
    return known.map(({ info }) => info).filter((info) => info.value !== null || info.default === undefined);
  }),

  histograms: procedure.input(byId).query(({ ctx, input }) => ctx.engine.analyses.histogramSpecs(input.id)),
});
