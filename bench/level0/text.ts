import type { LevelZeroResult } from './level0.js';
import type { Outcome, Trial } from './trial.js';

const COLUMNS = ['Rate', 'Lost', 'p50', 'p99', 'p99.9', 'Max', 'Lag p50', 'Lag p99.9', 'Lag max'];
const COLUMN_WIDTH = 10;

const OUTCOMES: Record<Outcome, string> = {
  kept: 'kept',
  engine: 'missed by the engine',
  emulator: 'missed by the emulator',
  both: 'missed by both',
};

const rateText = (rateHz: number): string => (rateHz < 1e6 ? `${rateHz / 1e3} kHz` : `${rateHz / 1e6} MHz`);
const timeText = (timeMs: number | undefined): string => timeMs?.toFixed(timeMs < 100 ? 3 : 0) ?? '-';
const rowOf = (cells: string[], last: string): string =>
  `${cells.map((cell) => cell.padStart(COLUMN_WIDTH)).join('')}  ${last}`;

export const TRIAL_HEADING = `For each rate: how many events were lost, the latency from outside in ms, and the emulator's own lag in ms\n${rowOf(COLUMNS, 'Outcome')}`;

export function formatTrial({ rateHz, lostEvents, outside, lag, outcome }: Trial): string {
  const timesMs = [
    outside?.p50Ms,
    outside?.p99Ms,
    outside?.p999Ms,
    outside?.maxMs,
    lag?.p50Ms,
    lag?.p999Ms,
    lag?.maxMs,
  ];
  return rowOf([rateText(rateHz), String(lostEvents), ...timesMs.map(timeText)], OUTCOMES[outcome]);
}

function limitText({ limit }: LevelZeroResult): string {
  if (!limit) return 'That is the highest rate that the boards can send.';
  const at = `At ${rateText(limit.rateHz)}`;
  if (limit.by === 'engine') return `${at} the engine lost data or decided too late.`;
  const remedy = 'Close other programs, or use a machine with more cores.';
  return limit.by === 'emulator'
    ? `${at} the emulator was the limit, not the engine, which may be able to do more. ${remedy}`
    : `${at} neither the emulator nor the engine kept up, and either may have delayed the other. ${remedy}`;
}

export function formatVerdict(result: LevelZeroResult): string {
  const { highestRateHz, deadlineMs, adapter } = result;
  const finding =
    highestRateHz === null
      ? `no rate keeps a deadline of ${deadlineMs} ms`
      : `a deadline of ${deadlineMs} ms is kept up to ${rateText(highestRateHz)}`;
  const untried = highestRateHz === null ? ' Lower rates are not tried.' : '';
  return `level0 on ${adapter ?? 'this machine'}: ${finding}.${untried}\n${limitText(result)}`;
}
