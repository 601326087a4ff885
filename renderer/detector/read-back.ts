import { type Chip, dacCode, dacVoltageV, thresholdHeightV } from '../../common/setup/chip.js';
import type { ControlledValue, DeviceStatus } from '../../common/devices/devices.js';
import { scaled } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo, ParameterValue } from '../../common/parameters/parameters.js';
import type { DeviceSetup, PlaneSetup, Setup } from '../../common/setup/setup.js';
import type { Tone } from '../components/vocabulary.js';
import { formatUnit, NO_VALUE } from '../format.js';

/** A measured value is never exactly the one set. */
const MEASURED_TOLERANCE = { share: 0.01, floorV: 0.1 };

export interface Held extends ControlledValue {
  isConnected: boolean;
}

export function heldValues(devices: readonly DeviceStatus[]): Map<string, Held> {
  return new Map(
    devices.flatMap(({ values, isConnected }) => values.map((value) => [value.path, { ...value, isConnected }])),
  );
}

export function formatValue(value: ParameterValue | null | undefined, unit = '', digits = 7): string {
  if (value === null || value === undefined) return NO_VALUE;
  if (typeof value !== 'number') return String(value);
  const shown = scaled(Number(value.toPrecision(digits)), unit);
  return `${String(shown.value).replace(/^-/, '−')} ${formatUnit(shown.unit)}`.trim();
}

/** Whether the hardware holds a setting, in a word. */
export function verdictOf(held: Held | undefined): { tone: Tone; word: string } {
  if (!held) return { tone: 'neutral', word: 'not read' };
  const { isConnected, applied, readBack, code, unit } = held;
  if (!isConnected) return { tone: 'error', word: 'no link' };
  if (applied === null) return { tone: 'neutral', word: 'not written' };
  if (held.isWriteOnly) return { tone: 'neutral', word: 'sent' };
  const isMeasured = code === undefined && typeof applied === 'number' && (unit === 'V' || unit === 'A');
  const isNear = (value: ParameterValue | null): boolean => {
    if (!isMeasured || typeof value !== 'number') return JSON.stringify(value) === JSON.stringify(applied);
    const floor = unit === 'V' ? MEASURED_TOLERANCE.floorV : 0;
    return Math.abs(value - applied) <= floor + MEASURED_TOLERANCE.share * Math.abs(applied);
  };
  if (isMeasured && !isNear(held.requested)) return { tone: 'warning', word: 'off target' };
  return isNear(readBack) ? { tone: 'good', word: 'verified' } : { tone: 'warning', word: 'differs' };
}

/** The threshold as the chip's DACs would make it. A height that is not positive is on the wrong side. */
export function thresholdOf(chip: Chip, thresholdV: number, baselineV: number): { code: number; heightMv: number } {
  const code = dacCode(chip.threshold, thresholdV);
  const appliedBaselineV = dacVoltageV(chip.baseline, dacCode(chip.baseline, baselineV));
  const heightV = thresholdHeightV(chip, dacVoltageV(chip.threshold, code), appliedBaselineV);
  return { code, heightMv: Number((1000 * heightV).toFixed(3)) };
}

/** The sensors on a bias supply; none for any other device. */
export function biasedPlanes({ settings }: DeviceSetup, { planes }: Setup): PlaneSetup[] {
  if (!('voltageV' in settings && 'complianceA' in settings)) return [];
  const names = (settings.planes ?? []) as string[];
  return planes.filter(({ geometry }) => names.length === 0 || names.includes(geometry.name));
}

/** A supply can give far more than its load can take, so the load's are the limits to show. */
export function withLoadLimits(parameter: ParameterInfo, device: DeviceSetup, setup: Setup): ParameterInfo {
  const { maxVoltageV } = device.settings;
  if (typeof maxVoltageV === 'number' && /\.voltage\d+$/.test(parameter.path))
    return { ...parameter, max: maxVoltageV };
  const sensors = biasedPlanes(device, setup);
  if (sensors.length === 0) return parameter;
  if (parameter.path.endsWith('.compliance')) {
    return { ...parameter, max: Math.min(...sensors.map(({ maxLeakageA }) => maxLeakageA)) };
  }
  if (!parameter.path.endsWith('.voltage')) return parameter;
  const limitV = Math.min(...sensors.map(({ maxBiasV }) => maxBiasV));
  const isNegative = setup.chips[sensors[0].chip].bias.polarity === 'negative';
  return { ...parameter, min: isNegative ? -limitV : 0, max: isNegative ? 0 : limitV };
}
