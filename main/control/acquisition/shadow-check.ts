import type { AlarmCondition } from '../../../common/devices/devices.js';
import { messageOf } from '../../../common/text/errors.js';
import { histogramOffsets } from '../../../common/histograms/histogram.js';
import type { Setup } from '../../../common/setup/setup.js';
import { nowMs } from '../../runtime/clock.js';
import { HistogramFiller } from '../../dataplane/histogram-filler.js';
import type { CpuKernel } from '../../dataplane/pipeline.js';
import type { Comparison, LivePipeline } from '../../pipelines/live-pipeline.js';
import { livePipeline } from '../../pipelines/live-pipelines.js';
import { Thread } from '../../runtime/thread.js';

/** f32 and f64 may fall on different sides of a cut: in this many results, and this share of the rest. */
const EDGE_EVENTS = 2;
const EDGE_SHARE = 0.005;

const isBeyondCutEdges = ({ compared, differing }: Comparison): boolean =>
  differing > EDGE_EVENTS + EDGE_SHARE * compared;

/** Redoes batches on the CPU. */
export class ShadowKernel {
  private loaded!: { live: LivePipeline; kernel: CpuKernel; histograms: HistogramFiller };

  load(setup: Setup): void {
    const live = livePipeline(setup);
    const specs = live.histograms;
    const histograms = new HistogramFiller(specs, new Float64Array(histogramOffsets(specs).length));
    this.loaded = { live, kernel: live.createCpuKernel(), histograms };
  }

  /** `setup` comes only when it has changed. */
  check(input: Uint32Array, results: Uint32Array, setup?: Setup): Comparison {
    if (setup) this.load(setup);
    const expected = new Uint32Array(results.length);
    this.loaded.kernel(input, expected, this.loaded.histograms);
    return this.loaded.live.compare(input, results, expected);
  }
}

export const startShadowThread = (): Thread<ShadowKernel> => new Thread('main/control/acquisition/shadow.worker.js');

/** Samples one run's GPU batches, one at a time, for a thread that redoes them; the trigger never waits for it. */
export class ShadowCheck {
  batches = 0;
  disagreements = 0;
  condition: AlarmCondition | undefined;
  /** It takes no batch before this. */
  dueMs = -Infinity;
  /** At low rates no single batch is large enough to judge by. */
  private readonly total: Comparison = { compared: 0, differing: 0 };
  private sentSetup: Setup | undefined;

  constructor(private readonly thread: Thread<ShadowKernel>) {}

  /** Sends the setup ahead, which would otherwise delay the run's first decisions. A failure shows in the first check. */
  prepare(setup: Setup): void {
    this.sentSetup = setup;
    this.thread.call('load', setup).catch(() => undefined);
  }

  /** `setup` is the one that the batch was reconstructed with. */
  offer(input: Uint32Array, results: Uint32Array, setup: Setup): void {
    if (nowMs() < this.dueMs) return;
    this.dueMs = Infinity;
    const changed = setup === this.sentSetup ? undefined : setup;
    this.sentSetup = setup;
    // Views would be cloned with the whole ring that they lie in.
    this.thread.call('check', input.slice(), results.slice(), changed).then(
      (comparison) => {
        this.judge(comparison);
        this.dueMs = nowMs() + 1000 * setup.alarms.shadowCheckPeriodS;
      },
      (error: unknown) => {
        const what = `GPU results are no longer checked on the CPU: ${messageOf(error)}.`;
        this.condition ??= { code: 'shadow-check', severity: 'warning', what, remedy: 'The next run checks again.' };
      },
    );
  }

  private judge(batch: Comparison): void {
    const { total } = this;
    this.batches++;
    total.compared += batch.compared;
    total.differing += batch.differing;
    if (batch.differing === 0 || !(isBeyondCutEdges(batch) || isBeyondCutEdges(total))) return;
    this.disagreements++;
    this.condition = {
      code: 'shadow-check',
      severity: 'error',
      what: `The GPU and the CPU disagree on ${total.differing} of ${total.compared} results that were checked.`,
      remedy:
        'Distrust the online plots, and triggered recording. Restart the engine with the back end "cpu", and replay this run.',
    };
  }
}
