import type { RunState } from '../../common/runs/run-control.js';

/** What will follow from a changed setting. Devices may hold the setup in any state but two, also after an error. */
export function consequenceIn(state: RunState): string {
  if (state === 'unconfigured' || state === 'safe') {
    return 'Changes are stored now, and go to the devices at Configure; a voltage at Ramp up.';
  }
  const ramp = 'A supply that is on ramps to a new voltage.';
  if (state === 'running') return `Changes take effect at once, and flag the run. ${ramp}`;
  return `Changes go at once to the devices that are configured. ${ramp}`;
}
