import type { SetupStore, StoredSetup } from '../../campaign/store/setup-store.js';
import { Refusal } from '../refusal.js';
import type { SetupControl } from '../setup-control.js';

/** Reads the open setup and its history. `Operation` and `Editing` change it. */
export class SetupVersions {
  constructor(
    private readonly store: SetupStore,
    private readonly setups: SetupControl,
  ) {}

  get current(): StoredSetup {
    return this.setups.current;
  }

  get(version: number): StoredSetup {
    const found = this.store.get(version);
    if (!found) throw new Refusal('not-found', `This campaign has no setup version ${version}.`);
    return found;
  }

  list(): ReturnType<SetupStore['list']> {
    return this.store.list();
  }

  /** Of the open setup, newest first. */
  alignments(): ReturnType<SetupStore['alignments']> {
    return this.store.alignments(this.current.name);
  }
}
