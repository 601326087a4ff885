import type { AlignmentMethod, EtaChoice } from '../../../common/planes/alignment.js';
import type { Reanalyses, Reanalysis, ReanalysisQueueStatus } from '../../../common/review/review.js';
import { messageOf, sentences } from '../../../common/text/errors.js';
import type { BackendChoice } from '../../../common/trigger/trigger.js';
import { alignedDescription, narrowedSettings, planReanalysis } from '../../campaign/review/reanalysis.js';
import type { StoredResults } from '../../campaign/review/stored-results.js';
import { type AnalysisControl, hasEnded } from './analysis-control.js';

const MAX_RUNS_NAMED = 20;

function runsText(waiting: readonly Reanalysis[]): string {
  const named = waiting.slice(0, MAX_RUNS_NAMED).map(({ run }) => run);
  const more = waiting.length > named.length ? ` and ${waiting.length - named.length} more` : '';
  return `${waiting.length === 1 ? 'run' : 'runs'} ${named.join(', ')}${more}`;
}

/** Re-analyses runs one after another, up to the first that fails: the same settings would fail for the rest. */
export class ReanalysisQueue {
  private waiting: Reanalysis[] = [];
  private current: { id: number; run: number } | null = null;
  private done = 0;
  private problem: string | null = null;

  constructor(
    private readonly analyses: AnalysisControl,
    private readonly stored: StoredResults,
    private readonly backend: BackendChoice,
    private readonly warn: (text: string) => void,
  ) {
    analyses.on('change', () => this.noteEnd());
  }

  get status(): ReanalysisQueueStatus {
    const { current, waiting, done, problem } = this;
    return { current: current?.run ?? null, waiting: waiting.map(({ run }) => run), done, problem };
  }

  /** At once, past the queue. Throws if an analysis is running. */
  start(wanted: Reanalysis): { id: number; description: string } {
    const { request, description } = planReanalysis(wanted, this.stored);
    const { id } = this.analyses.start({ ...request, backend: this.backend });
    this.stored.noteReanalysis(id, wanted.run, description);
    return { id, description };
  }

  /** Aligns an analysis. A re-analysis stays one of its run. */
  async align(method: AlignmentMethod, analysisId?: number, eta?: EtaChoice): Promise<{ id: number }> {
    const record = await this.analyses.toAlign(analysisId);
    const { request, snapshot } = record;
    const link = this.stored.reanalysisOf(record.id);
    if (!link || request.source.kind !== 'run') return this.analyses.align(method, record, eta);
    // One that is running goes on with the cuts that it has.
    const narrowed =
      hasEnded(snapshot) && eta !== 'only' ? narrowedSettings(snapshot.pipeline, this.stored.settingsOf(record)) : {};
    const settings = { ...request.source.settings, ...narrowed };
    const source = Object.keys(narrowed).length > 0 ? { ...request.source, settings } : request.source;
    const aligned = { ...request, source, settings: { ...request.settings, ...narrowed } };
    const { id } = this.analyses.align(method, { ...record, request: aligned }, eta);
    this.stored.noteReanalysis(id, link.run, alignedDescription(link.description, snapshot.pipeline, narrowed, eta));
    return { id };
  }

  /** Throws if the first run cannot be analysed in this way. `id` is that of its analysis, if it has started. */
  add({ runs, ...changes }: Reanalyses): { id: number | null } {
    planReanalysis({ ...changes, run: runs[0] }, this.stored);
    const isIdle = this.current === null && this.waiting.length === 0;
    if (isIdle) this.done = 0;
    this.problem = null;
    this.waiting = this.waiting.concat(runs.map((run) => ({ ...changes, run })));
    this.advance();
    return { id: isIdle ? (this.current?.id ?? null) : null };
  }

  clear(): void {
    [this.waiting, this.problem, this.done] = [[], null, 0];
  }

  close(): void {
    if (this.waiting.length > 0) this.giveUp('The engine was shut down');
    this.current = null;
  }

  private noteEnd(): void {
    if (this.analyses.running) return;
    const { current } = this;
    this.current = null;
    if (current) {
      const { phase, error, alignment } = this.analyses.get(current.id).snapshot;
      const ofAlignment = alignment?.status === 'failed' ? `The alignment failed. ${alignment.reason}` : undefined;
      const failure = error?.message ?? (phase === 'stopped' ? 'It was stopped' : ofAlignment);
      if (failure) return this.giveUp(`Run ${current.run}: ${failure}`);
      this.done++;
    }
    this.advance();
  }

  private advance(): void {
    const next = this.current || this.analyses.running ? undefined : this.waiting.shift();
    if (!next) return;
    try {
      this.current = { id: this.start(next).id, run: next.run };
    } catch (error) {
      this.giveUp(`Run ${next.run}: ${messageOf(error)}`);
    }
  }

  private giveUp(reason: string): void {
    const left = this.waiting.length > 0 ? [`Not re-analysed: ${runsText(this.waiting)}`] : [];
    this.problem = sentences(reason, ...left);
    this.waiting = [];
    this.warn(`The queue of re-analyses has ended early. ${this.problem}`);
  }
}
