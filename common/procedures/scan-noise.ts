import { formatScientific } from '../text/measured.js';
import type { PointResult, Scan } from './scans.js';

/** Triggered data do not say for how long the sensor was sensitive, so their noise is no rate. */
export const isNoisePerEvent = ({ points }: Pick<Scan, 'points'>): boolean =>
  points.some(({ result }) => result?.noise?.per === 'event');

export const noiseUnit = (isPerEvent: boolean): string => (isPerEvent ? 'hits per pixel and event' : 'Hz per pixel');

/** Without its unit: `0.012`, `< 3.0e-7`. */
export const noiseText = ({
  value,
  isUpperLimit,
}: Pick<NonNullable<PointResult['noise']>, 'value' | 'isUpperLimit'>): string =>
  `${isUpperLimit ? '< ' : ''}${formatScientific(value, 2)}`;
