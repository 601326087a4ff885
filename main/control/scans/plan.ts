import { setImmediate as nextTurn } from 'node:timers/promises';
import { formsTracks, NO_TRACKS_REASON } from '../../../common/geometry/geometry.js';
import { InputError } from '../../../common/text/errors.js';
import { changesAt, combinations, scanValues } from '../../../common/procedures/scan-values.js';
import type { Scan, ScanAxis, ScanPoint, ScanRequest } from '../../../common/procedures/scans.js';
import { modeOf, type Setup } from '../../../common/setup/setup.js';
import { findParameters } from '../../setup/parameters.js';
import { planeNamed } from '../../setup/plane-named.js';
import { withChanges } from '../setup-control.js';

/** The parameters that a scan moves; `*.threshold` stands for several. */
export function variedPaths(setup: Setup, axes: readonly { path: string }[]): string[] {
  return axes.flatMap(({ path }) => findParameters(setup, path).map((parameter) => parameter.path));
}

function axisOf(setup: Setup, { path, values }: ScanRequest['vary'][number]): ScanAxis {
  const [parameter] = findParameters(setup, path);
  const baselineV = setup.planes.find(({ geometry }) => parameter.path === `${geometry.name}.threshold`)?.baselineV;
  return { path, unit: parameter.unit ?? '', values: scanValues(values, parameter, path), baselineV };
}

function planeOf(setup: Setup, { plane, vary }: ScanRequest): string | null {
  if (plane !== undefined) return planeNamed(setup, plane).geometry.name;
  const names = setup.planes.map(({ geometry }) => geometry.name);
  const varied = vary
    .map(({ path }) => path.replace(/^planes\./, '').split('.')[0])
    .findLast((name) => names.includes(name));
  return varied ?? setup.planes.find(({ geometry }) => geometry.isDut)?.geometry.name ?? names.at(-1) ?? null;
}

/** Tries every point on the setup, so that none is refused in the middle of the night. */
export async function checkPoints(
  setup: Setup,
  axes: ScanAxis[],
  points: ScanPoint[],
  guard: (before: Setup, after: Setup) => void,
): Promise<void> {
  // Limits are mostly passed at the far end, and a refusal should come at once.
  for (const { values } of [...points.slice(-1), ...points.slice(0, -1)]) {
    guard(setup, withChanges(setup, changesAt(axes, values)));
    await nextTurn();
  }
}

/** Throws an `InputError` for a request that this setup cannot serve. */
export function planScan(setup: Setup, request: ScanRequest, author: string): Omit<Scan, 'id'> {
  const axes = request.vary.map((entry) => axisOf(setup, entry));
  const paths = variedPaths(setup, axes);
  const twice = paths.find((path, index) => paths.indexOf(path) !== index);
  if (twice) throw new InputError(twice, 'it is varied twice', 'Give all of its values in one list');
  const plane = planeOf(setup, request);
  const { durationS, tracks, events, precision } = request.end;
  if ((durationS ?? tracks ?? events ?? precision) === undefined) {
    throw new InputError('scan', 'nothing ends a point', 'Give a duration, tracks, events or a precision');
  }
  if ((tracks ?? precision) !== undefined && !formsTracks(setup.planes.map(({ geometry }) => geometry))) {
    const problem = plane === null ? 'has no planes for tracks to probe' : `gives no tracks, since ${NO_TRACKS_REASON}`;
    throw new InputError('scan', `${setup.name} ${problem}`, 'End points on time or on events');
  }
  const atMs = Date.now();
  return {
    ...{ title: request.name || axes.map(({ path }) => path).join(' × '), status: 'queued', problem: null, author },
    ...{ mode: modeOf(setup), setupName: setup.name, restoresTo: null },
    ...{ createdAtMs: atMs, changedAtMs: atMs, request, axes, plane, maxMissedShare: setup.alarms.deadlineMissShare },
    points: combinations(axes).map((values) => ({ values, status: 'pending', result: null, earlierRuns: [] })),
  };
}
