import { expect, it } from 'vitest';
import type { AnalysisSnapshot } from '../../common/review/analysis.js';
import { extendTrend, MAX_SAMPLES, type TrendSample } from './trend.js';

type Report = [elapsedS: number, tracks: number, pass: number];

function trendOf(reports: Report[]): readonly TrendSample[] {
  return reports
    .map(([elapsedS, tracks, pass]) => ({ elapsedS, pass, phase: 'tracking', summary: { tracks } }) as AnalysisSnapshot)
    .reduce<readonly TrendSample[]>((trend, report) => extendTrend(trend, report, true), []);
}

it('gives no rate across the start of a new pass', () => {
  const trend = trendOf([
    [0, 0, 1],
    [0.2, 30, 1],
    [2, 200, 1],
    [3, 900, 2],
    [4, 950, 2],
  ]);
  expect(trend.map((sample) => sample.tracksHz)).toEqual([null, 100, null, 50]);
});

it('forgets the oldest samples', () => {
  const trend = trendOf(Array.from({ length: MAX_SAMPLES + 10 }, (_, second) => [second, second, 1]));
  expect(trend).toHaveLength(MAX_SAMPLES);
  expect(trend[0].elapsedS).toBe(10);
});
