import { type RunFigure, shareFigure, TRACK_RATE_FIGURE, UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import { misalignmentSymptom } from '../../../common/telescope/misalignment.js';
import type { PlaneSummary, TrackingSummary } from '../../../common/planes/summary.js';

function planeFigures({ name, hits, maskedHits, clusters, residual, efficiency }: PlaneSummary): RunFigure[] {
  const figure = (id: string, title: string, unit: string, value: number | null | undefined): RunFigure => ({
    id: `${name}.${id}`,
    title: `${name} ${title}`,
    unit,
    value: value ?? null,
    plane: name,
  });
  return [
    { ...shareFigure(`${name}.efficiency`, `${name} efficiency`, efficiency.matched, efficiency.total), plane: name },
    figure('tracks_in_gaps', 'tracks left out for missing data', '', efficiency.inGaps),
    ...['x', 'y'].flatMap((axis, index) => [
      figure(`residual_${axis}_mean`, `unbiased residual ${axis}, mean`, 'um', residual.meanUm?.[index]),
      figure(`residual_${axis}_rms`, `unbiased residual ${axis}, RMS`, 'um', residual.rmsUm?.[index]),
    ]),
    figure('hits', 'hits', '', hits),
    figure('cluster_size', 'mean cluster size', '', clusters > 0 ? (hits - maskedHits) / clusters : null),
  ];
}

export function telescopeFigures(summary: TrackingSummary): RunFigure[] {
  const { tracks, trackRateHz = null, planes } = summary;
  return [
    { id: 'tracks', title: 'Tracks', unit: '', value: tracks },
    { id: TRACK_RATE_FIGURE, title: 'Track rate in detector time', unit: 'Hz', value: trackRateHz },
    { id: UNALIGNED_FIGURE, title: 'Looks unaligned', unit: '', value: misalignmentSymptom(summary) ? 1 : 0 },
    ...planes.flatMap(planeFigures),
  ];
}
