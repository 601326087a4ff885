import type { z } from 'zod';
import type { Reading } from '../../../common/devices/devices.js';
import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { DeviceKind } from '../device.js';
import { SUPPLY_KINDS } from '../supplies/kinds.js';
import { checkPlaneNames, type Problem } from '../supplies/limits.js';
import { ownSetup } from '../supplies/own-setup.js';
import { Gauge } from './gauge.js';
import { readingSchema, stageSchema, thermometerSchema, type ReadingSettings } from './settings.js';

const SLOW_ORDER = 5;

function checkReading(settings: ReadingSettings, warnBelowKey: string, setup: Setup): Problem[] {
  const { host, port, warnBelow = -Infinity, warnAbove = Infinity } = settings;
  const problems = checkPlaneNames(settings.planes, setup);
  if (warnBelow > warnAbove) {
    problems.push({ key: warnBelowKey, problem: 'the lower limit is above the upper one', remedy: 'Swap them' });
  }
  if (settings.scale === 0)
    problems.push({ key: 'scale', problem: 'zero hides the reading', remedy: 'Use 1 for none' });
  // Even a query can act: MEAS? switches a Keithley 2410 on. Emulators get addresses of their own.
  const isSupplyHere = ({ kind, settings: other }: DeviceSetup): boolean =>
    SUPPLY_KINDS.some((supply) => supply.kind === kind) && other.host === host && other.port === port;
  const supply = setup.simulation ? undefined : setup.devices.find(isSupplyHere);
  if (supply) {
    const problem = `${host}:${port} is the supply ${supply.name}`;
    problems.push({ key: 'port', problem, remedy: "Give this instrument's own host and port" });
  }
  return problems;
}

function slowKind<Schema extends z.ZodObject>(
  kind: Pick<DeviceKind<Schema>, 'kind' | 'title' | 'schema' | 'emulator'>,
  role: Reading['role'],
  warnBelowKey: string,
  generalize: (settings: z.output<Schema>) => ReadingSettings,
): DeviceKind<Schema> {
  return {
    ...kind,
    order: SLOW_ORDER,
    check: ({ settings }, setup) => checkReading(generalize(settings), warnBelowKey, setup),
    create: (device, setup) => new Gauge(device.name, role, (now) => generalize(ownSetup(device, now).settings), setup),
  };
}

export const SLOW_KINDS: DeviceKind[] = [
  slowKind(
    {
      kind: 'scpi-thermometer',
      title: 'SCPI thermometer',
      schema: thermometerSchema,
      emulator: 'main/simulation/slow/thermometer.js',
    },
    'temperature',
    'warnBelowDegC',
    (settings) => ({ ...settings, unit: 'degC', warnBelow: settings.warnBelowDegC, warnAbove: settings.warnAboveDegC }),
  ),
  slowKind(
    {
      kind: 'scpi-stage',
      title: 'Position of one axis of a SCPI stage',
      schema: stageSchema,
      emulator: 'main/simulation/slow/stage.js',
    },
    'position',
    'warnBelowMm',
    (settings) => ({ ...settings, unit: 'mm', warnBelow: settings.warnBelowMm, warnAbove: settings.warnAboveMm }),
  ),
  slowKind(
    {
      kind: 'scpi-reading',
      title: 'Any number read over SCPI',
      schema: readingSchema,
      emulator: 'main/simulation/slow/reading.js',
    },
    undefined,
    'warnBelow',
    (settings) => settings,
  ),
];
