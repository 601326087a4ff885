import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { DisplayedEvent } from '../../../common/runs/event-display.js';
import type { Setup } from '../../../common/setup/setup.js';
import { messageOf } from '../../../common/text/errors.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import type { DecidedBatch } from '../../dataplane/pipeline.js';
import { DECIDED_LINK } from '../../dataplane/record/recorder.js';
import { LinkRings, READER } from '../../dataplane/rings/link-rings.js';
import { MergingReader } from '../../dataplane/rings/merging-reader.js';
import { PacketRing } from '../../dataplane/rings/packet-ring.js';
import { DecisionLink } from '../../dataplane/send/decision-link.js';
import type { Address, DataLink } from '../../dataplane/data-link.js';
import type { LivePipeline, Selector } from '../../pipelines/live-pipeline.js';
import { changedPipeline, livePipeline } from '../../pipelines/live-pipelines.js';
import { nowMs } from '../../runtime/clock.js';
import type { ShadowCheck } from './shadow-check.js';

const DECISION_PERIOD_MS = 20;
const DISPLAY_PERIOD_MS = 500;
/** Looking for an event costs a copy of a batch that is in pieces. */
const DISPLAY_RETRY_MS = 20;
const NO_BYTES = new Uint8Array(0);

export interface ReconstructionTask {
  setup: Setup;
  /** For a warm-up, which takes the links' own ways. */
  links: DataLink[];
  /** Of the `LinkRings`. */
  packets: SharedArrayBuffer;
  /** A `PacketRing`, for triggered recording. */
  selections?: SharedArrayBuffer;
  decisionsTo?: Address;
}

export type ReconstructionReport = Pick<
  AcquisitionStatus,
  'trigger' | 'summary' | 'figures' | 'shadowCheck' | 'conditions'
> & { detectorTimeS?: number | null };

/** The online reconstruction of one run. */
export class ReconstructionRun {
  readonly trigger: Trigger;
  /** A recent one. */
  event: DisplayedEvent | null = null;
  /** For a warm-up, which makes more packets as batches are decided. */
  onDecided: (() => void) | undefined;
  private isRunning = false;
  private nextDisplayMs = -Infinity;
  private readonly decisions: DecisionLink | undefined;
  /** Apart from the pipeline, whose shape differs from that of the warm-up's. */
  private respond: LivePipeline['respond'];
  private readonly packets: MergingReader;
  private selection: { ring: PacketRing; select: Selector } | undefined;
  private inUse: { setup: Setup; fromEvent: number };
  private readonly conditions = new Map<string, AlarmCondition>();

  /** `totals` is the last run's memory for histograms. */
  constructor(
    private readonly task: ReconstructionTask,
    backend: Backend,
    private readonly shadow: ShadowCheck | undefined,
    totals?: Float64Array,
    private live: LivePipeline = livePipeline(task.setup),
  ) {
    const { setup } = task;
    this.inUse = { setup, fromEvent: 0 };
    this.respond = live.respond;
    this.decisions = task.decisionsTo && new DecisionLink(task.decisionsTo);
    this.packets = new MergingReader(new LinkRings(task.packets), READER.analysis);
    this.trigger = new Trigger({
      pipeline: this.live,
      backend,
      source: this.packets,
      settings: setup.trigger,
      totals,
      onDecided: (batch) => this.takeResults(batch),
      onAlarm: ({ code, severity, what, remedy }) => this.conditions.set(code, { code, severity, what, remedy }),
    });
    if (task.selections && this.live.createSelector) {
      const select = this.live.createSelector(setup.recording.prescale, (bytes, link) => {
        this.tellRecorder(bytes, link, nowMs());
      });
      this.selection = { ring: new PacketRing(task.selections), select };
    }
  }

  async prepare(): Promise<void> {
    await Promise.all([this.trigger.prepare(), this.decisions?.open()]);
  }

