export interface SensorResponse {
  /** The probability that a particle inside the matrix leaves a hit, whatever the threshold. */
  efficiency: number;
  /** Binary hits have charge 1; analogue ones carry their electrons. */
  readout: 'binary' | 'analogue';
  /** Depth from which charge is collected. */
  thicknessMm: number;
  /** Most probable, at normal incidence. */
  signalElectrons: number;
  /** Landau's width parameter over the most probable charge. */
  landauWidth: number;
  /** Sigma of the collected charge cloud. */
  diffusionMm: number;
  /** For all but the seed, the pixel that the particle crosses at half depth. */
  thresholdElectrons: number;
  /** Sigma of a particle's time in this plane; the pixels of one cluster share it. */
  timeJitterNs: number;
  /** Makes every particle's hits late; a plane's `timeOffsetNs` of the opposite sign undoes it. */
  timeDelayNs: number;
  /** Noise hits of the whole plane, when triggerless. */
  noiseRateHz: number;
  /** The same, when triggered. */
  noisePerEvent: number;
  hotPixelCount: number;
  /** Of each hot pixel, when triggerless. */
  hotPixelRateHz: number;
  /** The same, when triggered: its probability to fire in an event. */
  hotPixelPerEvent: number;
}

/** A thin, quiet, fully efficient monolithic sensor. */
export const DEFAULT_SENSOR_RESPONSE: SensorResponse = {
  efficiency: 1,
  readout: 'binary',
  thicknessMm: 0.015,
  signalElectrons: 1000,
  landauWidth: 0.08,
  diffusionMm: 0.005,
  thresholdElectrons: 180,
  timeJitterNs: 0,
  timeDelayNs: 0,
  noiseRateHz: 0,
  noisePerEvent: 0,
  hotPixelCount: 0,
  hotPixelRateHz: 10_000,
  hotPixelPerEvent: 0.05,
};
