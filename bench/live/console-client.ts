import { setTimeout as sleep } from 'node:timers/promises';
import type { EngineAddress } from '../../common/api/engine-address.js';
import { RICH_KEY_PLOTS } from '../../common/rich/key-plots.js';
import { EngineClient } from '../../main/api/client.js';

const PLOT_PERIOD_MS = 200;
const EVENT_PERIOD_MS = 500;
const SPECS_PERIOD_MS = 1000;
/** Of a plot some 400 pixels wide. */
const PLOT_BINS = { xBins: 144, yBins: 96 };

export interface ConsoleCounts {
  snapshots: number;
  answers: number;
  failures: number;
}

/** Asks of an engine what the console's Rings view does. Of another pipeline it fetches as many plots. */
export class ConsoleClient {
  private counts: ConsoleCounts = { snapshots: 0, answers: 0, failures: 0 };
  private isRunning = false;
  private plots: string[] = [];

  /** It follows the engine until its thread ends. */
  attach(address: EngineAddress): void {
    const client = new EngineClient(address, 'console');
    const { analysis, control, plots } = client.api;
    const onError = (): void => void this.counts.failures++;
    analysis.watch.subscribe(undefined, { onError });
    control.watch.subscribe(undefined, {
      onError,
      onData: ({ state }) => {
        this.counts.snapshots++;
        this.isRunning = state === 'running';
        if (!this.isRunning) this.plots = [];
      },
    });
    void this.poll(EVENT_PERIOD_MS, () => control.event.query());
    void this.poll(EVENT_PERIOD_MS, () => plots.sinceClearing.query());
    void this.poll(SPECS_PERIOD_MS, () => (this.plots.length === 0 ? this.choosePlots(client) : undefined));
    for (const place of RICH_KEY_PLOTS.keys()) {
      void this.poll(PLOT_PERIOD_MS, () => {
        const id = this.plots.at(place);
        return id === undefined ? undefined : client.histogram({ source: 'live', id, ...PLOT_BINS });
      });
    }
  }

  /** Since the last call. */
  takeCounts(): ConsoleCounts {
    const { counts } = this;
    this.counts = { snapshots: 0, answers: 0, failures: 0 };
    return counts;
  }

  private async choosePlots({ api }: EngineClient): Promise<void> {
    const ids = (await api.control.histograms.query()).flatMap(({ id, hidden }) => (hidden ? [] : [id]));
    this.plots = RICH_KEY_PLOTS.every((id) => ids.includes(id)) ? RICH_KEY_PLOTS : ids;
  }

  private async poll(periodMs: number, ask: () => Promise<unknown> | undefined): Promise<never> {
    for (;;) {
      const answered = (this.isRunning ? ask() : undefined)?.then(
        () => this.counts.answers++,
        () => this.counts.failures++,
      );
      await Promise.all([answered, sleep(periodMs)]);
    }
  }
}
