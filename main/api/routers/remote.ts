import { z } from 'zod';
import { sharingSchema, webhookUrlSchema } from '../../../common/api/remote.js';
import { Refusal } from '../../control/refusal.js';
import { procedure, router } from '../trpc.js';

const served = procedure.use(({ ctx: { remote }, next }) => {
  if (!remote) throw new Refusal('wrong-state', 'This engine serves no port. Start one with "beamdesk serve".');
  return next({ ctx: { remote } });
});

export const remoteRouter = router({
  status: served.query(({ ctx }) => ctx.remote.status),

  /** A null `sharing` ends it. A new token shuts out everybody who has the old one. */
  share: served
    .input(z.strictObject({ sharing: sharingSchema.nullable(), newToken: z.boolean().default(false) }))
    .mutation(({ ctx: { remote }, input }) => remote.share(input.sharing, input.newToken).then(() => remote.status)),

  webhook: served
    .input(z.strictObject({ url: webhookUrlSchema.nullable() }))
    .mutation(({ ctx: { remote }, input }) => remote.setWebhook(input.url).then(() => remote.status)),
});
