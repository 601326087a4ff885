/** Stands where a value does not exist, so that it is never read as zero. */
export const NO_VALUE = '–';

const PREFIXES = ['', 'k', 'M', 'G', 'T'];

/** Groups digits with narrow spaces: a comma is a decimal mark to half of a collaboration. */
export function formatCount(count: number): string {
  return Math.round(count)
    .toString()
    .replace(/\B(?=(\d{3})+$)/g, '\u202f');
}

export const countText = (count: number | null): string => (count === null ? NO_VALUE : formatCount(count));

/** "1 packet", "2 packets". */
export function counted(count: number, noun: string, format: (count: number) => string = String): string {
  return `${format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatFixed(value: number | null | undefined, decimals: number): string {
  if (value === null || value === undefined || !Number.isFinite(value)) return NO_VALUE;
  const text = value.toFixed(decimals);
  return Number(text) === 0 ? text.replace('-', '') : text.replace('-', '−');
}

/** Rounds to significant digits, but never within the whole part. */
export function formatNumber(value: number, digits = 3): string {
  if (value === 0) return '0';
  const magnitude = Math.floor(Math.log10(Math.abs(Number(value.toPrecision(digits)))));
  return formatFixed(value, Math.min(9, Math.max(0, digits - 1 - magnitude)));
}

export function formatRate(rateHz: number | null): string {
  if (rateHz === null) return NO_VALUE;
  const rounded = Number(rateHz.toPrecision(3));
  const step = Math.max(0, Math.min(PREFIXES.length - 1, Math.floor(Math.log10(rounded) / 3)));
  return `${formatNumber(rounded / 1000 ** step)} ${PREFIXES[step]}Hz`;
}

/** A short axis label: 2.5k for 2500, 1e-5 for 0.00001. */
export function formatTick(value: number): string {
  const rounded = Number(value.toPrecision(7));
  if (rounded !== 0 && Math.abs(rounded) < 1e-3) return rounded.toExponential().replace(/^-/, '−');
  const step = Math.abs(value) < 10_000 ? 0 : Math.min(4, Math.floor(Math.log10(Math.abs(value)) / 3));
  return `${Number((value / 1000 ** step).toPrecision(7))}${PREFIXES[step]}`.replace(/^-/, '−');
}

const SMALL_PREFIXES = ['', 'm', 'µ', 'n', 'p'];

/** Local time, year first. */
export function formatDateTime(time: number | string): string {
  return new Date(time).toLocaleString('sv-SE');
}

/** A share short of all never reads 100 %. */
export function formatPercent(fraction: number, decimals = 1): string {
  const highest = fraction < 1 ? 100 - 10 ** -decimals : Infinity;
  return `${formatFixed(Math.min(100 * fraction, highest), decimals)} %`;
}

export function formatEfficiency({ matched, total }: { matched: number; total: number }): string {
  return total === 0 ? 'no data' : formatPercent(matched / total, 2);
}

export function formatUnit(unit: string): string {
  return unit.replace(/^u(?=[msAV]$)/, 'µ');
}

/** Three digits, with a prefix where the unit takes one: 1.20 µA. */
export function formatQuantity(value: number | null, unit: string): string {
  if (value === null) return NO_VALUE;
  const rounded = Number(value.toPrecision(3));
  const takesPrefix = rounded !== 0 && /^(A|V|Hz|B|B\/s)$/.test(unit);
  const step = takesPrefix
    ? Math.max(unit === 'A' ? -4 : 0, Math.min(4, Math.floor(Math.log10(Math.abs(rounded)) / 3)))
    : 0;
  const prefix = step < 0 ? SMALL_PREFIXES[-step] : PREFIXES[step];
  return `${formatNumber(rounded / 1000 ** step)} ${prefix}${formatUnit(unit)}`.trim();
}

export function formatDuration(durationS: number): string {
  const wholeS = Math.floor(durationS);
  const twoDigits = (part: number): string => part.toString().padStart(2, '0');
  return `${Math.floor(wholeS / 3600)}:${twoDigits(Math.floor(wholeS / 60) % 60)}:${twoDigits(wholeS % 60)}`;
}
