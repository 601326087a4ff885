import type { Axis, HistogramSpec } from '../histograms/histogram.js';
import { formatFixed, formatNumber, formatUnit } from '../text/format.js';

type Quantity = Pick<Axis, 'title' | 'unit'>;

export const unitOf = ({ unit }: Quantity): string => (unit ? ` ${formatUnit(unit)}` : '');
export const withUnit = (value: number, quantity: Quantity, digits = 3): string =>
  formatNumber(value, digits) + unitOf(quantity);
export const titleOf = ({ title, unit }: Quantity): string => (unit ? `${title} [${formatUnit(unit)}]` : title);

/** A value is worth no more decimals than the width or the error that is printed beside it. */
export const roundedLike = (value: number, beside: string): string =>
  formatFixed(value, beside.split('.')[1]?.length ?? 0);

/** The plane comes first, so that it survives when a long title is cut short. */
export const histogramTitle = ({ plane, title }: HistogramSpec): string =>
  plane === undefined ? title : `${plane} · ${title}`;
