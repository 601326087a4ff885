import type { DeviceSetup, Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, EmulatorTruth, FaultKind } from '../../../common/setup/simulation.js';

/** Speaks a device's real protocol, on loopback. */
export interface EmulatedServer {
  /** Returns the port; 0 takes any free one. */
  listen(port: number): Promise<number>;
  /** With these two, the device takes the fault `cut-link`. */
  cutLink?(): void;
  restoreLink?(): void;
  close(): Promise<void>;
}

/** A supply, as the sensors feel it. */
export interface EmulatedSupply {
  name: string;
  /** The true output of each channel. */
  voltagesV(): number[];
  /** The names of the planes that its first channel biases. */
  biases?: string[];
  /** The planes whose chips it powers. A readout sets `onSwitch`. */
  powers?: { planes: string[]; isOn(): boolean; onSwitch?: () => void };
}

/** What a source of data knows to have really happened. */
export type DataTruth = Omit<EmulatorTruth, 'suppliesV' | 'faults'>;

/** An emulated device, or something that several of them share, such as their beam. */
export interface SimulatedPart {
  /** The faults that it can play. */
  readonly faults?: readonly FaultKind[];
  readonly supply?: EmulatedSupply;
  /** The system's numbers of its threads that busy-wait during a run. The engine gives each a core. */
  readonly busyThreadIds?: number[];
  /** Called once, when every device is listening. */
  start?(): Promise<void> | void;
  /** Simulates up to the present, because the setup or the faults are about to change. */
  catchUp?(): void;
  /** Told of each new fault, for those that are over at once. */
  onFault?(fault: ActiveFault): void;
  /** Follows the world's setup, and the faults that hold. */
  update?(faults: readonly ActiveFault[]): Promise<void> | void;
  /** `pixelsOf` names a plane whose per-pixel truth is wanted too. */
  truth?(pixelsOf: string | undefined): DataTruth;
  close?(): Promise<void>;
}

export interface DeviceEmulator extends SimulatedPart {
  readonly server: EmulatedServer;
}

/** All that an emulator knows of its surroundings. */
export interface World {
  /** With its latest changes. */
  readonly setup: Setup;
  /** Those of the setup's devices that are emulated. An emulator must do without any other. */
  readonly devices: readonly DeviceSetup[];
  /** Emulators are made in their kinds' `order`, so a readout finds the supplies here. One may add a part to share. */
  readonly parts: SimulatedPart[];
}

/** The default export of the module that a device kind names as its `emulator`. An `InputError` refuses the setup. */
export type CreateEmulator<Settings = Record<string, unknown>> = (
  device: DeviceSetup<Settings>,
  world: World,
) => DeviceEmulator;

export const suppliesOf = ({ parts }: World): EmulatedSupply[] => parts.flatMap(({ supply }) => supply ?? []);
