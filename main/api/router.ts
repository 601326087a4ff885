import { alignmentRouter } from './routers/alignment.js';
import { analysisRouter } from './routers/analysis.js';
import { controlRouter } from './routers/control.js';
import { coprocessorRouter } from './routers/coprocessor.js';
import { draftsRouter, expertRouter, masksRouter } from './routers/editing.js';
import { engineRouter } from './routers/engine.js';
import { filesRouter } from './routers/files.js';
import { logbookRouter } from './routers/logbook.js';
import { parametersRouter } from './routers/parameters.js';
import { pipelinesRouter } from './routers/pipelines.js';
import { plotsRouter } from './routers/plots.js';
import { remoteRouter } from './routers/remote.js';
import { runsRouter } from './routers/runs.js';
import { scansRouter } from './routers/scans.js';
import { setupsRouter } from './routers/setups.js';
import { alarmsRouter, logRouter, trendsRouter } from './routers/supervision.js';
import { tuningsRouter } from './routers/tunings.js';
import { router } from './trpc.js';

export const appRouter = router({
  engine: engineRouter,
  analysis: analysisRouter,
  pipelines: pipelinesRouter,
  control: controlRouter,
  parameters: parametersRouter,
  runs: runsRouter,
  scans: scansRouter,
  tunings: tuningsRouter,
  files: filesRouter,
  setups: setupsRouter,
  drafts: draftsRouter,
  expert: expertRouter,
  masks: masksRouter,
  alarms: alarmsRouter,
  trends: trendsRouter,
  log: logRouter,
  logbook: logbookRouter,
  alignment: alignmentRouter,
  plots: plotsRouter,
  coprocessor: coprocessorRouter,
  remote: remoteRouter,
});

export type AppRouter = typeof appRouter;
