import type { AlignmentMethod, EtaChoice } from '../../common/planes/alignment.js';
import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { AnalysisOutcome } from './analysis-job.js';
import { Analysis } from './analysis.js';

/**
 * Like an `AnalysisJob`, but on the calling thread. It is for a command that has nothing else to do, and so need not wait
 * for another thread to load the program again.
 */
export class LocalJob extends AnalysisOutcome {
  /** Never rejects: a failure is a snapshot in phase `failed`. */
  readonly finished: Promise<AnalysisSnapshot>;
  private readonly analysis: Analysis;

  constructor(request: AnalysisRequest) {
    super(request);
    const { listener } = this;
    // The analysis goes on changing its own.
    this.analysis = new Analysis(request, { ...listener, snapshot: (own) => listener.snapshot(structuredClone(own)) });
    this.finished = this.run();
  }

  align(method: AlignmentMethod, eta?: EtaChoice): void {
    this.analysis.align(method, eta);
  }

  stop(): Promise<AnalysisSnapshot> {
    this.analysis.stop();
    return this.finished;
  }

  private async run(): Promise<AnalysisSnapshot> {
    await this.analysis.run().catch((error: unknown) => this.fail(error));
    await this.analysis.whenEnded();
    return this.snapshot;
  }
}
