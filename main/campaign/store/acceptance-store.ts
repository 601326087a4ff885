import type { Connection } from './connection.js';

/** An alignment's way into a setup, by the setup's versions. */
export interface Acceptance {
  id: number;
  alignment: number;
  setupBefore: number;
  setupAfter: number;
}

const OF_SETUP = `SELECT id, alignment, setup_before AS setupBefore, setup_after AS setupAfter
  FROM alignment_acceptances JOIN alignments ON version = alignment WHERE setup_name = ?`;

/** Which alignments were accepted, so that they can be undone in turn. */
export class AcceptanceStore {
  constructor(private readonly database: Connection) {}

  async add({ alignment, setupBefore, setupAfter }: Omit<Acceptance, 'id'>): Promise<void> {
    const insert = 'INSERT INTO alignment_acceptances (alignment, setup_before, setup_after) VALUES (?, ?, ?)';
    await this.database.writes.add([insert, alignment, setupBefore, setupAfter]);
  }

  /** The last one for a setup that has not been undone. */
  latest(setupName: string): Acceptance | undefined {
    return this.database
      .prepare<[string], Acceptance>(`${OF_SETUP} AND NOT is_undone ORDER BY id DESC LIMIT 1`)
      .get(setupName);
  }

  /** Those made by the time of a version of the setup, also if they were undone later. Newest first. */
  upTo(setupName: string, setupVersion: number): Acceptance[] {
    return this.database
      .prepare<[string, number], Acceptance>(`${OF_SETUP} AND setup_after <= ? ORDER BY id DESC`)
      .all(setupName, setupVersion);
  }

  async markUndone(id: number): Promise<void> {
    await this.database.writes.add(['UPDATE alignment_acceptances SET is_undone = 1 WHERE id = ?', id]);
  }
}
