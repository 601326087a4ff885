import { messageOf } from '../../../common/text/errors.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { BackendChoice, StageAccount } from '../../../common/trigger/trigger.js';
import type { LivePipeline } from '../../pipelines/live-pipeline.js';
import { LinkRings, READER } from '../../dataplane/rings/link-rings.js';
import { MergingReader } from '../../dataplane/rings/merging-reader.js';
import { validatedPipeline } from '../../simulation/pipeline-simulation.js';
import type { ReconstructionReport, ReconstructionTask } from './reconstruction-run.js';
import type { Reconstruction, WarmedUp } from './reconstruction.js';
import { noteDriverAtWork } from '../../runtime/exit.js';
import { startThread } from '../../runtime/steady-thread.js';
import { settlesWithin, type Thread } from '../../runtime/thread.js';

/** A software GPU driver takes seconds to compile. */
const START_TIMEOUT_MS = 60_000;
/** To finish the batches that it has begun. */
const END_TIMEOUT_MS = 10_000;

const NO_REPORT: ReconstructionReport = {
  trigger: null,
  summary: null,
  figures: [],
  shadowCheck: null,
  conditions: [],
};
const NO_HISTOGRAMS = new HistogramSet([], new Float64Array(0));

/** Keeps the reconstruction at arm's length: whatever becomes of it is a condition, and the next run gets a new thread. */
export class ReconstructionThread {
  histograms = NO_HISTOGRAMS;
  /** Of the present run. */
  warmedUp: WarmedUp | undefined;
  private reported = NO_REPORT;
  private figuresOf: LivePipeline['figures'] | undefined;
  private thread: Thread<Reconstruction> | undefined;
  private running: { task: ReconstructionTask; ended: Promise<void> } | undefined;
  private dying: Promise<void> | undefined;
  private isAsking = false;
  private mayUseGpu = false;

  constructor(
    private readonly backend: BackendChoice,
    private readonly isSteady: boolean,
  ) {}

  get report(): ReconstructionReport {
    return this.reported;
  }

  /** A trigger's figures are worked out here, from the shared histograms, where that delays no decision. */
  private set report({ detectorTimeS = null, ...report }: ReconstructionReport) {
    const isDue = report.trigger !== null && report.figures.length === 0;
    this.reported =
      isDue && this.figuresOf ? { ...report, figures: this.figuresOf(this.histograms, detectorTimeS) } : report;
  }

  /** Rejects if the back end is not to be had. */
  async open(): Promise<Thread<Reconstruction>> {
    const thread = startThread<Reconstruction>('main/control/acquisition/reconstruction.worker.js', this.isSteady);
    this.thread = thread;
    this.mayUseGpu = this.backend !== 'cpu';
    this.mayUseGpu = (await thread.call('open', this.backend)).kind === 'gpu';
    return thread;
  }

  /** Waits for a thread that was given up on. False if it hangs, and so may yet touch its rings. */
  async letGo(): Promise<boolean> {
    const { dying } = this;
    this.dying = undefined;
    const hasEnded = !dying || (await settlesWithin(dying, END_TIMEOUT_MS));
    if (!hasEnded) noteDriverAtWork();
    return hasEnded;
  }

  async start(task: ReconstructionTask): Promise<void> {
    this.report = NO_REPORT;
    this.histograms = NO_HISTOGRAMS;
    this.warmedUp = undefined;
    try {
      const prepared = this.prepare(task);
      if (!(await settlesWithin(prepared, START_TIMEOUT_MS))) throw new Error('it did not start in time');
      const thread = await prepared;
      const ended = thread.call('run').then(
        (report) => void (this.report = report ?? this.report),
        (error: unknown) => this.giveUp(thread, error),
      );
      this.running = { task, ended };
    } catch (error) {
      this.giveUp(this.thread, error);
    }
  }

  /** Asks for a new `report`, without waiting for a thread that may be busy. */
  refresh(): void {
    const { thread, running } = this;
    if (!thread || !running || this.isAsking) return;
    this.isAsking = true;
    void thread
      .call('report')
      .then(
        (report) => this.thread === thread && this.running === running && (this.report = report ?? this.report),
        (error: unknown) => this.giveUp(thread, error),
      )
      .finally(() => (this.isAsking = false));
  }

  async event(): Promise<DisplayedEvent | null> {
    return (await this.thread?.call('event').catch(() => null)) ?? null;
  }

  async loseGpu(): Promise<void> {
    await this.thread?.call('loseGpu').catch(() => undefined);
  }

  /** See `ReconstructionRun.swap`. */
  async swap(setup: Setup): Promise<number | undefined> {
    return this.running && this.thread?.call('swap', setup).catch(() => undefined);
  }

  /** Close the ring first. Packets that are not read within `graceMs` are counted, and left to a replay. */
  async finish(graceMs: number): Promise<void> {
    const { thread, running } = this;
    if (!running) return;
    if (!(await settlesWithin(running.ended, graceMs))) {
      thread?.call('abandon').catch(() => undefined);
      if (!(await settlesWithin(running.ended, END_TIMEOUT_MS))) this.giveUp(thread, new Error('it does not answer'));
    }
    this.running = undefined;
    const { trigger } = this.report;
    if (!trigger) return;
    const ring = new MergingReader(new LinkRings(running.task.packets), READER.analysis);
    const accounts = [ring.account(), ...trigger.accounts.slice(1)].map(closed);
    this.report = { ...this.report, trigger: { ...trigger, accounts } };
  }

  async close(): Promise<void> {
    this.endThread();
    await this.letGo();
  }

  /** Cutting a thread off while a GPU has work under way aborts the process, and with it the recording. */
  private endThread(): void {
    const { thread } = this;
    this.thread = undefined;
    if (thread) this.dying = this.mayUseGpu ? thread.terminateAfter('close') : thread.terminate();
  }

  private async prepare(task: ReconstructionTask): Promise<Thread<Reconstruction>> {
    const thread = this.thread && !this.thread.death ? this.thread : await this.open();
    const { specs, sums, warmedUp } = await thread.call('prepare', task);
    this.warmedUp = warmedUp;
    this.histograms = new HistogramSet(specs, sums);
    const pipeline = await validatedPipeline(task.setup);
    this.figuresOf = (...parameters) => pipeline.figures(...parameters);
    this.report = (await thread.call('report')) ?? NO_REPORT;
    return thread;
  }

  private giveUp(thread: Thread<Reconstruction> | undefined, error: unknown): void {
    if (thread !== this.thread) return;
    this.endThread();
    const condition = {
      code: 'reconstruction-dead',
      severity: 'error',
      what: `The online reconstruction has stopped: ${messageOf(error)}`,
      remedy: 'Recording goes on. The next run starts it afresh; replay this run for its plots.',
    } as const;
    this.report = { ...this.report, conditions: [...this.report.conditions, condition] };
  }
}

function closed(account: StageAccount): StageAccount {
  if (account.waiting === 0) return account;
  return { ...account, waiting: 0, dropped: { ...account.dropped, 'left at the stop': account.waiting } };
}
