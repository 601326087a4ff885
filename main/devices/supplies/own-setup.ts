import { InputError } from '../../../common/text/errors.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { Problem } from './limits.js';

/** The device's entry in a later version of the setup. */
export function ownSetup<Settings>({ name, kind }: DeviceSetup<Settings>, setup: Setup): DeviceSetup<Settings> {
  const found = setup.devices.find((device) => device.name === name && device.kind === kind);
  if (!found) throw new InputError(name, `the setup has no ${kind} of this name`, 'Load the setup anew');
  return found as DeviceSetup<Settings>;
}

export function refuse(name: string, [first]: Problem[]): void {
  if (first) throw new InputError(name, first.problem, first.remedy);
}
