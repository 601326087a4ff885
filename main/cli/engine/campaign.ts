import type { AnalysisRequest } from '../../../common/review/analysis.js';
import type { EngineClient } from '../../api/client.js';
import { campaignFolderAt, joinEngine } from '../../api/join-engine.js';
import type { AnalysisRecord } from '../../control/analyses/analysis-control.js';
import { Engine } from '../../control/engine.js';
import type { AnalysisListing } from '../../campaign/store/analysis-store.js';
import { namingAFullDisk } from './full-disk.js';

/** What commands do with a campaign, whether its engine is another process or this one. */
export interface Campaign {
  /** Null while the engine is busy with another analysis. */
  start(request: AnalysisRequest): Promise<{ id: number } | null>;
  stop(id: number): Promise<void>;
  get(id: number): Promise<AnalysisRecord>;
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
  const engine = client ?? (await namingAFullDisk(folder, () => Promise.resolve(new Engine(folder))));
  try {
    return await use(engine instanceof Engine ? localCampaign(engine) : remoteCampaign(engine));
  } finally {
    await engine.close();
  }
}
