import type { ReanalysisQueueStatus } from '../../common/review/review.js';
import { api, type ApiInputs } from '../engine/api.js';
import { useCatalogue } from '../engine/run-queries.js';

export type Changes = Omit<ApiInputs['runs']['reanalyze'], 'run'>;

const IDLE: ReanalysisQueueStatus = { current: null, waiting: [], done: 0, problem: null };

/** The engine keeps the queue, so every window shows the same one, also after a reload. */
export function useReanalysisQueue(): ReanalysisQueueStatus {
  return useCatalogue(['reanalysis-queue'], () => api.runs.reanalysisQueue.query()).data ?? IDLE;
}
