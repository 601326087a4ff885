import type { XyPoint } from '../plots/xy-plot.js';

const BINS = 60;

type Values = readonly (number | null)[];

export const inMillivolts = (valuesV: Values): (number | null)[] =>
  valuesV.map((value) => (value === null ? null : 1000 * value));

/** The outline of a histogram with this bin width, by default one that suits the values. */
export function distribution(values: Values, binWidth?: number): XyPoint[] {
  const known = values.filter((value) => value !== null);
  const [least, most] = [
    known.reduce((a, b) => Math.min(a, b), Infinity),
    known.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  const width = binWidth ?? ((most - least) / BINS || 1);
  const counts = new Array<number>(known.length === 0 ? 0 : Math.round((most - least) / width) + 1).fill(0);
  for (const value of known) counts[Math.round((value - least) / width)]++;
  const edge = (bin: number): number => least + (bin - 0.5) * width;
  const tops = counts.flatMap((y, bin) => [bin, bin + 1].map((side) => ({ x: edge(side), y })));
  return known.length === 0 ? [] : [{ x: edge(0), y: 0 }, ...tops, { x: edge(counts.length), y: 0 }];
}
