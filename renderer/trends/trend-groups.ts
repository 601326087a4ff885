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
};
const BEAM_RATE = /\.(track_rate|coincidence_rate|singles_rate\d*)$/;
const FIRST = ['Beam rates', 'Hit rate', 'Efficiency'];

/** The same quantity of several planes shares a plot, and so do the beam's rates. Supplies keep their own scales. */
export function trendGroups(all: readonly TrendSeries[]): TrendGroup[] {
  const groups = new Map<string, TrendGroup>();
  for (const { path, title, unit } of all) {
    const [owner, quantity] = [path.slice(0, path.indexOf('.')), path.slice(path.indexOf('.') + 1)];
    const isShared = /^(efficiency|residual_[xy]|hit_rate|link_error_rate)$/.test(quantity);
    const [name, label] = BEAM_RATE.test(path)
      ? [FIRST[0], title]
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
