import type { TrendSeries, Vitals } from '../../../common/alarms/alarms.js';
import { readingsOf } from '../../../common/devices/devices.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { figureValue, type RunFigure } from '../../../common/runs/figures.js';
import { type CountedSample, MEASUREMENTS, RATE_SERIES, sampleAfter } from '../../../common/runs/rate-trend.js';
import { isDead } from '../../../common/runs/sampling.js';
import { TRACK_RATE_SERIES } from '../../campaign/store/trend-store.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { BEAM_SHARE } from './beam-share.js';
import type { Observation } from './observation.js';

type Sample = TrendSeries & { value: number | null };

const sample = (path: string, title: string, unit: string, value?: number | null): Sample => ({
  path,
  title,
  unit,
  value: value ?? null,
});

function planeSamples({ planes }: Vitals): Sample[] {
  // A measurement that is older than the period of the samples has been stored already.
  return planes
    .filter(({ measuredAgoS = Infinity }) => 1000 * measuredAgoS < BEAM_SHARE.spanMs)
    .flatMap(({ name, efficiency, residualUm }) => [
      sample(
        `${name}.efficiency`,
        `${name} efficiency`,
        '%',
        efficiency && (100 * efficiency.matched) / efficiency.total,
      ),
      ...['x', 'y'].map((axis, index) =>
        sample(`${name}.residual_${axis}`, `${name} residual ${axis}, mean`, 'um', residualUm?.[index]),
      ),
    ]);
}

/** A figure is a mean over the run so far. Its trend is the mean over the events that have come since `before`. */
function figureSamples(ids: readonly string[], before: RunFigure[], now: RunFigure[]): Sample[] {
  const valueOf = (figures: RunFigure[], wanted: string): number => figureValue(figures, wanted) ?? 0;
  const sumOf = (figures: RunFigure[], id: string): number => valueOf(figures, id) * valueOf(figures, 'events');
  const events = valueOf(now, 'events') - valueOf(before, 'events');
  return now
    .filter(({ id, value }) => ids.includes(id) && value !== null && events > 0)
    .map(({ id, title, unit }) => sample(`run.${id}`, title, unit, (sumOf(now, id) - sumOf(before, id)) / events));
}

/** Says what to store in the trends at each moment. A null value was not measured, and leaves a gap. */
export class TrendSampler {
  private last: { status: AcquisitionStatus; rates: CountedSample } | undefined;

  samplesOf({ setup, devices, acquisition }: Observation, vitals: Vitals): Sample[] {
    const last = this.last?.status.run === acquisition?.run ? this.last : undefined;
    // At a run's first sample, a device may still report the sums of the run before.
    const readings = readingsOf(devices).filter(({ isOfRun }) => !isOfRun || last);
    if (!acquisition || !setup) return readings;
    const isWorking = !isDead(acquisition);
    const rates = sampleAfter(last?.rates, acquisition, isWorking);
    this.last = { status: acquisition, rates };
    const { trendedFigures = [] } = definitionOf(setup.pipeline.kind);
    return [
      ...readings,
      sample('run.beam', 'Beam on', '', vitals.beamShare),
      { ...TRACK_RATE_SERIES, value: vitals.trackRateHz },
      sample('run.deadline_misses', 'Deadline misses in the run', '', isWorking ? rates.deadlineMisses : null),
      ...MEASUREMENTS.map((name) => ({ ...RATE_SERIES[name], value: rates[name] })),
      ...figureSamples(trendedFigures, last?.status.figures ?? [], acquisition.figures),
      ...planeSamples(vitals),
    ];
  }
}
