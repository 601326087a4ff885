import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnalysisRequest } from '../../../common/review/analysis.js';
import { LocalJob } from '../../analysis/local-job.js';
import type { EngineClient } from '../../api/client.js';
import { campaignFolderAt, joinEngine } from '../../api/join-engine.js';
import type { AnalysisRecord } from '../../control/analyses/analysis-control.js';
import { Engine } from '../../control/engine.js';
import type { AnalysisListing } from '../../campaign/store/analysis-store.js';
import { namingAFullDisk } from './full-disk.js';

const POLL_MS = 100;

/** What commands do with a campaign, whether its engine is another process or this one. */
export interface Campaign {
  /** Null while the engine is busy with another analysis. */
  start(request: AnalysisRequest): Promise<{ id: number } | null>;
  stop(id: number): Promise<void>;
  get(id: number): Promise<AnalysisRecord>;
  /** Waits a moment, or only until an analysis has news. */
  pause(): Promise<unknown>;
  list(): Promise<AnalysisListing[]>;
  remove(id: number): Promise<void>;
}

function remoteCampaign({ api: { analysis } }: EngineClient): Campaign {
  return {
    start: (request) =>
      analysis.start.mutate(request).catch((error: Error & { data?: { code?: string } }) => {
        if (error.data?.code === 'CONFLICT') return null;
        throw error;
      }),
    stop: (id) => analysis.stop.mutate({ id }),
    get: (id) => analysis.get.query({ id }),
    pause: () => sleep(POLL_MS),
    list: () => analysis.list.query(),
    remove: (id) => analysis.remove.mutate({ id }),
  };
}

function localCampaign(engine: Engine): Campaign {
  const { analyses } = engine;
  return {
    start: (request) => Promise.resolve(analyses.start(request)),
    stop: (id) => analyses.stop(id),
    get: (id) => Promise.resolve(analyses.get(id)),
    pause: () => Promise.race([once(analyses, 'change'), sleep(POLL_MS)]),
    list: () => engine.listAnalyses(),
    remove: (id) => engine.removeAnalysis(id),
  };
}

/**
 * Talks to the engine that owns the folder. If none does, the work is done in this process without claiming
 * the folder, so that commands run side by side and a console can still be opened.
 */
export async function withCampaign<Result>(
  path: string,
  use: (campaign: Campaign) => Promise<Result>,
): Promise<Result> {
  const folder = await campaignFolderAt(path);
  const client = await joinEngine(folder);
  const createJob = (request: AnalysisRequest): LocalJob => new LocalJob(request);
  const engine = client ?? (await namingAFullDisk(folder, () => Promise.resolve(new Engine(folder, { createJob }))));
  try {
    return await use(engine instanceof Engine ? localCampaign(engine) : remoteCampaign(engine));
  } finally {
    await engine.close();
  }
}
