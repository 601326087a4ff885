import { parentPort } from 'node:worker_threads';
import type { AnalysisRequest } from '../../common/review/analysis.js';
import type { AlignmentMethod, EtaChoice } from '../../common/planes/alignment.js';
import { serve } from '../runtime/thread.js';
import { Analysis, type AnalysisListener } from './analysis.js';

/** What an `AnalysisJob` calls. */
export class AnalysisService {
  private analysis: Analysis | undefined;

  run(request: AnalysisRequest): Promise<void> {
    this.analysis = new Analysis(request, {
      snapshot: (snapshot) => void job.$callEvent('snapshot', snapshot),
      histograms: (specs, sums) => void job.$callEvent('histograms', specs, sums),
      events: (events) => void job.$callEvent('events', events),
    });
    return this.analysis.run();
  }

  stop(): void {
    this.analysis?.stop();
  }

  align(method: AlignmentMethod, eta?: EtaChoice): void {
    this.analysis?.align(method, eta);
  }

  close(): void {
    parentPort?.close();
  }
}

const job = serve<AnalysisListener>(new AnalysisService());
