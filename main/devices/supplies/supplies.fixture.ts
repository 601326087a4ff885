import { expect, onTestFinished, vi } from 'vitest';
import type { Setup } from '../../../common/setup/setup.js';
import type { ScpiServer } from '../../protocols/scpi/server.js';
import type { EmulatedOutput } from '../../simulation/supplies/emulated-output.js';
import type { Device, DeviceKind } from '../device.js';
import { SLOW_KINDS } from '../slow/kinds.js';
import { SUPPLY_KINDS } from './kinds.js';

export const never = (): AbortSignal => new AbortController().signal;
export const until = <Result>(check: () => Result): Promise<Result> =>
  vi.waitFor(check, { timeout: 20_000, interval: 5 });

export function kindOf(name: string): DeviceKind {
  return [...SUPPLY_KINDS, ...SLOW_KINDS].find(({ kind }) => kind === name)!;
}

/** As much of a setup as these drivers look at, with one device called `unit`. */
export function setupWith(kind: string, settings: object): Setup {
  return {
    planes: [
      { geometry: { name: 'plane0' }, chip: 'chip', maxBiasV: 120, maxLeakageA: 1e-4 },
      { geometry: { name: 'dut' }, chip: 'chip', maxBiasV: 90, maxLeakageA: 1e-5 },
    ],
    chips: { chip: { bias: { polarity: 'negative', maxV: 120, maxLeakageA: 1e-4 } } },
    devices: [{ name: 'unit', kind, settings: kindOf(kind).schema.parse(settings) }],
  } as unknown as Setup;
}

async function serve(emulator: ScpiServer): Promise<number> {
  onTestFinished(() => emulator.close());
  return emulator.listen();
}

export interface Bench {
  device: Required<Device>;
  changed(settings: object): Setup;
  /** A new driver for the same instrument, as after a restart of the engine. */
  restart(): Required<Device>;
  /** All that the instrument has been sent. */
  lines: string[];
}

export async function benchOf(emulator: ScpiServer, kind: string, settings: object): Promise<Bench> {
  const port = await serve(emulator);
  const lines: string[] = [];
  emulator.onLine = (line) => lines.push(line);
  const changed = (change: object): Setup => setupWith(kind, { port, timeoutS: 20, ...settings, ...change });
  const restart = (): Required<Device> => {
    const setup = changed({});
    const device = kindOf(kind).create(setup.devices[0], setup);
    onTestFinished(() => device.disconnect());
    return device as Required<Device>;
  };
  return { device: restart(), changed, restart, lines };
}

/** Leaves an instrument as somebody else might, and forgets how it got there. */
export function leave(
  emulator: { run(line: string): string | undefined },
  line: string,
  outputs: EmulatedOutput[],
): void {
  emulator.run(line);
  expect(emulator.run('SYST:ERR?'), line).toBe('0,"No error"');
  for (const { history } of outputs) history.length = 0;
}
