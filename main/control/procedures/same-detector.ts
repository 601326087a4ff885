import { modeOf, type Setup } from '../../../common/setup/setup.js';

const serialText = (serial: string): string => (serial === '' ? 'a sensor without a serial' : `the sensor "${serial}"`);

/** Why what was measured or set with `then` does not hold for the sensors of `now`; null if they are the same. */
export function otherSensor(then: Setup, now: Setup): string | null {
  for (const { geometry, serial } of then.planes) {
    const mounted = now.planes.find((plane) => plane.geometry.name === geometry.name)?.serial;
    if (mounted === serial) continue;
    return `${geometry.name} was ${serialText(serial)}, and is now ${mounted === undefined ? 'gone' : serialText(mounted)}`;
  }
  return null;
}

/** Likewise, and a simulation is never the same as a real detector. */
export function otherDetector(then: Setup, now: Setup): string | null {
  if (modeOf(then) === modeOf(now)) return otherSensor(then, now);
  return `its setup was ${modeOf(then)}, and the open one is ${modeOf(now)}`;
}

/** Whether changing this parameter would make `otherDetector` object. Only a simulation has `simulation.external`. */
export const identifiesDetector = (path: string): boolean => path.endsWith('.serial') || path === 'simulation.external';
