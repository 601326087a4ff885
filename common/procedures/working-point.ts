import { formatNumber, formatPercent, formatRate } from '../text/format.js';
import { formatScientific } from '../text/measured.js';
import { isNoisePerEvent, noiseUnit } from './scan-noise.js';
import { pointText } from './scan-values.js';
import {
  conditionsOf,
  DEFAULT_MAX_NOISE_PER_EVENT,
  firstConditionsOf,
  hasEnded,
  looksUnaligned,
  type PointResult,
  type Scan,
} from './scans.js';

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

function bySensor(taken: Taken[], scan: Scan): WorkingPoint {
  const { maxNoiseHz, maxNoisePerEvent = DEFAULT_MAX_NOISE_PER_EVENT } = scan.request;
  const isPerEvent = isNoisePerEvent(scan);
  const maxNoise = isPerEvent ? maxNoisePerEvent : maxNoiseHz;
  const limit = `${isPerEvent ? formatScientific(maxNoise, 2) : maxNoise} ${noiseUnit(isPerEvent)}`;
  const sound = taken.filter(({ efficiency, doubt }) => efficiency && !doubt);
  if (sound.length === 0) return { index: null, reason: 'Every point is doubtful or has no tracks.' };
  if (sound.every(({ noise }) => !noise)) return byEfficiencyAlone(sound);
  const quiet = sound.filter(({ noise }) => noise && noise.value <= maxNoise);
  if (quiet.length === 0) return { index: null, reason: `No sound point is shown to have noise within ${limit}.` };
  const best = least(quiet, ({ efficiency }) => -efficiency!.interval[0]).efficiency!;
  const equals = quiet.filter(({ efficiency }) => efficiency!.value >= best.interval[0]);
  const noiseOf = ({ noise }: Taken): number => (noise!.isUpperLimit ? 0 : noise!.value);
  const leastNoise = noiseOf(least(equals, noiseOf));
  const quietest = equals.filter((point) => noiseOf(point) === leastNoise);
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

function mixtureText(taken: Taken[], conditions: string[], first: string): string {
  const groups = conditions.map((text) => {
    const points = taken.filter((point) => conditionsOf(point) === text).map(({ index }) => index + 1);
    return `${points.length === 1 ? 'point' : 'points'} ${points.join(', ')} with ${text || first}`;
  });
  return `The points were taken under different conditions: ${groups.join('; ')}. Retake them until all agree.`;
}

function caveatsOf(scan: Scan, taken: Taken[], best: PointResult): string[] {
  const isCutShort = scan.status === 'aborted' && taken.length < scan.points.length;
  const isUnaligned = !isAboutSpeed(scan) && looksUnaligned(best);
  const isMixed = new Set(taken.map(({ reanalysis }) => reanalysis?.description)).size > 1;
  return [
    isCutShort &&
      `The scan ended after ${taken.length} of its ${scan.points.length} points, so a better one may be missing.`,
    isUnaligned && 'The planes looked unaligned, so the efficiency may read low. Align, and re-analyse the scan.',
    isMixed && 'The points were not all analysed in the same way. Re-analyse them together.',
  ].filter((caveat) => caveat !== false);
}

/** Null until a point has been taken. */
export function proposeWorkingPoint(scan: Scan): WorkingPoint | null {
  const taken = scan.points.flatMap(({ status, result }, index) =>
    status === 'done' && result ? { ...result, index } : [],
  );
  if (taken.length === 0) return null;
  const conditions = [...new Set(taken.map(conditionsOf))];
  if (conditions.length > 1) return { index: null, reason: mixtureText(taken, conditions, firstConditionsOf(scan)) };
  const best = isAboutSpeed(scan) ? bySpeed(taken, scan.maxMissedShare) : bySensor(taken, scan);
  const caveats = best.index === null ? [] : caveatsOf(scan, taken, scan.points[best.index].result!);
  return caveats.length === 0 ? best : { ...best, reason: [best.reason, ...caveats].join(' '), isCompromise: true };
}

export function proposalTitle({ status, axes, points }: Scan, { index }: WorkingPoint): string {
  if (index === null) return 'No working point.';
  return `${hasEnded(status) ? 'Proposed working point' : 'Best so far'}: ${pointText(axes, points[index].values)}.`;
}
