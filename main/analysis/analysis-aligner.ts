import { isDeepStrictEqual } from 'node:util';
import type { Geometry } from '../../common/geometry/geometry.js';
import { unplacedNames } from '../../common/planes/alignment-text.js';
import {
  type AlignmentMethod,
  type AlignmentReport,
  type EtaChoice,
  lightReport,
} from '../../common/planes/alignment.js';
import { planesOutOfStep } from '../../common/planes/synchronisation.js';
import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { messageOf } from '../../common/text/errors.js';
import type { Alignment } from '../pipelines/pixel-planes.js';
import type { AnalysisInput } from './analysis-input.js';

/** For the progress bar only. */
const TYPICAL_ITERATIONS = 8;

interface FitListener {
  /** The snapshot has news. */
  onProgress(): void;
  /** `geometry` has changed. */
  onConstants(): void;
}

/** A fit knows only that it has failed or left out a DUT, and not that the input has been found to be out of step. */
function withLikelyCause(report: AlignmentReport, outOfStep: string[]): AlignmentReport {
  const isUnplaced = unplacedNames(report).some((name) => outOfStep.includes(name));
  if (outOfStep.length === 0 || (report.status !== 'failed' && !isUnplaced)) return report;
  const cause = `The hits of ${outOfStep.join(', ')} are out of step, which is the likely cause. Correct the offset as the alarm says, and align again.`;
  if (isUnplaced) return { ...report, notes: [...report.notes, cause] };
  return { ...report, reason: `${cause} The fit found this: ${report.reason}` };
}

/** The alignments and η corrections that one analysis is asked for, and the constants that they have given. */
export class AnalysisAligner {
  /** The fit that is to come before the next pass. */
  wanted: { method: AlignmentMethod; eta?: EtaChoice } | undefined;
  /** Once set it stays: a later fit that fails leaves the good constants in use. */
  geometry: Geometry | undefined;
  /** Not so if `geometry` has only gained an η correction. */
  isPlaced = false;

  constructor(
    { align, eta, alignmentMethod: method }: AnalysisRequest,
    private readonly snapshot: AnalysisSnapshot,
    private readonly signal: AbortSignal,
    private readonly listener: FitListener,
  ) {
    if (align) this.wanted = { method, eta: eta ? 'also' : undefined };
    else if (eta) this.wanted = { method, eta: 'only' };
  }

  /** Makes the wanted fit, if there is one, on the first part of the data. */
  async fit(alignment: Alignment, input: AnalysisInput): Promise<void> {
    const { wanted, snapshot, signal, listener } = this;
    if (!wanted) return;
    const { method, eta } = wanted;
    this.wanted = undefined;
    Object.assign(snapshot, { phase: 'aligning', progress: 0, alignment: null });
    listener.onProgress();
    try {
      for await (const report of alignment.fit(input.conditions(this.geometry), input.hits!(), method, signal, eta)) {
        snapshot.alignment = withLikelyCause(lightReport(report), planesOutOfStep(input.outOfStep));
        snapshot.progress = 1 - Math.exp((-2 * report.iterations.length) / TYPICAL_ITERATIONS);
        if (report.status === 'running') listener.onProgress();
        const hasLearntNothing = report.onlyEta && isDeepStrictEqual(report.after, report.before);
        if (report.status !== 'converged' || hasLearntNothing) continue;
        this.isPlaced ||= !report.onlyEta;
        this.geometry = report.after;
        listener.onConstants();
      }
    } catch (error) {
      const reason = signal.aborted ? 'It was stopped before it had converged.' : messageOf(error);
      snapshot.alignment &&= { ...snapshot.alignment, status: 'failed', reason };
      throw error;
    }
  }
}
