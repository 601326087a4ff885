import { z } from 'zod';
import { router, using } from '../trpc.js';

const procedure = using('shift', 'runs');

const MAX_SHELF_S = 24 * 3600;

const timeMs = z.number().min(0).max(Number.MAX_SAFE_INTEGER);
const author = z.string().trim().min(1).max(100);
const limit = z.int().min(1).max(5000).default(500);

/** Anyone may handle an alarm: it needs no control of the run. Current alarms come with `control.watch`. */
export const alarmsRouter = router({
  acknowledge: procedure
    .input(z.strictObject({ ids: z.array(z.int()).max(1000), by: author }))
    .mutation(({ ctx, input }) => ctx.shift.acknowledgeAlarms(input.ids, input.by)),
  shelve: procedure
    .input(z.strictObject({ id: z.int(), by: author, durationS: z.number().min(0).max(MAX_SHELF_S) }))
    .mutation(({ ctx, input }) => ctx.shift.shelveAlarm(input.id, input.by, input.durationS)),
  history: procedure
    .input(z.strictObject({ fromMs: timeMs.default(0), toMs: timeMs.optional(), limit }).prefault({}))
    .query(({ ctx, input }) =>
      ctx.engine.readers[ctx.role].ask('alarms', input.fromMs, input.toMs ?? Date.now(), input.limit),
    ),
});

export const trendsRouter = router({
  /** When the runs in a span started and ended, oldest first. */
  runs: procedure
    .input(z.strictObject({ fromMs: timeMs, toMs: timeMs }))
    .query(({ ctx, input }) => ctx.runs.during(input.fromMs, input.toMs)),
  /** Those that were recorded during a run or a span; without either, all. */
  series: procedure
    .input(
      z.union([z.strictObject({ run: z.int().min(1) }), z.strictObject({ fromMs: timeMs, toMs: timeMs })]).optional(),
    )
    .query(({ ctx: { engine, role, runs, shift }, input }) => {
      if (!input) return shift.trendSeries();
      const reader = engine.readers[role];
      if ('run' in input) return reader.ask('trendSeriesOfRun', runs.get(input.run));
      return reader.ask('trendSeriesDuring', input.fromMs, input.toMs);
    }),
  read: procedure
    .input(z.strictObject({ path: z.string(), fromMs: timeMs, toMs: timeMs, points: limit }))
    .query(({ ctx, input }) =>
      ctx.engine.readers[ctx.role].ask('trend', input.path, input.fromMs, input.toMs, input.points),
    ),
});

export const logRouter = router({
  list: procedure
    .input(
      z
        .strictObject({ run: z.int(), fromMs: timeMs, toMs: timeMs, search: z.string().max(200) })
        .partial()
        .extend({ limit })
        .prefault({}),
    )
    .query(({ ctx, input }) => ctx.engine.readers[ctx.role].ask('log', input)),
});
