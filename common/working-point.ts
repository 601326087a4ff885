import { formatNumber, formatPercent, formatRate } from './format.js';
import { conditionsOf, type PointResult, type Scan } from './scans.js';

/** Throughputs this close count as equal: the source's own rate varies as much. */
const RATE_TOLERANCE = 0.05;

export interface WorkingPoint {
  /** Null if no point qualifies. */
  index: number | null;
  reason: string;
  /** No point is known to meet the conditions, and this one comes nearest. */
  isCompromise?: boolean;
}

type Taken = PointResult & { index: number };

const least = <Item>(items: Item[], cost: (item: Item) => number): Item =>
  items.reduce((best, item) => (cost(item) < cost(best) ? item : best));

/** Whether throughput and latency, rather than efficiency and noise, are what the scan is about. */
export function isAboutSpeed({ plane, axes }: Pick<Scan, 'plane' | 'axes'>): boolean {
  return plane === null || axes.every(({ path }) => path.startsWith('trigger.'));
}

function byEfficiencyAlone(sound: Taken[]): WorkingPoint {
  const { index, efficiency } = least(sound, (point) => -point.efficiency!.interval[0]);
  const reason = `Efficiency ${formatPercent(efficiency!.value, 2)}. Noise was not measured: check it before using this point.`;
  return { index, reason, isCompromise: true };
}

function bySensor(taken: Taken[], maxNoiseHz: number): WorkingPoint {
  const limit = `${maxNoiseHz} Hz per pixel`;
  const sound = taken.filter(({ efficiency, doubt }) => efficiency && !doubt);
  if (sound.length === 0) return { index: null, reason: 'Every point is doubtful or has no tracks.' };
  if (sound.every(({ noise }) => !noise)) return byEfficiencyAlone(sound);
  const quiet = sound.filter(({ noise }) => noise && noise.value <= maxNoiseHz);
  if (quiet.length === 0) return { index: null, reason: `No sound point is shown to have noise within ${limit}.` };
  const best = least(quiet, ({ efficiency }) => -efficiency!.interval[0]).efficiency!;
  const equals = quiet.filter(({ efficiency }) => efficiency!.value >= best.interval[0]);
  const noiseOf = ({ noise }: Taken): number => (noise!.isUpperLimit ? 0 : noise!.value);
  const leastNoiseHz = noiseOf(least(equals, noiseOf));
  const quietest = equals.filter((point) => noiseOf(point) === leastNoiseHz);
  const { index, efficiency } = least(quietest, (point) => -point.efficiency!.value);
  const reason = `Efficiency ${formatPercent(efficiency!.value, 2)}: the quietest of the best points with noise within ${limit}.`;
  return { index, reason };
}

function leastBad(taken: Taken[]): WorkingPoint {
  const decided = taken.filter(({ performance }) => performance?.latencyMs);
  if (decided.length === 0) return { index: null, reason: 'No point has decided any event.' };
  const lossOf = ({ performance }: Taken): number =>
    1 - (1 - performance!.missedShare) * (1 - performance!.droppedShare);
  const leastLoss = lossOf(least(decided, lossOf));
  const equals = decided.filter((point) => lossOf(point) === leastLoss);
  const { index } = least(equals, ({ performance }) => performance!.latencyMs!.p99);
  const reason = `This computer keeps up at no point. Here the least is late or dropped: ${formatPercent(leastLoss)}.`;
  return { index, reason, isCompromise: true };
}

function bySpeed(taken: Taken[], maxMissedShare: number): WorkingPoint {
  const keepingUp = taken.filter(
    ({ performance, doubt }) =>
      performance?.latencyMs && !doubt && performance.droppedShare === 0 && performance.missedShare <= maxMissedShare,
  );
  if (keepingUp.length === 0) return leastBad(taken);
  const bestHz = Math.max(...keepingUp.map(({ performance }) => performance!.eventRateHz));
  const fastest = keepingUp.filter(({ performance }) => performance!.eventRateHz >= (1 - RATE_TOLERANCE) * bestHz);
  const { index, performance } = least(fastest, (point) => point.performance!.latencyMs!.p99);
  const figures = `${formatRate(performance!.eventRateHz)}, 99 % within ${formatNumber(performance!.latencyMs!.p99)} ms`;
  return { index, reason: `${figures}: the lowest latency at full throughput on this computer, with no data dropped.` };
}

function mixtureText(taken: Taken[], conditions: string[]): string {
  const groups = conditions.map((text) => {
    const points = taken.filter((point) => conditionsOf(point) === text).map(({ index }) => index + 1);
    return `${points.length === 1 ? 'point' : 'points'} ${points.join(', ')} ${text ? `with ${text}` : 'as the scan began'}`;
  });
  return `The points were taken under different conditions: ${groups.join('; ')}. Retake them until all agree.`;
}

/** Null until a point has been taken. */
export function proposeWorkingPoint(scan: Scan): WorkingPoint | null {
  const taken = scan.points.flatMap(({ status, result }, index) =>
    status === 'done' && result ? { ...result, index } : [],
  );
  if (taken.length === 0) return null;
  const conditions = [...new Set(taken.map(conditionsOf))];
  if (conditions.length > 1) return { index: null, reason: mixtureText(taken, conditions) };
  return isAboutSpeed(scan) ? bySpeed(taken, scan.maxMissedShare) : bySensor(taken, scan.request.maxNoiseHz);
}
