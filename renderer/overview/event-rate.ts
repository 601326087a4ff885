import type { TrendSample } from '../../common/runs/rate-trend.js';
import type { TrendSpec } from '../plots/trend-plot.js';

export const EVENT_RATE: TrendSpec<TrendSample> = {
  title: 'Rates analysed, in real time',
  yTitle: 'Rate [Hz]',
  series: [{ label: 'Events', valueOf: (sample) => sample.framesHz }],
};
