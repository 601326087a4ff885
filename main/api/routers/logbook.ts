import { z } from 'zod';
import { MAX_NOTE_CHARACTERS, MAX_NOTE_PLOTS, MAX_PLOT_BYTES } from '../../../common/logbook/logbook.js';
import { clientNameSchema } from '../inputs.js';
import { router, using } from '../trpc.js';

const procedure = using('shift', 'operation');

const timeMs = z.int().min(0);
const run = z.int().min(1);
const text = z.string().trim().max(MAX_NOTE_CHARACTERS, `A note holds at most ${MAX_NOTE_CHARACTERS} characters`);

/** Anyone may write: it needs no control of the run. The author is the connection's name. */
export const logbookRouter = router({
  /** Renames this connection. */
  sign: procedure
    .input(z.strictObject({ name: clientNameSchema }))
    .mutation(({ ctx, input }) => ctx.operation.rename(ctx.client, input.name)),

  /** Newest first. */
  list: procedure
    .input(
      z
        .strictObject({ run, fromMs: timeMs, toMs: timeMs, search: z.string().max(200), handOversOnly: z.boolean() })
        .partial()
        .extend({ limit: z.int().min(1).max(100_000).default(500) })
        .prefault({}),
    )
    .query(({ ctx, input }) => ctx.engine.readers[ctx.role].ask('notes', input)),

  /** Without `run`, it is about the run being taken, if any. `plots` are ids from `addPlot`. */
  add: procedure
    .input(
      z
        .strictObject({ text, run: run.nullish(), plots: z.array(z.int()).max(MAX_NOTE_PLOTS).default([]) })
        .refine((note) => note.text !== '' || note.plots.length > 0, 'A note needs a text or a plot'),
    )
    .mutation(({ ctx, input }) => ({ id: ctx.shift.addNote(ctx.client.name, input) })),

  addPlot: procedure
    .input(z.strictObject({ title: z.string().min(1).max(300), pngBase64: z.base64().max((MAX_PLOT_BYTES * 4) / 3) }))
    .mutation(({ ctx, input }) => ({
      id: ctx.shift.addPlot(input.title, Buffer.from(input.pngBase64, 'base64')),
    })),

  plot: procedure
    .input(z.strictObject({ id: z.int() }))
    .query(({ ctx, input }) => ({ pngBase64: ctx.shift.plot(input.id).toString('base64') })),

  /** Ends the shift. `atMs` is the `toMs` of its report. */
  handOver: procedure
    .input(z.strictObject({ to: clientNameSchema, plan: text.default('') }))
    .mutation(({ ctx, input }) => ctx.shift.handOver(ctx.client.name, input.to, input.plan)),

  report: procedure
    .input(z.strictObject({ fromMs: timeMs, toMs: timeMs }).partial().prefault({}))
    .query(({ ctx, input }) => ctx.engine.readers[ctx.role].ask('report', input)),
});
