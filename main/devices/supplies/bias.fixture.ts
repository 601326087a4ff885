import { expect } from 'vitest';
import type { EmulatedOutput } from '../../simulation/supplies/emulated-output.js';
import { KeithleyEmulator, type KeithleyOptions } from '../../simulation/supplies/keithley-emulator.js';
import { sensorLoad } from '../../simulation/supplies/loads.js';
import { benchOf } from './supplies.fixture.js';

const STEP_V = 5;
export const SETTINGS = { voltageV: -85, complianceA: 5e-6, rampRateVPerS: 5000, rampStepV: STEP_V };
export type Model = Omit<KeithleyOptions, 'load'>;
export const MODELS: Model[] = [
  { kind: 'keithley-2450', language: 'SCPI' },
  { kind: 'keithley-2450', language: 'SCPI2400' },
  { kind: 'keithley-2410' },
];

export async function bench(model: Model, settings: object = {}, breakdownV = 93) {
  const emulator = new KeithleyEmulator({ ...model, load: sensorLoad(() => ({ breakdownV })) });
  return { emulator, output: emulator.output, ...(await benchOf(emulator, model.kind, { ...SETTINGS, ...settings })) };
}

export function expectNoJump({ history }: EmulatedOutput, fromV: number): void {
  const voltages = [fromV, ...history.map(({ voltageV }) => voltageV)];
  const steps = voltages.slice(1).map((voltageV, index) => Math.abs(voltageV - voltages[index]));
  expect(Math.max(...steps)).toBeLessThanOrEqual(STEP_V + 0.002);
}
