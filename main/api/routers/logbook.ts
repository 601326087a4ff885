import { z } from 'zod';
import { MAX_NOTE_CHARACTERS, MAX_NOTE_PLOTS, MAX_PLOT_BYTES } from '../../../common/logbook/logbook.js';
import { Refusal } from '../../control/refusal.js';
import { clientNameSchema } from '../inputs.js';
import { procedure, router } from '../trpc.js';

const timeMs = z.int().min(0);
const run = z.int().min(1);
const text = z.string().trim().max(MAX_NOTE_CHARACTERS, `A note holds at most ${MAX_NOTE_CHARACTERS} characters`);

/** Anyone may write: it needs no control of the run. The author is the connection's name. */
export const logbookRouter = router({
  /** Renames this connection. */
  sign: procedure.input(z.strictObject({ name: clientNameSchema })).mutation(({ ctx: { engine, client }, input }) => {
    client.name = input.name;
    if (engine.daq.lock.holder?.clientId === client.id) engine.daq.lock.take(client);
  }),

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
    .mutation(({ ctx: { engine, client }, input }) => {
      const { logbook, catalogue, runs } = engine.daq;
      const active = runs.isActive ? runs.current!.number : null;
      const about = input.run === undefined ? active : input.run && catalogue.get(input.run).run;
      const note = { atMs: Date.now(), author: client.name, text: input.text, run: about, handedTo: null };
      return { id: logbook.add(note, input.plots) };
    }),

  addPlot: procedure
    .input(z.strictObject({ title: z.string().min(1).max(300), pngBase64: z.base64().max((MAX_PLOT_BYTES * 4) / 3) }))
    .mutation(({ ctx, input }) => ({
      id: ctx.engine.daq.logbook.addPlot(input.title, Buffer.from(input.pngBase64, 'base64')),
    })),

  plot: procedure.input(z.strictObject({ id: z.int() })).query(({ ctx, input }) => {
    const png = ctx.engine.daq.logbook.plot(input.id);
    if (!png) throw new Refusal('not-found', `The logbook has no plot ${input.id}.`);
    return { pngBase64: png.toString('base64') };
  }),

  /** Ends the shift. `atMs` is the `toMs` of its report. */
  handOver: procedure
    .input(z.strictObject({ to: clientNameSchema, plan: text.default('') }))
    .mutation(({ ctx: { engine, client }, input }) => {
      const atMs = Date.now();
      engine.daq.logbook.add({ atMs, author: client.name, text: input.plan, run: null, handedTo: input.to });
      engine.daq.supervision.log.add('info', client.name, `Handed the shift over to ${input.to}`);
      return { atMs };
    }),

  report: procedure
    .input(z.strictObject({ fromMs: timeMs, toMs: timeMs }).partial().prefault({}))
    .query(({ ctx, input }) => ctx.engine.readers[ctx.role].ask('report', input)),
});
