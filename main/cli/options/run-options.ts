import type { ParameterChange } from '../../../common/setup/setup.js';
import { type Command, Option } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { type RunLimits, runLimitsSchema } from '../../../common/runs/runs.js';
import { parseQuantity } from '../../../common/parameters/units.js';
import { wholeNumber } from './options.js';

export interface LimitOptions {
  duration?: string;
  events?: number;
  size?: string;
}

export const forceOption = (): Option => new Option('--force', 'take control over from whoever holds it');

export function addLimitOptions(command: Command): Command {
  return command
    .option('--duration <t>', 'end the run after this long, such as 5s or 10min')
    .option('--events <n>', 'end the run after this many events', wholeNumber(1, 1e15))
    .option('--size <bytes>', 'end the run when its raw file is this large, such as 2GB');
}

/** Undefined if none is given, so that the setup's limits hold. */
export function limitsOf({ duration, events, size }: LimitOptions): RunLimits | undefined {
  if (duration === undefined && events === undefined && size === undefined) return undefined;
  const { data, error } = runLimitsSchema.safeParse({
    maxDurationS: duration === undefined ? undefined : parseQuantity(duration, 's', '--duration'),
    maxEvents: events,
    maxSizeB: size === undefined ? undefined : parseQuantity(size, 'B', '--size'),
  });
  if (!error) return data;
  if (error.issues[0].path[0] === 'maxSizeB')
    throw new InputError('--size', `${size} is out of range`, 'Give 1kB to 1000TB');
  throw new InputError('--duration', `${duration} is out of range`, 'Give 10ms to 2777h');
}

export function changeOf(assignment: string): ParameterChange {
  const at = assignment.indexOf('=');
  if (at < 1) throw new InputError(assignment, 'not an assignment', 'Write PATH=VALUE, such as dut.threshold=0.72V');
  return { path: assignment.slice(0, at).trim(), value: assignment.slice(at + 1) };
}
