import { expect, it } from 'vitest';
import type { AnalysisSnapshot } from '../review/analysis.js';
import { extendTrend, type CountedSample, MAX_SAMPLES, MEASUREMENTS, storedSamples } from './rate-trend.js';

type Report = [elapsedS: number, tracks: number, pass: number];

function trendOf(reports: Report[]): readonly CountedSample[] {
  return reports
    .map(
      ([elapsedS, tracks, pass]) =>
        ({ elapsedS, pass, phase: 'tracking', summary: { tracks }, figures: [] }) as AnalysisSnapshot,
    )
    .reduce<readonly CountedSample[]>((trend, report) => extendTrend(trend, report, true), []);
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

it('joins stored series by their buckets, and leaves gaps where one lacks a sample', () => {
  const series: Record<string, [number[], number[]]> = {
    framesHz: [
      [1100, 1600],
      [7, 8],
    ],
    latencyP99Ms: [[1700], [3]],
  };
  const trends = MEASUREMENTS.map((name) => {
    const [atMs, mean] = series[name] ?? [[], []];
    return { atMs, mean, min: mean, max: mean };
  });
  expect(storedSamples(trends, { startedAtMs: 1000, bucketMs: 500, deadlineMs: 1 })).toMatchObject([
    { elapsedS: 0.1, framesHz: 7, latencyP99Ms: null, tracksHz: null },
    { elapsedS: 0.6, framesHz: 8, latencyP99Ms: 3, tracksHz: null },
  ]);
});
