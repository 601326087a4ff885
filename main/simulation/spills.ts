import type { SimulationSetup } from '../../common/setup/simulation.js';
import type { Random } from './random.js';

type Spills = Pick<SimulationSetup, 'beamRateHz' | 'spillOnS' | 'spillOffS'>;

/** When the next particle after `afterNs` arrives. Time 0 is the start of a spill. */
export function nextArrivalNs(afterNs: number, spills: Spills, random: Random): number {
  const { beamRateHz, spillOnS, spillOffS } = spills;
  if (beamRateHz === 0) return Infinity;
  const gapNs = (random.exponential() * 1e9) / beamRateHz;
  if (spillOffS === 0) return afterNs + gapNs;
  const onNs = spillOnS * 1e9;
  const arrivalNs = beamTimeNs(afterNs, spills) + gapNs;
  return Math.floor(arrivalNs / onNs) * (spillOnS + spillOffS) * 1e9 + (arrivalNs % onNs);
}

/** How long the beam has been on by `timeNs`. */
export function beamTimeNs(timeNs: number, { spillOnS, spillOffS }: Spills): number {
  const periodNs = (spillOnS + spillOffS) * 1e9;
  return Math.floor(timeNs / periodNs) * spillOnS * 1e9 + Math.min(spillOnS * 1e9, timeNs % periodNs);
}
