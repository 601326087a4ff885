import type { ClientStatus } from '../../../common/api/coprocessor.js';
import { messageOf } from '../../../common/text/errors.js';
import { nowMs } from '../../runtime/clock.js';

/** Beyond this, the client that has been quiet for longest is forgotten. */
const MAX_CLIENTS = 256;
const MAX_NAME_LENGTH = 60;

type Entry = Omit<ClientStatus, 'idleS'> & { lastMs: number };

/** Counts each client's requests and what became of them. */
export class ClientBook {
  /** The most recent last. */
  private readonly entries = new Map<string, Entry>();

  async count(name: string | undefined, answer: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const entry = this.entryOf(name?.trim().slice(0, MAX_NAME_LENGTH) || 'Unnamed');
    const startMs = nowMs();
    entry.waiting++;
    try {
      const reply = await answer();
      entry.answered++;
      entry.totalTimeMs += nowMs() - startMs;
      return reply;
    } catch (error) {
      entry.refused++;
      entry.lastRefusal = messageOf(error);
      throw error;
    } finally {
      entry.waiting--;
      entry.lastMs = nowMs();
    }
  }

  status(): ClientStatus[] {
    return [...this.entries.values()].map(({ lastMs, ...entry }) => ({
      ...entry,
      idleS: entry.waiting > 0 ? 0 : (nowMs() - lastMs) / 1000,
    }));
  }

  private entryOf(name: string): Entry {
    const { entries } = this;
    const entry = entries.get(name) ?? {
      name,
      answered: 0,
      refused: 0,
      waiting: 0,
      totalTimeMs: 0,
      lastRefusal: null,
      lastMs: nowMs(),
    };
    entries.delete(name);
    entries.set(name, entry);
    if (entries.size > MAX_CLIENTS) entries.delete(entries.keys().next().value as string);
    return entry;
  }
}
