import type { Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth, Fault } from '../../../common/setup/simulation.js';

export const LOOPBACK = '127.0.0.1';

/** The emulated devices of one setup, in this process or in a child. */
export interface Emulators {
  /** The port on loopback of each device, by its name. */
  readonly ports: Readonly<Record<string, number>>;
  /** The setup with the emulators' hosts and ports filled in. */
  addressed(setup: Setup): Setup;
  /** Follows `[simulation]` and the planes' positions. Other devices or planes need new emulators. */
  update(setup: Setup): Promise<void>;
  /** Replaces a fault of the same kind and subject. Rejects with an `InputError` if the subject is unknown. */
  inject(fault: Fault): Promise<void>;
  /** Ends the faults of this kind and subject; without a subject all of the kind; without an argument all. */
  clear(fault?: Partial<Fault> & Pick<Fault, 'kind'>): Promise<void>;
  /** `pixelsOf` names a plane whose per-pixel truth is wanted too. */
  truth(options?: { pixelsOf?: string }): Promise<EmulatorTruth>;
  /** The system's numbers of the threads that will busy-wait during a run. */
  busyThreadIds?(): Promise<number[]>;
  close(): Promise<void>;
}

export function withPorts(setup: Setup, ports: Emulators['ports']): Setup {
  const devices = setup.devices.map((device) =>
    Object.hasOwn(ports, device.name)
      ? { ...device, settings: { ...device.settings, host: LOOPBACK, port: ports[device.name] } }
      : device,
  );
  return { ...setup, devices };
}
