import { procedure, router } from '../trpc.js';

export const coprocessorRouter = router({
  status: procedure.query(({ ctx }) => ctx.engine.coprocessor.status()),
});
