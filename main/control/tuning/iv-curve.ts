import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../../common/text/errors.js';
import { scanValues } from '../../../common/procedures/scan-values.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { IvResult, RequestOf } from '../../../common/procedures/tuning.js';
import { biasSchema, type BiasSettings } from '../../devices/supplies/settings.js';
import { withParameter } from '../../setup/parameters.js';
import { suggestion } from '../../formats/toml/problems.js';
import type { Session } from './session.js';

/** Beyond this share of the limit, a further step would only trip the supply. */
const NEAR_LIMIT = 0.8;

export interface IvPlan {
  device: string;
  settings: BiasSettings;
  voltagesV: number[];
}

/** Refuses a last voltage beyond any limit. */
export function planIvCurve(setup: Setup, { device, toV, stepV }: RequestOf<'iv'>): IvPlan {
  const supplies = setup.devices.filter(({ settings }) =>
    Object.keys(biasSchema.shape).every((key) => key in settings),
  );
  const names = supplies.map(({ name }) => name);
  const supply = supplies.find(({ name }) => name === (device ?? name));
  if (!supply) {
    const remedy = device && names.length > 0 ? suggestion(device, names) : 'Add one to the setup';
    throw new InputError(device ?? setup.name, 'there is no such bias supply', remedy);
  }
  const [settings, path] = [supply.settings as BiasSettings, `${supply.name}.voltage`];
  const lastV = toV ?? settings.voltageV;
  withParameter(setup, path, `${lastV}V`);
  const stepped = scanValues(`0V:${lastV}V:${stepV}V`, { type: 'number', unit: 'V' }, path) as number[];
  return { device: supply.name, settings, voltagesV: [...new Set([...stepped, lastV])] };
}

/** The voltages go to the driver alone, so the setup keeps its working point whatever happens. */
export async function measureIvCurve(session: Session, request: RequestOf<'iv'>): Promise<IvResult> {
  const { rig, signal, consent } = session;
  const { detector, transitions } = rig.parts;
  const { device, settings, voltagesV } = planIvCurve(rig.setup, request);
  const result: IvResult = { kind: 'iv', points: [], complianceA: settings.complianceA, end: 'last-voltage' };
  const read = (role: string): number | null | undefined =>
    detector.statuses.find(({ name }) => name === device)?.readings.find((reading) => reading.role === role)?.value;
  const hasTripped = (): boolean =>
    detector.statuses.some(({ conditions }) => conditions.some(({ code }) => code === 'hv-trip'));

  await rig.power.configure(consent, signal);
  session.endsSwitchedOff = Math.abs(read('bias') ?? 0) < Math.abs(settings.voltageV) / 2;
  session.tuning.result = result;
  for (const [index, setV] of voltagesV.entries()) {
    session.begin(`${setV} V`, (index + 1) / voltagesV.length);
    session.phase = 'verifying';
    signal.throwIfAborted();
    await transitions.inTurn(() => detector.apply(withParameter(rig.setup, `${device}.voltage`, `${setV}V`)));
    if (index === 0 && consent) await rig.power.powerUp(consent, signal);
    await rig.untilStill(signal);
    session.phase = 'settling';
    await sleep(1000 * request.settleS, undefined, { signal });
    await rig.readBack(signal);
    const [voltageV, currentA] = [read('bias'), read('leakage')];
    const { isConnected, objections } = detector.statuses.find(({ name }) => name === device)!;
    if (hasTripped()) result.end = 'tripped';
    else if (!isConnected || objections.length > 0 || typeof voltageV !== 'number' || typeof currentA !== 'number') {
      throw new Error(objections[0] ?? `${device} gives no reading. Check its link.`);
    } else {
      result.points.push({ voltageV, currentA });
      if (Math.abs(currentA) >= NEAR_LIMIT * settings.complianceA) result.end = 'near-limit';
    }
    session.advance(1);
    if (result.end === 'last-voltage') continue;
    session.endsSwitchedOff ||= result.end === 'tripped' || Math.abs(setV) <= Math.abs(settings.voltageV);
    break;
  }
  return result;
}
