import type { TrackingSummary } from '../../../common/planes/summary.js';
import type { SourceAccount } from '../../../common/runs/acquisition.js';
import { countText, formatCount, formatPercent } from '../../../common/text/format.js';
import type { StageAccount } from '../../../common/trigger/trigger.js';
import { headed, type Html, remark, table } from './page.js';
import { planeName } from './words.js';

function cutFlowTable({ cutFlow, frames, showers, isTrackless }: TrackingSummary): Html[] {
  const steps = isTrackless ? [{ step: 'Frames', frames }] : cutFlow;
  const rows = steps.map((step) => [
    step.step,
    formatCount(step.frames),
    frames > 0 ? formatPercent(step.frames / frames) : '',
  ]);
  return [
    ...table('numbers', ['Step', 'Frames', 'Of all'], rows),
    ...(showers > 0 ? remark(`Frames that were too large to reconstruct: ${formatCount(showers)}.`) : []),
  ];
}

function planeTable({ planes, isTrackless }: TrackingSummary): Html[] {
  const ofTracks = isTrackless ? [] : ['Matched, k', 'Tracks, N', 'Accidental matches', 'Tracks left out in gaps'];
  const rows = planes.map((plane) => {
    const { matched, total, accidental, inGaps = null } = plane.efficiency;
    const counts = [
      plane.hits,
      plane.maskedHits,
      plane.clusters,
      ...(isTrackless ? [] : [matched, total, accidental, inGaps]),
    ];
    return [planeName(plane), ...counts.map(countText)];
  });
  return table('numbers', ['Plane', 'Hits', 'Of them masked', 'Clusters', ...ofTracks], rows);
}

function sourceTable(sources: readonly SourceAccount[]): Html[] {
  const rows = sources.map(({ source, sent, received, lost, recorded, unrecorded }) => [
    source,
    ...[sent, received, lost, recorded, unrecorded].map(countText),
  ]);
  return table('numbers', ['Source', 'Sent', 'Received', 'Lost', 'Recorded', 'Not recorded'], rows);
}

function stageTable(accounts: readonly StageAccount[]): Html[] {
  const rows = accounts.map(({ stage, unit, received, passed, waiting, dropped }) => {
    const drops = Object.entries(dropped).flatMap(([why, count]) =>
      count > 0 ? `${formatCount(count)} (${why})` : [],
    );
    return [`${stage}, ${unit}`, ...[received, passed, waiting].map(formatCount), drops.join('\n') || '0'];
  });
  return table('numbers', ['Stage', 'Received', 'Passed on', 'Left waiting', 'Dropped'], rows);
}

export function countBlocks(
  summary: TrackingSummary | null,
  sources: readonly SourceAccount[],
  accounts: readonly StageAccount[],
): Html[] {
  return [
    ...(summary ? [...headed('Cut flow', cutFlowTable(summary)), ...headed('Planes', planeTable(summary))] : []),
    ...headed('Packets', sourceTable(sources)),
    ...headed('Stages of the data path', stageTable(accounts)),
  ];
}
