import type { Condition, DeviceReport } from '../../../common/devices.js';
import { describeA, describeV, isSameCompliance } from './describe.js';
import type { OutputControl } from './output-control.js';
import type { OutputState } from './output.js';

export type SupplyRole = 'hv' | 'lv';

/** Wide enough for an instrument's own rounding and accuracy. */
function isNear(voltageV: number, wantedV: number, floorV: number): boolean {
  return Math.abs(voltageV - wantedV) <= floorV + 0.002 * Math.abs(wantedV);
}

function conditionsOf(
  subject: string,
  label: string,
  role: SupplyRole,
  control: OutputControl,
  isOn: boolean,
): Condition[] {
  const conditions: Condition[] = [];
  if (control.trip) {
    const load =
      role === 'hv' ? "the sensor's light shield, temperature and cable" : 'the boards and cables for a short';
    const now = isOn ? (control.isShuttingDown ? 'It is ramping down' : 'It is still on') : 'It is off';
    conditions.push({
      code: `${role}-trip`,
      severity: 'error',
      subject,
      what: `${label} ${control.trip}. ${now}`,
      remedy: `${isOn && !control.isShuttingDown ? 'Ramp down. ' : ''}Check ${load}, then ramp up again`,
    });
  }
  if (control.rampFailure) {
    conditions.push({
      code: 'ramp-failed',
      severity: 'error',
      subject,
      what: `The ramp of ${label} stopped: ${control.rampFailure}`,
      remedy: 'Check the supply and its link, then ramp up or down',
    });
  }
  return conditions;
}

function objectionOf(label: string, { plan, trip, ramp }: OutputControl, state: OutputState): string | undefined {
  const wanted = describeV(plan.voltageV);
  const atV = state.measuredV ?? state.levelV;
  if (trip) return `${label} has tripped. Find the cause, then ramp up again`;
  if (ramp) return `${label} is ramping to ${describeV(ramp.toV)}. Wait until it is there`;
  if (!state.isOn) return `${label} is off, and its working point is ${wanted}. Ramp up`;
  if (!isNear(state.levelV, plan.voltageV, 0.005) || !isNear(atV, plan.voltageV, 0.1)) {
    return `${label} is at ${describeV(atV)}, and its working point is ${wanted}. Ramp up to go there`;
  }
  if (isSameCompliance(state.complianceA, plan.complianceA)) return undefined;
  const [found, planned] = [state.complianceA, plan.complianceA].map(describeA);
  return `${label} has a current limit of ${found}, not ${planned}. Configure again, with a limit above the present current`;
}

/** What one output adds to its supply's report. */
export function reportOutput(
  name: string,
  role: SupplyRole,
  control: OutputControl,
  state: OutputState,
): Omit<DeviceReport, 'identity'> {
  const { suffix, planes, voltageV, complianceA } = control.plan;
  const label = suffix ? `${name} channel ${suffix}` : name;
  const objection = objectionOf(label, control, state);
  const [voltagePath, compliancePath] = [`${name}.voltage${suffix}`, `${name}.compliance${suffix}`];
  const isBias = role === 'hv';
  return {
    values: [
      { path: voltagePath, unit: 'V', requested: voltageV, applied: control.applied.levelV, readBack: state.measuredV },
      {
        path: compliancePath,
        unit: 'A',
        requested: complianceA,
        applied: control.applied.complianceA,
        readBack: state.complianceA,
      },
    ],
    readings: [
      {
        path: voltagePath,
        title: `${label} voltage`,
        unit: 'V',
        value: state.measuredV,
        planes,
        ...(isBias && { role: 'bias' }),
      },
      {
        path: `${name}.current${suffix}`,
        title: `${label} current`,
        unit: 'A',
        value: state.currentA,
        planes,
        ...(isBias && { role: 'leakage' }),
      },
    ],
    conditions: conditionsOf(suffix ? `${name}.${suffix}` : name, label, role, control, state.isOn),
    objections: objection ? [objection] : [],
    ramp: control.ramp,
  };
}
