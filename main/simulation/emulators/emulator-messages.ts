import type { Setup } from '../../../common/setup/setup.js';
import type { Emulators } from './emulators.js';

/** What the parent may ask of the child, `start` first. */
export interface EmulatorCalls extends Pick<Emulators, 'update' | 'inject' | 'clear' | 'truth'> {
  start(setup: Setup): Promise<Emulators['ports']>;
}

export interface EmulatorRequest {
  id: number;
  call: keyof EmulatorCalls;
  argument: unknown;
}

export interface EmulatorReply {
  id: number;
  result?: unknown;
  /** An `InputError` keeps its parts. */
  error?: string | { place: string; problem: string; remedy: string };
}
