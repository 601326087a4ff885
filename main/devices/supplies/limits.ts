import type { DeviceSetup, PlaneSetup, Setup } from '../../../common/setup/setup.js';
import { closestWord } from '../../../common/text/suggest.js';
import { addingBias, changingChipFile, lacksBias } from '../../formats/planes/chip-limits.js';
import { describeA, describeV } from './describe.js';
import { LV_CHANNELS, type KeithleySettings, type LowVoltageSettings } from './settings.js';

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
      const choice =
        known.length > 0 ? `Use one of ${known.join(', ')}` : 'This setup has no planes, so remove the key';
      const remedy = guess ? `Did you mean ${guess}?` : choice;
      return { key: 'planes', problem: `there is no plane "${name}"`, remedy };
    });
}

/** The two limits that a plane has from its chip, and that its own keys can only tighten. */
const LOAD_LIMITS = [
  {
    key: 'voltageV',
    planeKey: 'max_bias',
    chipKey: 'bias.max',
    ofPlane: 'maxBiasV',
    ofChip: 'maxV',
    describe: describeV,
    words: ['beyond', 'be given'],
  },
  {
    key: 'complianceA',
    planeKey: 'max_leakage',
    chipKey: 'bias.max_leakage',
    ofPlane: 'maxLeakageA',
    ofChip: 'maxLeakageA',
    describe: describeA,
    words: ['more than', 'draw'],
  },
] as const;

function checkLoadLimits(settings: KeithleySettings, planes: PlaneSetup[], { chips }: Setup): Problem[] {
  return LOAD_LIMITS.flatMap(({ key, planeKey, chipKey, ofPlane, ofChip, describe, words }) => {
    const asked = Math.abs(settings[key]);
    const exceeded = planes.filter((plane) => asked > plane[ofPlane]).sort((a, b) => a[ofPlane] - b[ofPlane]);
    if (exceeded.length === 0) return [];
    const limit = describe(exceeded[0][ofPlane]);
    const problem = `${describe(settings[key])} is ${words[0]} the ${limit} that ${exceeded[0].geometry.name} may ${words[1]}`;
    const capped = exceeded.find(({ chip }) => asked > chips[chip].bias[ofChip]);
    if (!capped) {
      const keys = exceeded.map(({ geometry }) => `${geometry.name}.${planeKey}`).join(' and ');
      return { key, problem, remedy: `Stay within ${limit}, or raise ${keys} if the sensor allows` };
    }
    const { chip, geometry } = capped;
    const remedy =
      `Stay within ${limit}. No setup can go beyond the ${describe(chips[chip].bias[ofChip])} of ${chip}: ` +
      `if your sensor is made for more, ${changingChipFile(geometry.name, chip, `raise ${chipKey}`)}`;
    return { key, problem, remedy };
  });
}

/** Sensors on one output share its voltage, and any one of them may draw all of its current. */
export function checkBias(device: DeviceSetup<KeithleySettings>, setup: Setup, instrumentMaxV: number): Problem[] {
  const { name, settings } = device;
  const { voltageV, overvoltageV = Infinity } = settings;
  const problems = checkPlaneNames(settings.planes, setup);
  const supplied = suppliedPlanes(settings.planes, setup);
  const unrated = supplied.find(({ chip }) => lacksBias(setup.chips[chip]));
  if (unrated) {
    const { chip, geometry } = unrated;
    problems.push({
      key: 'planes',
      problem: `${geometry.name} cannot be biased, because the file of ${chip} gives no bias limits`,
      remedy: `List in ${name}.planes only the planes that it biases. If ${geometry.name} is one, ${addingBias(geometry.name, chip)}`,
    });
  }
  const planes = supplied.filter(({ chip }) => !lacksBias(setup.chips[chip]));
  const reversed = planes.find(({ chip }) => voltageV * biasSign(setup, chip) < 0);
  if (reversed) {
    const problem = `${describeV(voltageV)} would bias ${reversed.geometry.name} (${reversed.chip}) forwards`;
    const remedy = planes.every(({ chip }) => voltageV * biasSign(setup, chip) < 0)
      ? `Give a ${voltageV > 0 ? 'negative' : 'positive'} voltage`
      : `Its planes need opposite signs, so list those of one sign in ${name}.planes and give the rest another supply`;
    problems.push({ key: 'voltageV', problem, remedy });
  }
  problems.push(...checkLoadLimits(settings, planes, setup));
  if (Math.abs(voltageV) > instrumentMaxV) {
    const problem = `this supply reaches only ${describeV(instrumentMaxV)}`;
    problems.push({ key: 'voltageV', problem, remedy: 'Lower the voltage, or use another supply' });
  }
  if (Math.abs(voltageV) > overvoltageV) {
    const problem = `${describeV(voltageV)} is beyond the overvoltage protection of ${describeV(overvoltageV)}`;
    problems.push({ key: 'voltageV', problem, remedy: `Stay within it, or raise ${name}.overvoltage` });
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
