import type { DeviceStatus, Reading } from '../../common/devices/devices.js';
import type { Tone } from '../components/vocabulary.js';
import { formatFixed, formatQuantity, formatSpan, NO_VALUE } from '../format.js';

export const READING_STALE_AFTER_S = 5;

export interface BiasReading {
  label: string;
  tone?: Tone;
  voltage: string;
  leakage: string;
}

/** The bar has room for one bias: of several supplies it shows the highest voltage and the highest current. */
export function biasReading(devices: readonly DeviceStatus[], nowMs: number): BiasReading {
  const supplies = devices.filter(({ readings }) => readings.some(({ role }) => role === 'bias'));
  const largest = (role: Reading['role']): number | null =>
    supplies
      .flatMap(({ readings }) => readings.flatMap((reading) => (reading.role === role ? (reading.value ?? []) : [])))
      .sort((a, b) => Math.abs(b) - Math.abs(a))[0] ?? null;
  const biasV = largest('bias');
  const values = {
    voltage: biasV === null ? NO_VALUE : `${formatFixed(biasV, 1)} V`,
    leakage: formatQuantity(largest('leakage'), 'A'),
  };
  const ageS = Math.max(0, ...supplies.map(({ polledAtMs }) => (nowMs - (polledAtMs ?? nowMs)) / 1000));
  if (ageS > READING_STALE_AFTER_S || supplies.some(({ isConnected }) => !isConnected)) {
    return { ...values, label: `HV, ${formatSpan(ageS)} old`, tone: 'error' };
  }
  const isFaulty = supplies.some(({ conditions }) => conditions.some(({ severity }) => severity === 'error'));
  if (isFaulty) return { ...values, label: 'HV fault', tone: 'error' };
  const ramp = supplies.find((supply) => supply.ramp)?.ramp;
  if (ramp) return { ...values, label: `HV → ${formatFixed(ramp.toV, 0)} V`, tone: 'busy' };
  return { ...values, label: supplies.length > 1 ? `HV, top of ${supplies.length}` : 'HV' };
}
