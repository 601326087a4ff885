import { formatDateTime, formatTick } from '../text/format.js';
import type { Scale } from './figure.js';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
const TIME_STEPS_MS = [
  ...[1, 2, 5, 10, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 30, 60, 120, 180, 360, 720].map((minutes) => minutes * MINUTE_MS),
];

function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step - 1e-9);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/** The logarithms of round numbers, as densely as there is room for. */
function exponentTicks(min: number, max: number, wanted: number): number[] {
  const decades = multiples(1, Math.floor(min), max);
  const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((factors) =>
    decades
      .flatMap((decade) => factors.map((factor) => decade + Math.log10(factor)))
      .filter((tick) => tick >= min && tick <= max),
  );
  if (choices[0].length >= 3) return choices.find(({ length }) => length <= wanted + 1) ?? choices.at(-1)!;
  return ticksOf({ title: '', range: [10 ** min, 10 ** max], log: false }, wanted).map(Math.log10);
}

/** About `wanted` round values within a scale. */
export function ticksOf({ range: [min, max], log, kind }: Scale, wanted: number): number[] {
  if (!(max > min)) return [];
  if (kind === 'exponent') return exponentTicks(min, max, wanted);
  if (log && max / min >= 9.99) {
    const decadesPerTick = Math.max(1, Math.round(Math.log10(max / min) / wanted));
    return multiples(decadesPerTick, Math.log10(min), Math.log10(max)).map((power) => 10 ** power);
  }
  const rough = (max - min) / wanted;
  if (kind === 'time') {
    const step = TIME_STEPS_MS.find((stepMs) => stepMs >= rough) ?? DAY_MS * Math.ceil(rough / DAY_MS);
    const zoneMs = new Date(min).getTimezoneOffset() * MINUTE_MS;
    return multiples(step, min - zoneMs, max - zoneMs).map((localMs) => localMs + zoneMs);
  }
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough * 0.8) ?? 10);
  return multiples(kind === 'whole' ? Math.max(1, step) : step, min, max);
}

export function tickLabel({ kind, range }: Scale, tick: number): string {
  if (kind === 'whole') return String(tick).replace('-', '−');
  if (kind === 'exponent') return formatTick(10 ** tick);
  if (kind !== 'time') return formatTick(tick);
  const [date, time] = formatDateTime(tick).split(' ');
  if (time === '00:00:00') return date.slice(5);
  return range[1] - range[0] < 10 * MINUTE_MS ? time : time.slice(0, 5);
}
