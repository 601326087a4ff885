import { type RunFigure, shareFigure, TRACK_RATE_FIGURE, UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import { misalignmentSymptom } from '../../../common/telescope/misalignment.js';
import { meanClusterSize, type PlaneSummary, type TrackingSummary } from '../../../common/planes/summary.js';
import { dutFigures } from './dut/figures.js';

function planeFigures(plane: PlaneSummary, hasTracks: boolean): RunFigure[] {
  const { name, hits, residual, efficiency } = plane;
  const figure = (id: string, title: string, unit: string, value: number | null | undefined): RunFigure => ({
    id: `${name}.${id}`,
    title: `${name} ${title}`,
    unit,
    value: value ?? null,
    plane: name,
  });
  const ofHits = [
    figure('hits', 'hits', '', hits),
    figure('cluster_size', 'mean cluster size', '', meanClusterSize(plane)),
  ];
  if (!hasTracks) return ofHits;
  return [
    { ...shareFigure(`${name}.efficiency`, `${name} efficiency`, efficiency.matched, efficiency.total), plane: name },
    figure('tracks_in_gaps', 'tracks left out for missing data', '', efficiency.inGaps),
    ...['x', 'y'].flatMap((axis, index) => [
      figure(`residual_${axis}_mean`, `unbiased residual ${axis}, mean`, 'um', residual.meanUm?.[index]),
      figure(`residual_${axis}_rms`, `unbiased residual ${axis}, RMS`, 'um', residual.rmsUm?.[index]),
    ]),
    ...ofHits,
    ...(plane.dut ? dutFigures(name, plane.dut) : []),
  ];
}

export function telescopeFigures(summary: TrackingSummary): RunFigure[] {
  const { tracks, trackRateHz = null, planes } = summary;
  if (summary.isTrackless) {
    const frames = { id: 'events', title: 'Frames', unit: '', value: summary.frames };
    return [frames, ...planes.flatMap((plane) => planeFigures(plane, false))];
  }
  return [
    { id: 'tracks', title: 'Tracks', unit: '', value: tracks },
    { id: TRACK_RATE_FIGURE, title: 'Track rate in detector time', unit: 'Hz', value: trackRateHz },
    { id: UNALIGNED_FIGURE, title: 'Looks unaligned', unit: '', value: misalignmentSymptom(summary) ? 1 : 0 },
    ...planes.flatMap((plane) => planeFigures(plane, true)),
  ];
}
