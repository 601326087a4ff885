import { fitGaussianCore } from '../../../../common/histograms/gaussian-core.js';
import type { TimingResult } from '../../../../common/procedures/tuning.js';
import type { TuningSession } from '../../tuning.js';

/** A peak must stand this many standard deviations above the flat background of chance pairs. */
const PEAK_SIGMAS = 5;

export async function measureTiming(session: TuningSession, durationS: number): Promise<TimingResult> {
  const { setup } = session;
  const { histograms } = await session.takeTimedRun(durationS);
  const planes = setup.planes.map(({ geometry: { name, timeOffsetNs: offsetNs } }) => {
    const { spec, bins } = histograms.get(`time-reference/${name}`);
    const core = fitGaussianCore(spec.x, bins);
    const background = bins.toSorted()[bins.length >> 1];
    const widthBins = ((core?.sigma ?? 0) * spec.x.bins) / (spec.x.max - spec.x.min);
    if (!core || core.amplitude * Math.sqrt(widthBins) < PEAK_SIGMAS * Math.sqrt(background + 1)) {
      return { name, offsetNs, peak: null };
    }
    const proposedOffsetNs = Number((offsetNs - core.mean).toFixed(1));
    return {
      name,
      offsetNs,
      peak: { meanNs: core.mean, errorNs: core.meanError, sigmaNs: core.sigma, proposedOffsetNs },
    };
  });
  if (planes.every(({ peak }) => peak === null)) {
    throw new Error('No plane has a peak against the scintillators. Check that there is beam, or take longer.');
  }
  return { kind: 'timing', planes };
}
