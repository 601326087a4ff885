import { type RunFigure, shareFigure } from '../../../common/runs/figures.js';
import type { Axis, HistogramSet } from '../../../common/histograms/histogram.js';

export const integerAxis = (title: string, bins: number): Axis => ({ title, bins, min: -0.5, max: bins - 0.5 });

export const DECISIONS = { kind: 'decisions', title: 'Decisions', x: integerAxis('Rejected (0) or passed (1)', 2) };

/** From the histogram `DECISIONS`. */
export function decisionFigures(histograms: HistogramSet): RunFigure[] {
  const [rejected, passed] = histograms.get(DECISIONS.kind).bins;
  const events = rejected + passed;
  return [
    { id: 'events', title: 'Events', unit: '', value: events },
    { id: 'passed', title: 'Events passed', unit: '', value: passed },
    shareFigure('passed_share', 'Share passed', passed, events),
  ];
}
