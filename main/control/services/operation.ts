import { COMMANDS, type ControlSnapshot, type RunCommand } from '../../../common/runs/run-control.js';
import type { RunLimits } from '../../../common/runs/runs.js';
import type { ParameterChange, Setup } from '../../../common/setup/setup.js';
import type { Fault } from '../../../common/setup/simulation.js';
import type { SetupDifference } from '../../setup/parameters.js';
import type { Client, ControlLock } from '../control-lock.js';
import { type Detector, needsEmulators } from '../detector.js';
import type { Announce, Monitor } from '../monitor.js';
import type { Sequencer } from '../procedures/sequencer.js';
import type { RunControl } from '../run-control.js';
import type { SetupControl } from '../setup-control.js';
import { ALARMING_DELAY_MS, type OwnedDatabase } from '../storage-watch.js';
import type { Transitions } from '../transitions.js';

/** For the reply alone: the supplies are off by then. */
const RAMP_DOWN_WRITE_WAIT_MS = 200;

/** With `force`, control is taken over from whoever holds it. */
type Forced<Request> = Request & { force?: boolean };

interface OperationParts {
  transitions: Transitions;
  control: RunControl;
  detector: Detector;
  setups: SetupControl;
  lock: ControlLock;
  sequencer: Sequencer;
  monitor: Monitor;
  writes: OwnedDatabase['writes'];
  announce: Announce;
  /** Shows a change at once. Never throws. */
  look: () => void;
  /** Whether the engine stays, and so reads real devices without waiting for a command. */
  isMonitoring: () => boolean;
}

/** Acts on the detector for the one client that holds control. */
export class Operation {
  constructor(private readonly parts: OperationParts) {}

  /** A supply is on its way to zero, on command or after a trip. */
  get isMakingSafe(): boolean {
    const { transitions, detector } = this.parts;
    return (
      transitions.state === 'ramping-down' ||
      detector.statuses.some(({ isConnected, ramp }) => isConnected && ramp?.toV === 0)
    );
  }

  takeControl(client: Client, force?: boolean): void {
    this.parts.lock.take(client, force);
  }

  releaseControl(client: Client): void {
    this.parts.lock.release(client);
  }

  /** A client that holds control goes on holding it under its new name. */
  rename(client: Client, name: string): void {
    client.name = name;
    if (this.parts.lock.holder?.clientId === client.id) this.takeControl(client);
  }

  async command(
    client: Client,
    { command, limits, force }: Forced<{ command: RunCommand; limits?: RunLimits }>,
  ): Promise<ControlSnapshot> {
    const { control, sequencer, writes, monitor, announce } = this.parts;
    // First, so that a command which cannot be carried out takes control from nobody.
    control.check(command);
    const { label } = COMMANDS[command];
    if (command !== 'stop' && command !== 'ramp-down') sequencer.refuseIfTaken(`"${label}" is not possible`);
    this.takeControl(client, force);
    sequencer.procedure?.giveWay(`${client.name} gave the command "${label}".`);
    announce('info', client.name, label);
    await control.command(command, limits);
    await writes.caughtUp(command === 'ramp-down' ? RAMP_DOWN_WRITE_WAIT_MS : ALARMING_DELAY_MS);
    return monitor.look();
  }

  async load(
    client: Client,
    { setup, note, force }: Forced<{ setup: Setup; note?: string }>,
  ): Promise<ControlSnapshot['setup']> {
    const { sequencer, setups, detector, isMonitoring } = this.parts;
    sequencer.refuseIfTaken('no setup can be opened');
    this.takeControl(client, force);
    const { name, version } = await setups.load(setup, client.name, note);
    if (isMonitoring() && !needsEmulators(setup)) await detector.connect(setup);
    return { name, version };
  }

  async set(
    client: Client,
    { changes, force }: Forced<{ changes: ParameterChange[] }>,
  ): Promise<{ version: number; differences: SetupDifference[] }> {
    const { setups, look } = this.parts;
    this.takeControl(client, force);
    const differences = await setups.set(changes, client.name);
    look();
    return { version: setups.current.version, differences };
  }

  async inject(client: Client, { fault, force }: Forced<{ fault: Fault }>): Promise<void> {
    const { detector, announce, look } = this.parts;
    this.takeControl(client, force);
    await detector.inject(fault);
    announce('info', client.name, `Injected the fault ${JSON.stringify(fault)}`);
    look();
  }

  async clear(client: Client, { fault, force }: Forced<{ fault?: Fault }>): Promise<void> {
    const { detector, announce, look } = this.parts;
    this.takeControl(client, force);
    await detector.clear(fault);
    announce('info', client.name, fault ? `Cleared the fault ${fault.kind}` : 'Cleared all faults');
    look();
  }
}
