import type { TrendSeries } from '../../common/alarms/alarms.js';
import { capitalised } from '../format.js';

/** Series that share one plot. */
export interface TrendGroup {
  title: string;
  unit: string;
  series: { path: string; label: string }[];
}

const TITLES: Record<string, string | undefined> = {
  'run.beam': 'Beam on (1) or off (0)',
  residual_x: 'Mean unbiased residual x',
  residual_y: 'Mean unbiased residual y',
  lag_p50: 'Emulator lag, median',
  lag_p99: 'Emulator lag, 99th percentile',
  lag_p999: 'Emulator lag, 99.9th percentile',
  lag_max: 'Emulator lag, maximum',
  lag_over_deadline: 'Events sent later than the deadline',
  skipped_beam: 'Beam left out by the emulator',
};
/** Series that belong together, each under its own title. */
const FAMILIES: [paths: RegExp, title: string][] = [
  [/\.(track_rate|coincidence_rate|singles_rate\d*)$/, 'Beam rates'],
  [/^run\.latency_/, 'Latency'],
  [/\.latency_/, 'Outside latency'],
];
const familyOf = (path: string): string | undefined => FAMILIES.find(([paths]) => paths.test(path))?.[1];
const FIRST = ['Beam rates', 'Events analysed', 'Event rate', 'Hit rate', 'Efficiency'];

/** The same quantity of several planes or sources shares a plot, and so do the beam's rates. Supplies keep their own scales. */
export function trendGroups(all: readonly TrendSeries[]): TrendGroup[] {
  const groups = new Map<string, TrendGroup>();
  for (const { path, title, unit } of all) {
    const [owner, quantity] = [path.slice(0, path.indexOf('.')), path.slice(path.indexOf('.') + 1)];
    const isShared = /^(efficiency|residual_[xy]|hit_rate|event_rate|link_error_rate|lag_\w+|skipped_beam)$/.test(
      quantity,
    );
    const family = familyOf(path);
    // A lone curve has no legend, so the plot must bear its title.
    const hasKin = all.some((other) => other.path !== path && familyOf(other.path) === family);
    const [name, label] =
      family && hasKin
        ? [family, capitalised(title.split(', ').at(-1)!)]
        : isShared
          ? [TITLES[quantity] ?? capitalised(quantity.replaceAll('_', ' ')), owner]
          : [TITLES[path] ?? (title === owner && owner !== quantity ? `${owner} ${quantity}` : title), owner];
    const key = `${name}/${unit}`;
    if (!groups.has(key)) groups.set(key, { title: name, unit, series: [] });
    groups.get(key)!.series.push({ path, label });
  }
  const rank = ({ title }: TrendGroup): number => (FIRST.includes(title) ? FIRST.indexOf(title) : FIRST.length);
  return [...groups.values()].sort((a, b) => rank(a) - rank(b));
}
