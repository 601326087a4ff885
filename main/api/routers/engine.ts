import { softwareVersion } from '../../runtime/version.js';
import { procedure, router } from '../trpc.js';

export const engineRouter = router({
  info: procedure.query(({ ctx: { engine, role } }) => ({
    softwareVersion,
    campaignFolder: engine.folder.root,
    pid: process.pid,
    startedAtMs: engine.startedAtMs,
    backend: engine.backend,
    role,
  })),

  /** Replies first; the engine then stops and stores what runs, and exits. */
  shutdown: procedure.mutation(({ ctx }) => void setImmediate(ctx.requestShutdown)),
});
