import Database from 'better-sqlite3';
import { messageOf } from '../../../common/text/errors.js';

/** SQL and the values of its parameters. It is plain data, so that another process can run it. */
export type Statement = readonly [sql: string, ...values: unknown[]];
/** Stored all or not at all. */
export type Change = readonly Statement[];

export interface WriteFailure {
  /** Another program holds the database's write lock. */
  isHeld: boolean;
  message: string;
}

/** With a failure nothing was stored. Otherwise `refusals` says, for each change, why it can never be; null if it is. */
export type WriteOutcome = { failure: WriteFailure } | { refusals: (string | null)[] };

/** Trying such a change again would only hold up those behind it. */
function isOwnFault(error: unknown): boolean {
  return !(error instanceof Database.SqliteError) || /^SQLITE_(CONSTRAINT|ERROR|MISMATCH|TOOBIG)/.test(error.code);
}

export function failureOf(error: unknown): { failure: WriteFailure } {
  const isHeld = error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
  return { failure: { isHeld, message: messageOf(error) } };
}

/** Writes them in one transaction. It waits for the disk, and for a lock as long as the connection's timeout. */
export function applyChanges(database: Database.Database, changes: readonly Change[]): WriteOutcome {
  const prepared = new Map<string, Database.Statement>();
  const applyOne = (change: Change): void => {
    for (const [sql, ...values] of change) {
      if (!prepared.has(sql)) prepared.set(sql, database.prepare(sql));
      prepared.get(sql)!.run(...values);
    }
  };
  const refusalOf = (change: Change): string | null => {
    try {
      database.transaction(applyOne)(change);
      return null;
    } catch (error) {
      if (isOwnFault(error)) return messageOf(error);
      throw error;
    }
  };
  try {
    return { refusals: database.transaction(() => changes.map(refusalOf)).immediate() };
  } catch (error) {
    return failureOf(error);
  }
}
