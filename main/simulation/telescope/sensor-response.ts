export interface SensorResponse {
  /** The probability that a particle inside the matrix leaves a hit, whatever the threshold. */
  efficiency: number;
  /** Binary hits have charge 1; analogue ones carry their electrons; `tot` gives whole counts. */
  readout: 'binary' | 'analogue' | 'tot';
  /** A ToT stands for the offset plus the gain times its count. */
  totGainElectrons: number;
  totOffsetElectrons: number;
  /** Sigmas of the two from pixel to pixel. */
  totGainSpreadElectrons: number;
  totOffsetSpreadElectrons: number;
  /** Depth from which charge is collected. */
  thicknessMm: number;
  /** Most probable, at normal incidence. */
  signalElectrons: number;
  /** Landau's width parameter over the most probable charge. */
  landauWidth: number;
  /** Whether each piece of an inclined path has a Landau of its own. Their sum has the same Landau as without. */
  fluctuatesAlongPath: boolean;
  /** Sigma of the noise on each pixel's charge, before the threshold. */
  noiseElectrons: number;
  /** Sigma of the collected charge cloud. */
  diffusionMm: number;
  /** For all but the seed, the pixel that the particle crosses at half depth. */
  thresholdElectrons: number;
  /** Sigma of a particle's time in this plane; the pixels of one cluster share it. */
  timeJitterNs: number;
  /** Makes every particle's hits late; a plane's `timeOffsetNs` of the opposite sign undoes it. */
  timeDelayNs: number;
  /** How late a pixel at the threshold is. One with n times that charge is late by an nth of it. */
  timeWalkNs: number;
  /** Each row is later than the one before by this. */
  delayPerRowNs: number;
  /** Whether the plane integrates for so long that it also sees the particles that are out of time with a trigger. */
  isSlow: boolean;
  /** Whether triggered hits have their time after the trigger. Those of particles out of time have none. */
  hasTriggeredTimes: boolean;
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
  totGainElectrons: 100,
  totOffsetElectrons: 0,
  totGainSpreadElectrons: 0,
  totOffsetSpreadElectrons: 0,
  thicknessMm: 0.015,
  signalElectrons: 1000,
  landauWidth: 0.08,
  fluctuatesAlongPath: false,
  noiseElectrons: 0,
  diffusionMm: 0.005,
  thresholdElectrons: 180,
  timeJitterNs: 0,
  timeDelayNs: 0,
  timeWalkNs: 0,
  delayPerRowNs: 0,
  isSlow: false,
  hasTriggeredTimes: false,
  noiseRateHz: 0,
  noisePerEvent: 0,
  hotPixelCount: 0,
  hotPixelRateHz: 10_000,
  hotPixelPerEvent: 0.05,
};
