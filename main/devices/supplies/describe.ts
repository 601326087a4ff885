import type { Leftovers } from './output.js';

/** The one way back that works from every state: Ramp down is never disabled, and ends where Take data is allowed. */
export const RESTART = 'Press Ramp down, then Take data';

export function restartAfter(step: string): string {
  return `Press Ramp down. Then ${step}, and press Take data`;
}

export function describeLeftovers({ problems }: Leftovers): string {
  return new Intl.ListFormat('en-GB').format(problems);
}

export function describeV(voltageV: number): string {
  return `${Number(voltageV.toFixed(3))} V`;
}

export function describeA(currentA: number): string {
  const units: [string, number][] = [
    ['A', 1],
    ['mA', 1e-3],
    ['µA', 1e-6],
  ];
  const [symbol, sizeA] = units.find(([, unitA]) => Math.abs(currentA) >= unitA) ?? ['nA', 1e-9];
  return `${Number((currentA / sizeA).toPrecision(3))} ${symbol}`;
}

/** Instruments round a limit to their own steps, which are 0.1 mA on a low-voltage supply. */
export function isSameCompliance(readBackA: number, wantedA: number): boolean {
  return Math.abs(readBackA - wantedA) <= Math.max(0.01 * wantedA, wantedA >= 1e-3 ? 5e-5 : 0);
}
