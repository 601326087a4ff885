import type { ProcedureProgress } from '../../../common/runs/procedures.js';
import { duePoints, isHeld, type Scan } from '../../../common/procedures/scans.js';
import type { PointTaker } from './point-taker.js';

/** Before this share of a point, its own pace tells little. */
const TELLING_PROGRESS = 0.05;

/** By the points taken so far; before the first, by the pace of the present one. Assumes that the beam stays on. */
function timeLeftS(scan: Scan, point: PointTaker): number | null {
  const { points, request } = scan;
  const costsS = points.flatMap(({ result }) => result?.costS ?? []).sort((a, b) => a - b);
  const progress = Math.min(1, point.progress);
  const collectingS = progress > TELLING_PROGRESS ? point.soFar!.beamS / progress : request.end.durationS;
  // The median, because the first point also pays for powering up.
  const eachS =
    costsS.at((costsS.length - 1) >> 1) ?? (collectingS === undefined ? null : collectingS + request.settleS);
  const pending = duePoints(scan).length;
  return eachS === null ? null : Math.max(0, pending - progress) * eachS;
}

export function scanProgress(scan: Scan, point: PointTaker | null): ProcedureProgress {
  const { id, title, status, points } = scan;
  const pending = duePoints(scan);
  const index = point?.index ?? pending.at(0) ?? points.length - 1;
  return {
    ...{ kind: 'scan', id, title, status: isHeld(status) ? status : 'running' },
    phase: isHeld(status) ? null : (point?.phase ?? 'restoring'),
    step: `Point ${index + 1} of ${points.length}`,
    progress: Math.min(1, (points.length - pending.length + Math.min(1, point?.progress ?? 0)) / points.length),
    leftS: point && timeLeftS(scan, point),
  };
}
