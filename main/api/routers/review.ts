import { z } from 'zod';
import { reanalysisSchema, runSearchSchema, runSeriesSchema, taggingSchema } from '../../../common/review.js';
import { planReanalysis } from '../../review/reanalysis.js';
import { listParameters } from '../../setup/parameters.js';
import { procedure } from '../trpc.js';

const byRun = z.strictObject({ run: z.int().min(1) });

/** The part of `runs` that serves review. None of it needs control of the run. */
export const reviewProcedures = {
  search: procedure.input(runSearchSchema.prefault({})).query(async ({ ctx: { engine }, input }) => {
    const { catalogue } = engine.daq;
    const found = await engine.runTable.search(input);
    if (catalogue.unstoredRuns.length === 0) return found;
    const known = new Map(catalogue.list().map((listing) => [listing.run, listing]));
    return { ...found, rows: found.rows.map((row) => ({ ...row, ...known.get(row.run) })) };
  }),

  quantities: procedure.query(({ ctx }) => ctx.engine.runTable.quantities.list()),

  series: procedure.input(runSeriesSchema).query(({ ctx, input }) => ctx.engine.runTable.series(input)),

  tag: procedure.input(taggingSchema).mutation(({ ctx: { engine, client }, input }) => {
    const { runs, tag, comment } = input;
    const unknown = engine.runTable.firstUnknown(runs);
    if (unknown !== undefined) engine.daq.catalogue.get(unknown);
    engine.runTable.tag(input);
    const change = [
      tag !== undefined && (tag ? `tagged ${tag}` : 'untagged'),
      comment !== undefined && `comment "${comment}"`,
    ].filter(Boolean);
    const subject = runs.length === 1 ? `Run ${runs[0]}` : `Runs ${runs.join(', ')}`;
    engine.daq.supervision.log.add(
      'info',
      client.name,
      `${subject}: ${change.join(', ')}`,
      runs.length === 1 ? runs[0] : null,
    );
  }),

  /** Of the setup that the run began with. */
  parameters: procedure.input(byRun).query(({ ctx: { engine }, input }) => {
    const { setupVersion } = engine.daq.catalogue.get(input.run);
    return listParameters(engine.daq.setupStore.get(setupVersion)!.setup);
  }),

  /** Starts an analysis, which is stored beside the run's own results. */
  reanalyze: procedure.input(reanalysisSchema).mutation(({ ctx: { engine }, input }) => {
    engine.daq.catalogue.get(input.run);
    const { request, description } = planReanalysis(input, engine.stored);
    const { id } = engine.analyses.start({ ...request, backend: engine.backend });
    engine.stored.noteReanalysis(id, input.run, description);
    return { id, description };
  }),

  reanalyses: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.stored.reanalyses(input.run)),
};
