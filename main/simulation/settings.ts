import type { Setup } from '../../common/setup/setup.js';
import { simulationSchema, type SimulationSetup } from '../../common/setup/simulation.js';

/** A setup of real devices can be emulated too. */
export function simulationSettingsOf(setup: Setup): SimulationSetup {
  return setup.simulation ?? simulationSchema.parse({});
}