  /** Resolves when the ring has been closed and read, or after `abandon`. */
  async run(): Promise<void> {
    const timer = this.selection && setInterval(() => this.reportDecisions(), DECISION_PERIOD_MS);
    this.isRunning = true;
    try {
      await this.trigger.run();
      this.reportDecisions();
    } finally {
      this.isRunning = false;
      clearInterval(timer);
      this.stopSelecting();
      await this.decisions?.close();
    }
  }

  /** Leaves the packets that still wait. The last frames then lack hits, so they decide nothing. */
  abandon(): void {
    this.stopSelecting();
    this.trigger.stop();
  }

  /** Returns the first event to use the new setup, if a replay will count events as this run has. */
  swap(setup: Setup): number | undefined {
    try {
      const live = changedPipeline(this.live, setup);
      this.inUse = { setup, fromEvent: this.trigger.swap(live) };
      this.live = live;
      this.respond = live.respond;
      this.conditions.delete('setup-not-applied');
    } catch (error) {
      this.conditions.set('setup-not-applied', {
        code: 'setup-not-applied',
        severity: 'warning',
        what: `The online reconstruction goes on with its earlier settings: ${messageOf(error)}`,
        remedy: 'Undo the change, or start a new run.',
      });
      return undefined;
    }
    const isWhole = !this.task.selections && this.packets.account().dropped['ring full'] === 0;
    return isWhole ? this.inUse.fromEvent : undefined;
  }

  report(): ReconstructionReport {
    const { trigger, shadow } = this;
    const summary = this.live.summarise?.(trigger.histograms, trigger.detectorTimeS, this.isRunning);
    return {
      trigger: trigger.status(),
      summary: summary ?? null,
      figures: summary ? this.live.figures(trigger.histograms, trigger.detectorTimeS, summary) : [],
      detectorTimeS: trigger.detectorTimeS,
      shadowCheck: shadow ? { batches: shadow.batches, disagreements: shadow.disagreements } : null,
      conditions: [
        ...this.conditions.values(),
        ...(this.live.conditions?.() ?? []),
        ...[shadow, this.decisions].flatMap((part) => part?.condition ?? []),
      ],
    };
  }

  private takeResults(batch: DecidedBatch): void {
    const { trigger, inUse, decisions, shadow } = this;
    if (decisions) {
      this.respond?.(batch, decisions.send);
      decisions.flush();
    }
    this.selection?.select(batch);
    this.onDecided?.();
    if (batch.decidedMs >= this.nextDisplayMs) this.showEventOf(batch);
    const isChecked = shadow && batch.decidedMs >= shadow.dueMs && trigger.decidedEvents >= inUse.fromEvent;
    if (isChecked && trigger.backend.identity.kind === 'gpu') shadow.offer(batch.input, batch.results, inUse.setup);
  }

  private showEventOf({ input, results, pieces }: DecidedBatch): void {
    const [event] = this.live.display?.(input, results) ?? [];
    if (event) [this.event, this.nextDisplayMs] = [event, nowMs() + DISPLAY_PERIOD_MS];
    else if (pieces) this.nextDisplayMs = nowMs() + DISPLAY_RETRY_MS;
  }

  /** A packet or a hit that was dropped on the way has not been decided on, and neither has what a faulty GPU saw. */
  private reportDecisions(): void {
    if (!this.selection) return;
    const hasDrops = this.trigger.accounts().some(({ dropped }) => Object.values(dropped).some((count) => count > 0));
    if (hasDrops || this.shadow?.disagreements) this.stopSelecting();
    else this.tellRecorder(NO_BYTES, DECIDED_LINK, this.trigger.decidedPackets);
  }

  private tellRecorder(bytes: Uint8Array, link: number, arrivalMs: number): void {
    if (this.selection?.ring.offer(bytes, link, arrivalMs) === false) this.stopSelecting();
  }

  private stopSelecting(): void {
    this.selection?.ring.close();
    this.selection = undefined;
  }
}
