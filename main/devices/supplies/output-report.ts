import type { AlarmCondition, DeviceReport } from '../../../common/devices/devices.js';
import { sentences } from '../../../common/text/errors.js';
import { describeA, describeLeftovers, describeV, isSameCompliance, RESTART, restartAfter } from './describe.js';
import type { OutputControl } from './output-control.js';
import type { Leftovers, OutputState } from './output.js';

export type SupplyRole = 'hv' | 'lv';

/** Cables leak less than this, and a sensor at room temperature leaks more. */
const OPEN_CIRCUIT = { fromV: 10, belowA: 1e-9 };

/** Wide enough for an instrument's own rounding and accuracy. */
function isNear(voltageV: number, wantedV: number, floorV: number): boolean {
  return Math.abs(voltageV - wantedV) <= floorV + 0.002 * Math.abs(wantedV);
}

function leftoverRemedy({ areMendable }: Leftovers): string {
  const orConfigure = '. Or, to keep the voltage, stop the run or reset if need be, and press Configure';
  return RESTART + (areMendable ? orConfigure : '');
}

/** A supply shows the right voltage on terminals that have no sensor; only the missing leakage tells. */
function seemsOpen({ plan, ramp }: OutputControl, { terminals, measuredV, currentA }: OutputState): boolean {
  if (!terminals || plan.terminals || ramp || measuredV === null || currentA === null) return false;
  return Math.abs(measuredV) >= OPEN_CIRCUIT.fromV && Math.abs(currentA) < OPEN_CIRCUIT.belowA;
}

function conditionsOf(
  subject: string,
  label: string,
  role: SupplyRole,
  control: OutputControl,
  state: OutputState,
): AlarmCondition[] {
  const conditions: AlarmCondition[] = [];
  if (control.trip) {
    const load =
      role === 'hv' ? "the sensor's light shield, temperature and cable" : 'the boards and cables for a short';
    const now = state.isOn ? (control.isShuttingDown ? 'It is ramping down' : 'It is still on') : 'It is off';
    conditions.push({
      code: `${role}-trip`,
      severity: 'error',
      subject,
      occurrence: control.trip.atMs,
      what: `${label} ${control.trip.what}. ${now}`,
      remedy: control.isPoweredDown ? `Check ${load} before you press Take data` : restartAfter(`check ${load}`),
    });
  }
  if (control.rampFailure) {
    conditions.push({
      code: 'ramp-failed',
      severity: 'error',
      subject,
      what: `The ramp of ${label} stopped: ${control.rampFailure}`,
      remedy: `Check the supply and its link. ${RESTART}`,
    });
  }
  if (state.leftovers) {
    const blind = state.measuredV === null ? '. Its voltage and current cannot be measured' : '';
    conditions.push({
      code: 'supply-unsafe',
      severity: 'error',
      subject,
      what: `${label} ${describeLeftovers(state.leftovers)}${blind}`,
      remedy: leftoverRemedy(state.leftovers),
    });
  }
  if (seemsOpen(control, state)) {
    conditions.push({
      code: 'bias-no-current',
      severity: 'warning',
      subject,
      what: `${label} draws less than ${describeA(OPEN_CIRCUIT.belowA)} on its ${state.terminals} terminals, so the sensor may have no bias`,
      remedy: restartAfter(`see where the cable is plugged in, set ${subject}.terminals to front or rear`),
    });
  }
  return conditions.map((one) => ({ ...one, what: sentences(one.what), remedy: sentences(one.remedy) }));
}

function objectionOf(label: string, control: OutputControl, state: OutputState): string | undefined {
  const { plan, trip, ramp, isPoweredDown } = control;
  const wanted = describeV(plan.voltageV);
  const atV = state.measuredV ?? state.levelV;
  if (trip && isPoweredDown) return `${label} has tripped. Find the cause before you switch it on again`;
  if (trip) return `${label} has tripped. ${restartAfter('find the cause')}`;
  if (ramp) return `${label} is ramping to ${describeV(ramp.toV)}. Wait until it is there`;
  if (state.leftovers) return `${label} ${describeLeftovers(state.leftovers)}. ${leftoverRemedy(state.leftovers)}`;
  if (!state.isOn) return `${label} is off, and its working point is ${wanted}. Ramp up`;
  if (!isNear(state.levelV, plan.voltageV, 0.005)) {
    return `${label} is at ${describeV(atV)}, and its working point is ${wanted}. Ramp up to go there`;
  }
  if (!isNear(atV, plan.voltageV, 0.1)) {
    return `${label} is set to ${wanted}, but gives ${describeV(atV)}. ${restartAfter('check its interlock and cables')}`;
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
  const { suffix, planes, voltageV, complianceA, terminals = null } = control.plan;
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
      ...(state.terminals
        ? [{ path: `${name}.terminals`, requested: terminals, applied: terminals, readBack: state.terminals }]
        : []),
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
    conditions: conditionsOf(suffix ? `${name}.${suffix}` : name, label, role, control, state),
    objections: objection ? [sentences(objection)] : [],
    ramp: control.ramp,
  };
}
