import { z } from 'zod';
import {
  reanalysesSchema,
  reanalysisSchema,
  runSearchSchema,
  runSeriesSchema,
  storedSourceSchema,
  taggingSchema,
} from '../../../common/review/review.js';
import { Refusal } from '../../control/refusal.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { listParameters } from '../../setup/parameters.js';
import { using } from '../trpc.js';

const procedure = using('runs', 'setups', 'shift');

const byRun = z.strictObject({ run: z.int().min(1) });

/** The part of `runs` that serves review. None of it needs control of the run. */
export const reviewProcedures = {
  search: procedure
    .input(runSearchSchema.prefault({}))
    .query(({ ctx, input }) => ctx.runs.search(() => ctx.engine.readers[ctx.role].ask('search', input))),

  quantities: procedure.query(({ ctx }) => ctx.engine.readers[ctx.role].ask('quantities')),

  series: procedure.input(runSeriesSchema).query(({ ctx, input }) => ctx.engine.readers[ctx.role].ask('series', input)),

  tag: procedure.input(taggingSchema).mutation(({ ctx, input }) => {
    const { engine, client, shift } = ctx;
    const { runs, tag, comment, replacesComment } = input;
    const unknown = engine.runTable.firstUnknown(runs);
    if (unknown !== undefined) ctx.runs.get(unknown);
    const other =
      comment !== undefined &&
      replacesComment !== undefined &&
      engine.runTable.withOtherComment(runs, replacesComment, comment);
    if (other) {
      throw new Refusal(
        'busy',
        `Somebody has changed the comment of run ${other.run} meanwhile, to "${other.comment}". Nothing was saved.`,
      );
    }
    engine.runTable.tag(input);
    const change = [
      tag !== undefined && (tag ? `tagged ${tag}` : 'untagged'),
      comment !== undefined && `comment "${comment}"`,
    ].filter(Boolean);
    const subject = runs.length === 1 ? `Run ${runs[0]}` : `Runs ${runs.join(', ')}`;
    shift.log('info', client.name, `${subject}: ${change.join(', ')}`, runs.length === 1 ? runs[0] : null);
  }),

  /** Of the setup that the run began with. */
  parameters: procedure.input(byRun).query(({ ctx: { runs, setups }, input }) => {
    const { setupVersion } = runs.get(input.run);
    return listParameters(setups.get(setupVersion).setup);
  }),

  /** The tables of its pipeline that a run or an analysis cannot give, such as a DUT's if it has none. */
  refusedTables: procedure.input(z.strictObject({ source: storedSourceSchema })).query(({ ctx, input }) => {
    const { pipeline, geometry } = ctx.engine.stored.get(input.source);
    return Object.entries(definitionOf(pipeline).tables ?? {}).flatMap(([what, table]) => {
      const refusal = geometry && table.refusal?.(geometry);
      return refusal ? [{ what, ...refusal }] : [];
    });
  }),

  /** Starts an analysis, which is stored beside the run's own results. */
  reanalyze: procedure.input(reanalysisSchema).mutation(({ ctx: { engine, runs }, input }) => {
    runs.get(input.run);
    return engine.reanalyses.start(input);
  }),

  /** Replies at once. The engine takes them in turn, whatever becomes of the client. */
  queueReanalyses: procedure.input(reanalysesSchema).mutation(({ ctx: { engine, runs }, input }) => {
    const unknown = engine.runTable.firstUnknown(input.runs);
    if (unknown !== undefined) runs.get(unknown);
    return engine.reanalyses.add(input);
  }),

  reanalysisQueue: procedure.query(({ ctx }) => ctx.engine.reanalyses.status),

  /** The one under way goes on. */
  clearReanalysisQueue: procedure.mutation(({ ctx }) => ctx.engine.reanalyses.clear()),

  reanalyses: procedure.input(byRun).query(({ ctx, input }) => ctx.engine.stored.reanalyses(input.run)),
};
