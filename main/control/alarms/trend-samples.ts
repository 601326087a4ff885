import type { TrendSeries, Vitals } from '../../../common/alarms/alarms.js';
import { BEAM_SHARE } from './beam-share.js';
import type { Observation } from './observation.js';

export function samplesOf(
  { devices, acquisition }: Observation,
  vitals: Vitals,
): (TrendSeries & { value: number | null })[] {
  const readings = devices.flatMap((device) => (device.isConnected ? device.readings : []));
  if (!acquisition) return readings;
  const { trigger } = acquisition;
  // A measurement that is older than the period of the samples has been stored already.
  const planes = vitals.planes.filter(({ measuredAgoS = Infinity }) => 1000 * measuredAgoS < BEAM_SHARE.spanMs);
  const sample = (
    path: string,
    title: string,
    unit: string,
    value?: number | null,
  ): TrendSeries & { value: number | null } => ({
    path,
    title,
    unit,
    value: value ?? null,
  });
  return [
    ...readings,
    sample('run.beam', 'Beam on', '', vitals.beamShare),
    sample('run.track_rate', 'Track rate', 'Hz', vitals.trackRateHz),
    sample('run.deadline_misses', 'Deadline misses in the run', '', trigger?.deadlineMisses),
    sample('run.latency_p99', 'Latency in the run, 99th percentile', 'ms', trigger?.latency.total.p99Ms),
    ...planes.map(({ name, efficiency }) =>
      sample(
        `${name}.efficiency`,
        `${name} efficiency`,
        '%',
        efficiency && (100 * efficiency.matched) / efficiency.total,
      ),
    ),
    ...planes.flatMap(({ name, residualUm }) =>
      ['x', 'y'].map((axis, index) =>
        sample(`${name}.residual_${axis}`, `${name} residual ${axis}, mean`, 'um', residualUm?.[index]),
      ),
    ),
  ];
}
