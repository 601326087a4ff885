import { parameterText } from '../parameters/parameter-text.js';
import { formatCount, formatFixed, formatNumber, formatPercent, formatRate } from '../text/format.js';
import { isNoisePerEvent, noiseText, noiseUnit } from './scan-noise.js';
import type { PointResult, Scan, ScanAxis, ScanPoint } from './scans.js';
import { isAboutSpeed } from './working-point.js';

type Results = Record<string, (result: PointResult) => string | null | undefined>;

const OF_SENSOR: Results = {
  'Efficiency, %': ({ efficiency }) => {
    const [low, high] = efficiency?.interval.map((end) => formatFixed(100 * Math.abs(end - efficiency.value), 2)) ?? [];
    return efficiency && `${formatFixed(100 * efficiency.value, 2)} +${high} −${low}`;
  },
  'Matched / tracks (by chance)': ({ efficiency }) =>
    efficiency &&
    `${formatCount(efficiency.matched)} / ${formatCount(efficiency.total)} (${formatCount(efficiency.accidental)})`,
};

const ofNoise = (isPerEvent: boolean): Results => ({
  [`Noise, ${noiseUnit(isPerEvent)}`]: ({ noise }) =>
    noise && `${noiseText(noise)} (from ${formatNumber(noise.exposureS, 2)} ${isPerEvent ? 'events' : 's'})`,
});

const OF_SPEED: Results = {
  Throughput: ({ performance }) => performance && formatRate(performance.eventRateHz),
  'Latency p50 / p99 / max, ms': ({ performance }) =>
    performance?.latencyMs &&
    Object.values(performance.latencyMs)
      .map((valueMs) => formatNumber(valueMs))
      .join(' / '),
  'Late / dropped': ({ performance }) =>
    performance && `${formatPercent(performance.missedShare, 2)} / ${formatPercent(performance.droppedShare, 2)}`,
};

/** Measured values have more digits than anybody reads. */
const rounded = (value: PointResult['readBacks'][number]): typeof value =>
  typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(5)) : value;

/** What a table of a scan's points shows of each, by the column's title. */
export const resultColumnsOf = (scan: Scan): Results =>
  isAboutSpeed(scan) ? OF_SPEED : { ...OF_SENSOR, ...ofNoise(isNoisePerEvent(scan)) };

/** A point's value on the axis at this place: `0.72V (0.7201V)`. */
export function settingWithReadBack(
  { unit }: ScanAxis,
  place: number,
  { values }: ScanPoint,
  result: PointResult | null,
): string {
  const readBack = result && (parameterText(rounded(result.readBacks[place]), unit) || 'none');
  return `${parameterText(values[place], unit)}${readBack ? ` (${readBack})` : ''}`;
}
