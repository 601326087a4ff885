import type { AcquisitionStatus, RunStatus } from './acquisition.js';
import type { AlarmRecord, Vitals } from '../alarms/alarms.js';
import type { DeviceStatus } from '../devices/devices.js';
import type { ProcedureProgress } from './procedures.js';
import type { RunEndReason, RunFlag, RunLimits } from './runs.js';
import type { ActiveFault } from '../setup/simulation.js';

/** In words for the screen. */
export const STATES = {
  unconfigured: { label: 'Unconfigured', meaning: 'The devices are read, but have not been set' },
  configuring: { label: 'Configuring', meaning: 'Settings are being written and verified' },
  configured: { label: 'Configured', meaning: 'The devices hold the setup; the supplies may be on or off' },
  'ramping-up': { label: 'Ramping up', meaning: 'The supplies are on their way to the working point' },
  starting: { label: 'Starting', meaning: 'The raw file opens and the devices start' },
  running: { label: 'Running', meaning: 'A run is being recorded' },
  stopping: { label: 'Stopping', meaning: 'Triggers stop, sources drain and the raw file closes' },
  'ramping-down': { label: 'Ramping down', meaning: 'The supplies are on their way to zero' },
  safe: { label: 'Safe', meaning: 'Every supply has been ramped down and switched off' },
  resetting: { label: 'Resetting', meaning: 'The links are being closed and opened again' },
  error: { label: 'Error', meaning: 'A command or the recording failed; voltages stay as they were' },
} as const;
export type RunState = keyof typeof STATES;
export const RUN_STATES = Object.keys(STATES) as RunState[];

interface CommandRule {
  label: string;
  does: string;
  from: readonly RunState[];
  /** The state while it works. */
  via: RunState;
  to: RunState;
}

/** The state table. The engine's commands, the console's buttons and the manual all follow from it. */
export const COMMANDS = {
  configure: {
    label: 'Configure',
    does: 'Writes and verifies every setting; never changes a voltage',
    from: ['unconfigured', 'configured', 'safe'],
    via: 'configuring',
    to: 'configured',
  },
  'ramp-up': {
    label: 'Ramp up',
    does: 'Switches the supplies on and ramps them to the working point',
    from: ['configured'],
    via: 'ramping-up',
    to: 'configured',
  },
  start: {
    label: 'Start run',
    does: 'Starts a run, if the pre-flight list passes',
    from: ['configured'],
    via: 'starting',
    to: 'running',
  },
  'take-data': {
    label: 'Take data',
    does: 'Does whatever is missing of configure, ramp-up and start',
    from: ['unconfigured', 'configured', 'safe'],
    via: 'starting',
    to: 'running',
  },
  stop: {
    label: 'Stop run',
    does: 'Ends the run and stores it; no further one rolls over',
    from: ['starting', 'running', 'stopping'],
    via: 'stopping',
    to: 'configured',
  },
  'ramp-down': {
    label: 'Ramp down',
    does: 'Stops a run, aborts a ramp, then ramps every supply down and switches it off',
    from: RUN_STATES,
    via: 'ramping-down',
    to: 'safe',
  },
  reset: {
    label: 'Reset',
    does: 'Clears an error and reopens the links; never changes a voltage',
    from: ['unconfigured', 'configured', 'safe', 'error'],
    via: 'resetting',
    to: 'unconfigured',
  },
} as const satisfies Record<string, CommandRule>;
export type RunCommand = keyof typeof COMMANDS;
export const RUN_COMMANDS = Object.keys(COMMANDS) as RunCommand[];

/** States in which nothing is under way, so that another setup can be loaded. */
export const RESTING_STATES: readonly RunState[] = ['unconfigured', 'configured', 'safe', 'error'];

function remedyIn(state: RunState): string {
  if (state === 'error') return 'Reset first';
  if (state === 'running') return 'Stop the run first';
  if (state === 'unconfigured' || state === 'safe') return 'Configure first';
  return `Wait until ${STATES[state].label.toLowerCase()} has ended`;
}

/** Why the table forbids a command; null if it allows it. */
export function whyNot(command: RunCommand, state: RunState): string | null {
  const rule: CommandRule = COMMANDS[command];
  if (rule.from.includes(state)) return null;
  if (command === 'stop') return 'No run is being taken.';
  return `"${rule.label}" is not possible in the state "${STATES[state].label}". ${remedyIn(state)}.`;
}

export interface PreflightItem {
  /** `disk`, or a device's name. */
  subject: string;
  check: string;
  /** Why a run should not start, with the remedy; null if it passes. */
  problem: string | null;
}

export interface ControlHolder {
  /** Compare it with `control.client` to see whether it is you. */
  clientId: number;
  name: string;
  sinceMs: number;
}

export interface CurrentRun {
  number: number;
  /** False: this is the last run that this engine took. */
  isActive: boolean;
  startedAtMs: number;
  elapsedS: number;
  limits: RunLimits;
  /** They came with its command, so those of the setup do not hold. */
  hasOwnLimits: boolean;
  flags: RunFlag[];
  endReason: RunEndReason | null;
}

export interface LastRun {
  number: number;
  status: RunStatus;
}

/** Everything that a screen shows live, but for histograms. Plain JSON. */
export interface ControlSnapshot {
  /** When it was made, in milliseconds since 1970. */
  atMs: number;
  state: RunState;
  /** What went wrong, in state `error`. */
  error: string | null;
  mode: 'LIVE' | 'SIMULATION';
  setup: { name: string; version: number };
  run: CurrentRun | null;
  /** The campaign's newest run, also one of an earlier engine. */
  lastRun: LastRun | null;
  /** Of `run`. */
  acquisition: AcquisitionStatus | null;
  devices: DeviceStatus[];
  preflight: PreflightItem[];
  /** Beam, rates, the planes' health and the disk. */
  vitals: Vitals;
  /** The most urgent first. */
  alarms: AlarmRecord[];
  holder: ControlHolder | null;
  /** A scan or a tuning. */
  procedure: ProcedureProgress | null;
  /** Injected into the emulators. */
  faults: ActiveFault[];
}

export interface CommandButton {
  command: RunCommand;
  label: string;
  isAllowed: boolean;
  /** Why not. */
  reason: string | null;
  /** Another client holds control: send the command with `force` to take it over in the same step. */
  needsTakeOver: boolean;
}

export function preflightProblems(preflight: readonly PreflightItem[]): string[] {
  return preflight.flatMap(({ problem }) => problem ?? []);
}

/** A command's button, as one client sees it. */
export function buttonFor(
  command: RunCommand,
  { state, preflight, holder }: Pick<ControlSnapshot, 'state' | 'preflight' | 'holder'>,
  clientId: number | null,
): CommandButton {
  const problems = command === 'start' ? preflightProblems(preflight) : [];
  const reason = whyNot(command, state) ?? (problems.join(' ') || null);
  const needsTakeOver = holder !== null && holder.clientId !== clientId;
  return { command, label: COMMANDS[command].label, isAllowed: reason === null, reason, needsTakeOver };
}
