import { z } from 'zod';
import {
  draftEditSchema,
  draftSchema,
  MASK_KINDS,
  MAX_MASK_EDIT_PIXELS,
  MAX_UPLOAD_BYTES,
} from '../../../common/setup/editing.js';
import { clientNameSchema, force } from '../inputs.js';
import { router, using } from '../trpc.js';

const procedure = using('editing', 'operation');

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

export const draftsRouter = router({
  list: procedure.query(({ ctx }) => ctx.editing.drafts.list()),

  /** From a preset, a file on the engine's machine, or an upload. */
  open: procedure
    .input(z.strictObject({ source: z.union([z.string().trim().min(1), upload]) }))
    .mutation(({ ctx, input }) => ctx.editing.drafts.open(input.source, ctx.client.name)),

  attach: procedure
    .input(z.strictObject({ id, file: upload }))
    .mutation(({ ctx, input }) => ctx.editing.drafts.attach(input.id, input.file)),

  keep: procedure.input(draftSchema).mutation(({ ctx, input }) => ctx.editing.drafts.keep(input, ctx.client.name)),

  discard: procedure.input(z.strictObject({ id })).mutation(({ ctx, input }) => ctx.editing.drafts.discard(input.id)),

  check: procedure.input(draftSchema).query(({ ctx, input }) => ctx.editing.drafts.check(input)),

  /** Gives the new text, and stores nothing. */
  edit: procedure
    .input(z.strictObject({ draft: draftSchema, edit: draftEditSchema }))
    .query(({ ctx, input }) => ({ text: ctx.editing.drafts.edit(input.draft, input.edit) })),

  export: procedure.input(draftSchema).query(({ ctx, input }) => ctx.editing.drafts.export(input)),

  save: procedure
    .input(
      z.strictObject({ draft: draftSchema, openVersion: version, note: z.string().trim().max(500).default(''), force }),
    )
    .mutation(({ ctx, input }) => ctx.editing.save(ctx.client, input)),

  revert: procedure
    .input(z.strictObject({ version, openVersion: version, force }))
    .mutation(({ ctx, input }) => ctx.editing.revert(ctx.client, input)),
});

export const expertRouter = router({
  state: procedure.query(({ ctx }) => ctx.editing.expertLock.state),

  lock: procedure
    .input(z.strictObject({ author }).prefault({}))
    .mutation(({ ctx, input }) => ctx.editing.expertLock.set(true, input.author ?? ctx.client.name)),

  unlock: procedure
    .input(z.strictObject({ reason, author }))
    .mutation(({ ctx, input }) => ctx.editing.expertLock.set(false, input.author ?? ctx.client.name, input.reason)),
});

export const masksRouter = router({
  edit: procedure
    .input(z.strictObject({ plane, kind: z.enum(MASK_KINDS), add: pixels, remove: pixels, reason, author, force }))
    .mutation(({ ctx, input }) => {
      ctx.operation.takeControl(ctx.client, input.force);
      return ctx.editing.masks.edit({ ...input, author: input.author ?? ctx.client.name });
    }),

  undo: procedure.input(z.strictObject({ id: z.int(), author, force })).mutation(({ ctx, input }) => {
    ctx.operation.takeControl(ctx.client, input.force);
    return ctx.editing.masks.undo(input.id, input.author ?? ctx.client.name);
  }),

  history: procedure.input(z.strictObject({ plane })).query(({ ctx, input }) => ctx.editing.masks.history(input.plane)),

  suggest: procedure.input(z.strictObject({ plane })).query(({ ctx, input }) => ctx.editing.masks.suggest(input.plane)),
});
