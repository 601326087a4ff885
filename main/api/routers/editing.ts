import { z } from 'zod';
import {
  draftEditSchema,
  draftSchema,
  MASK_KINDS,
  MAX_MASK_EDIT_PIXELS,
  MAX_UPLOAD_BYTES,
} from '../../../common/setup/editing.js';
import { clientNameSchema, force } from '../inputs.js';
import { procedure, router } from '../trpc.js';

const version = z.int().min(1);
const reason = z.string().trim().min(1, 'Give a reason').max(500);
/** The client's name if not given. */
const author = clientNameSchema.optional();
const id = draftSchema.shape.id;
const plane = z.string().min(1);
const pixels = z.array(z.int().min(0)).max(MAX_MASK_EDIT_PIXELS).default([]);

const upload = z
  .strictObject({ name: z.string().min(1).max(255), base64: z.base64().max(4 * Math.ceil(MAX_UPLOAD_BYTES / 3)) })
  .transform(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }));

const editing = procedure.use(({ ctx, next }) => next({ ctx: { editing: ctx.engine.daq.editing } }));

export const draftsRouter = router({
  list: editing.query(({ ctx }) => ctx.editing.drafts.store.list()),

  /** From a preset, a file on the engine's machine, or an upload. */
  open: editing
    .input(z.strictObject({ source: z.union([z.string().trim().min(1), upload]) }))
    .mutation(({ ctx, input }) => ctx.editing.drafts.open(input.source, ctx.client.name)),

  attach: editing
    .input(z.strictObject({ id, file: upload }))
    .mutation(({ ctx, input }) => ctx.editing.drafts.attach(input.id, input.file)),

  keep: editing.input(draftSchema).mutation(({ ctx, input }) => ctx.editing.drafts.store.keep(input, ctx.client.name)),

  discard: editing
    .input(z.strictObject({ id }))
    .mutation(({ ctx, input }) => ctx.editing.drafts.store.discard(input.id)),

  check: editing.input(draftSchema).query(({ ctx, input }) => ctx.editing.drafts.check(input)),

  /** Gives the new text, and stores nothing. */
  edit: editing
    .input(z.strictObject({ draft: draftSchema, edit: draftEditSchema }))
    .query(({ ctx, input }) => ({ text: ctx.editing.drafts.edit(input.draft, input.edit) })),

  export: editing.input(draftSchema).query(({ ctx, input }) => ctx.editing.drafts.export(input)),

  save: editing
    .input(
      z.strictObject({ draft: draftSchema, openVersion: version, note: z.string().trim().max(500).default(''), force }),
    )
    .mutation(({ ctx, input }) => ctx.editing.save(ctx.client, input)),

  revert: editing
    .input(z.strictObject({ version, openVersion: version, force }))
    .mutation(({ ctx, input }) => ctx.editing.revert(ctx.client, input)),
});

export const expertRouter = router({
  state: editing.query(({ ctx }) => ctx.editing.expertLock.state),

  lock: editing
    .input(z.strictObject({ author }).prefault({}))
    .mutation(({ ctx, input }) => ctx.editing.expertLock.set(true, input.author ?? ctx.client.name)),

  unlock: editing
    .input(z.strictObject({ reason, author }))
    .mutation(({ ctx, input }) => ctx.editing.expertLock.set(false, input.author ?? ctx.client.name, input.reason)),
});

export const masksRouter = router({
  edit: editing
    .input(z.strictObject({ plane, kind: z.enum(MASK_KINDS), add: pixels, remove: pixels, reason, author, force }))
    .mutation(({ ctx, input }) => {
      ctx.engine.daq.lock.take(ctx.client, input.force);
      return ctx.editing.masks.edit({ ...input, author: input.author ?? ctx.client.name });
    }),

  undo: editing.input(z.strictObject({ id: z.int(), author, force })).mutation(({ ctx, input }) => {
    ctx.engine.daq.lock.take(ctx.client, input.force);
    return ctx.editing.masks.undo(input.id, input.author ?? ctx.client.name);
  }),

  history: editing.input(z.strictObject({ plane })).query(({ ctx, input }) => ctx.editing.masks.history(input.plane)),

  suggest: editing.input(z.strictObject({ plane })).query(({ ctx, input }) => ctx.editing.masks.suggest(input.plane)),
});
