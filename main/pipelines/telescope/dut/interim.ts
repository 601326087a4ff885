import type { DutSummary } from '../../../../common/planes/dut-summary.js';
import { nowMs } from '../../../runtime/clock.js';
import type { Dut } from './model.js';

/** The share of a run's thread that the fits of one DUT may take. */
const MAX_TIME_SHARE = 0.02;
/** A thread that was held up once must not leave the numbers standing for long. */
const MAX_LIFE_MS = 2000;

/** A DUT with many regions takes tens of milliseconds to summarise, so during a run its last summary serves a while. */
export class InterimSummaries {
  private readonly last = new Map<Dut, { summary: DutSummary; untilMs: number }>();

  of(dut: Dut, summarise: () => DutSummary): DutSummary {
    const startMs = nowMs();
    const last = this.last.get(dut);
    if (last && startMs < last.untilMs) return last.summary;
    const summary = summarise();
    const lifeMs = Math.min(MAX_LIFE_MS, (nowMs() - startMs) / MAX_TIME_SHARE);
    this.last.set(dut, { summary, untilMs: startMs + lifeMs });
    return summary;
  }
}
