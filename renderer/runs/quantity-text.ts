import { figureGroup, type RunFigure, UNALIGNED_FIGURE } from '../../common/runs/figures.js';
import type { Quantity, QuantityValue } from '../../common/review/review.js';
import { formatScientific } from '../../common/text/measured.js';
import { formatCount, formatDateTime, formatFixed, formatPercent, formatUnit, NO_VALUE } from '../format.js';
import type { KnownQuantity } from '../engine/run-queries.js';

export function axisTitle({ title, unit }: Pick<Quantity, 'title' | 'unit'>): string {
  return unit ? `${title} [${formatUnit(unit)}]` : title;
}

/** Without its unit. A setting keeps every digit. */
export function valueText(value: QuantityValue | undefined, { name, unit, kind }: Omit<Quantity, 'title'>): string {
  if (typeof value !== 'number') return value ?? NO_VALUE;
  if (name === 'started') return formatDateTime(value);
  if (name === UNALIGNED_FIGURE) return value ? 'yes' : 'no';
  if (kind === 'setting') return String(Number(value.toPrecision(10))).replace(/^-/, '−');
  if (unit === '%') return formatPercent(value / 100, 2).replace(/\s%/, '');
  if (unit === 'um') return formatFixed(value, 2);
  return Number.isInteger(value) ? formatCount(value) : formatScientific(value, 4);
}

export function figureText(figure: RunFigure | undefined): string {
  if (!figure) return NO_VALUE;
  const { id, value, unit, interval, basis } = figure;
  if (value === null) return 'no data';
  const text = (number: number): string => valueText(number, { name: id, unit, kind: 'result' });
  const end = (number: number): string => (unit === '%' ? formatFixed(number, 2) : text(number));
  const number = interval ? `${text(value)} (${interval.map(end).join(' to ')})` : text(value);
  return basis ? `${number}, ${basis}` : number;
}

/** Options of a select. Results that no run has a value of are left out. */
export function quantityGroups(
  quantities: readonly KnownQuantity[],
): { group: string; items: { value: string; label: string }[] }[] {
  const groupOf = ({ name, kind, hasChanged }: KnownQuantity): string =>
    ({ run: 'Run', result: figureGroup(name), setting: hasChanged ? 'Settings that changed' : 'Other settings' })[kind];
  const offered = quantities.filter(({ isEmpty }) => !isEmpty);
  const ofResults = new Set(offered.filter(({ kind }) => kind === 'result').map(groupOf));
  return ['Run', 'Settings that changed', ...ofResults, 'Other settings'].map((group) => ({
    group,
    items: offered
      .filter((quantity) => groupOf(quantity) === group)
      .map((quantity) => ({ value: quantity.name, label: axisTitle(quantity) })),
  }));
}
