import type { TuningKind, TuningRequest } from '../../../common/procedures/tuning.js';
import type { PlaneSetup, Setup } from '../../../common/setup/setup.js';
import { InputError } from '../../../common/text/errors.js';
import type { DeviceKind } from '../../devices/device.js';
import type { DeviceTuning } from '../../devices/tuning.js';
import { planeNamed } from '../../setup/plane-named.js';
import { type SetupControl, withChanges } from '../setup-control.js';

/** The tuning as the first device of the setup that can do it declares it. */
export function declaredTuning(kinds: readonly DeviceKind[], setup: Setup, wanted: TuningKind): DeviceTuning {
  const able = kinds.filter(({ tunings }) => tunings?.[wanted]);
  const [found] = setup.devices.flatMap((device) => able.filter(({ kind }) => kind === device.kind));
  if (found) return found.tunings![wanted] as DeviceTuning;
  const needed = able.map(({ kind }) => kind).join(' or ');
  throw new InputError(setup.name, `this tuning needs a ${needed}`, 'Open a setup that has one');
}

/** Refuses what would fail halfway. Returns the plane that the request is about. */
export function checkRequest(
  tuning: DeviceTuning,
  request: TuningRequest,
  setup: Setup,
  guard: SetupControl['guard'],
): PlaneSetup | null {
  const usualPlane = setup.planes.find(({ geometry }) => geometry.isDut) ?? setup.planes[0];
  return tuning.check(request, {
    setup,
    plane: (name) => (name === undefined ? usualPlane : planeNamed(setup, name)),
    refuseIfInvalid: (change) => void withChanges(setup, [change]),
    refuseIfLocked: (change) => guard(setup, withChanges(setup, [change])),
  });
}
