import type { ControlHolder } from '../../common/runs/run-control.js';
import { Refusal } from './refusal.js';

/** One connection to the engine. */
export interface Client {
  readonly id: number;
  name: string;
  /** Its last requests may be carried out after it has left. */
  hasLeft?: () => boolean;
}

/** Who may command the detector: one client at a time. The others watch. */
export class ControlLock {
  private held?: { client: Client; holder: ControlHolder };

  constructor(private readonly announce: (message: string) => void) {}

  get holder(): ControlHolder | null {
    return this.held?.holder ?? null;
  }

  /** Every command calls this first, so control that is free needs no step of its own. */
  take(client: Client, force = false): void {
    const { id, name, hasLeft } = client;
    // A script's next command can arrive before the connection of its last one has finished closing.
    if (this.held?.client.hasLeft?.()) this.release(this.held.client);
    const { holder } = this;
    if (holder?.clientId === id && holder.name === name) return;
    const other = holder?.clientId === id ? null : holder;
    if (other && !force) {
      throw new Refusal('busy', `${other.name} holds control. Ask them to release it, or take it over (--force).`);
    }
    if (hasLeft?.()) return;
    this.held = { client, holder: { clientId: id, name, sinceMs: Date.now() } };
    this.announce(other ? `${name} took control over from ${other.name}` : `${name} took control`);
  }

  release({ id, name }: Client): void {
    if (this.holder?.clientId !== id) return;
    this.held = undefined;
    this.announce(`${name} released control`);
  }
}
