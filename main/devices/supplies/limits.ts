import type { DeviceSetup, PlaneSetup, Setup } from '../../../common/setup.js';
import { closestWord } from '../../../common/suggest.js';
import { describeA, describeV } from './describe.js';
import { LV_CHANNELS, type BiasSettings, type LowVoltageSettings } from './settings.js';

export interface Problem {
  key: string;
  problem: string;
  remedy: string;
}

export function suppliedPlanes(names: string[], setup: Setup): PlaneSetup[] {
  return setup.planes.filter(({ geometry }) => names.length === 0 || names.includes(geometry.name));
}

export function checkPlaneNames(names: string[], setup: Setup): Problem[] {
  const known = setup.planes.map(({ geometry }) => geometry.name);
  return names
    .filter((name) => !known.includes(name))
    .map((name) => {
      const guess = closestWord(name, known);
      const remedy = guess ? `Did you mean ${guess}?` : `Use one of ${known.join(', ')}`;
      return { key: 'planes', problem: `there is no plane "${name}"`, remedy };
    });
}

/** Sensors on one output share its voltage, and any one of them may draw all of its current. */
export function checkBias({ settings }: DeviceSetup<BiasSettings>, setup: Setup, instrumentMaxV: number): Problem[] {
  const { voltageV, complianceA } = settings;
  const problems = checkPlaneNames(settings.planes, setup);
  const planes = suppliedPlanes(settings.planes, setup);
  const reversed = planes.find(({ chip }) => voltageV * biasSign(setup, chip) < 0);
  const [weakest] = planes.toSorted((a, b) => a.maxBiasV - b.maxBiasV);
  const [frailest] = planes.toSorted((a, b) => a.maxLeakageA - b.maxLeakageA);
  if (reversed) {
    const problem = `${describeV(voltageV)} would bias ${reversed.geometry.name} (${reversed.chip}) forwards`;
    problems.push({ key: 'voltageV', problem, remedy: `Give a ${voltageV > 0 ? 'negative' : 'positive'} voltage` });
  }
  if (weakest && Math.abs(voltageV) > weakest.maxBiasV) {
    const { name } = weakest.geometry;
    const problem = `${describeV(voltageV)} is beyond the ${describeV(weakest.maxBiasV)} that ${name} may be given`;
    problems.push({
      key: 'voltageV',
      problem,
      remedy: `Stay within it, or raise ${name}.max_bias if the sensor allows`,
    });
  }
  if (Math.abs(voltageV) > instrumentMaxV) {
    const problem = `this supply reaches only ${describeV(instrumentMaxV)}`;
    problems.push({ key: 'voltageV', problem, remedy: 'Lower the voltage, or use another supply' });
  }
  if (frailest && complianceA > frailest.maxLeakageA) {
    const { name } = frailest.geometry;
    const problem = `${describeA(complianceA)} is more than the ${describeA(frailest.maxLeakageA)} that ${name} may draw`;
    problems.push({
      key: 'complianceA',
      problem,
      remedy: `Lower it, or raise ${name}.max_leakage if the sensor allows`,
    });
  }
  return problems;
}

function biasSign(setup: Setup, chip: string): number {
  return setup.chips[chip].bias.polarity === 'negative' ? -1 : 1;
}

export function checkLowVoltage({ name, settings }: DeviceSetup<LowVoltageSettings>, setup: Setup): Problem[] {
  const excessive = LV_CHANNELS.filter((channel) => (settings[`voltage${channel}V`] ?? 0) > settings.maxVoltageV);
  return [
    ...checkPlaneNames(settings.planes, setup),
    ...excessive.map((channel) => ({
      key: `voltage${channel}V`,
      problem: `channel ${channel} is set above the limit of ${describeV(settings.maxVoltageV)}`,
      remedy: `Lower it, or raise ${name}.max_voltage if the board allows`,
    })),
  ];
}
