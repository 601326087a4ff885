import { InputError } from '../../../common/text/errors.js';
import { scanValues } from '../../../common/procedures/scan-values.js';
import type { Setup } from '../../../common/setup/setup.js';
import type { IvResult, RequestOf } from '../../../common/procedures/tuning.js';
import { biasSchema, type BiasSettings } from './settings.js';
import { suggestion } from '../../formats/toml/problems.js';
import type { DeviceTuning, TuningSession } from '../tuning.js';

/** Beyond this share of the limit, a further step would only trip the supply. */
const NEAR_LIMIT = 0.8;

function supplyOf(setup: Setup, device: string | undefined): { name: string; settings: BiasSettings } {
  const supplies = setup.devices.filter(({ settings }) =>
    Object.keys(biasSchema.shape).every((key) => key in settings),
  );
  const names = supplies.map(({ name }) => name);
  const supply = supplies.find(({ name }) => name === (device ?? name));
  if (!supply) throw new InputError(device!, 'there is no such bias supply', suggestion(device!, names));
  return { name: supply.name, settings: supply.settings as BiasSettings };
}

function voltagesOf(device: string, lastV: number, stepV: number): number[] {
  const stepped = scanValues(`0V:${lastV}V:${stepV}V`, { type: 'number', unit: 'V' }, `${device}.voltage`) as number[];
  return [...new Set([...stepped, lastV])];
}

/** The voltages go to the driver alone, so the setup keeps its working point whatever happens. */
async function measureIvCurve(request: RequestOf<'iv'>, session: TuningSession): Promise<IvResult> {
  const { name: device, settings } = supplyOf(session.setup, request.device);
  const voltagesV = voltagesOf(device, request.toV ?? settings.voltageV, request.stepV);
  const result: IvResult = { kind: 'iv', points: [], complianceA: settings.complianceA, end: 'last-voltage' };
  const read = (role: string): number | null | undefined =>
    session.statuses.find(({ name }) => name === device)?.readings.find((reading) => reading.role === role)?.value;
  const hasTripped = (): boolean =>
    session.statuses.some(({ conditions }) => conditions.some(({ code }) => code === 'hv-trip'));

  await session.configure();
  session.endsSwitchedOff = Math.abs(read('bias') ?? 0) < Math.abs(settings.voltageV) / 2;
  session.show(result);
  for (const [index, setV] of voltagesV.entries()) {
    session.begin(`${setV} V`, (index + 1) / voltagesV.length);
    await session.writeToDevices([{ path: `${device}.voltage`, value: `${setV}V` }]);
    if (index === 0) await session.powerUp();
    await session.settle(request.settleS);
    const [voltageV, currentA] = [read('bias'), read('leakage')];
    const { isConnected, objections } = session.statuses.find(({ name }) => name === device)!;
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

export const ivCurve: DeviceTuning<'iv'> = {
  check({ device, toV, stepV }, check) {
    const { name, settings } = supplyOf(check.setup, device);
    const lastV = toV ?? settings.voltageV;
    check.refuseIfInvalid({ path: `${name}.voltage`, value: `${lastV}V` });
    // Refuses too many steps.
    voltagesOf(name, lastV, stepV);
    return null;
  },
  measure: measureIvCurve,
};
