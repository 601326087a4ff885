import { analysisRouter } from './routers/analysis.js';
import { engineRouter } from './routers/engine.js';
import { router } from './trpc.js';

export const appRouter = router({ engine: engineRouter, analysis: analysisRouter });

export type AppRouter = typeof appRouter;
