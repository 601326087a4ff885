import type { Plane } from '../../../common/geometry/geometry.js';
import { type RunFigure, UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import { formatCount, formatFixed, formatUnit } from '../../../common/text/format.js';
import { formatScientific, formatWithInterval } from '../../../common/text/measured.js';

export const NO_DATA = 'no data';

/** A page travels, so its times are not local ones. */
export const utcText = (atMs: number): string => `${new Date(atMs).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

function plainText(value: number, unit: string): string {
  // A mean near zero has no four digits.
  if (unit === 'um' || unit === 'ns') return formatFixed(value, 2);
  return Number.isInteger(value) ? formatCount(value) : formatScientific(value, 4);
}

/** With its error and its unit. */
export function figureText(figure: RunFigure | undefined): string {
  if (!figure || figure.value === null) return NO_DATA;
  const { id, value, unit, interval, basis } = figure;
  if (id === UNALIGNED_FIGURE) return value ? 'yes' : 'no';
  const text = `${interval ? formatWithInterval(value, interval) : plainText(value, unit)} ${formatUnit(unit)}`.trim();
  return basis ? `${text} (${basis})` : text;
}

export const planeName = ({ name, isDut, isReference }: Pick<Plane, 'name' | 'isDut' | 'isReference'>): string =>
  name + (isDut ? ' (DUT)' : '') + (isReference ? ' (reference)' : '');
