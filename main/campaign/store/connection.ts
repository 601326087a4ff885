import type Database from 'better-sqlite3';
import { applyChanges } from './changes.js';
import { WriteQueue } from './write-queue.js';

/** What a store needs of the database: it reads at once, and its writes queue. */
export interface Connection {
  prepare: Database.Database['prepare'];
  writes: WriteQueue;
}

/** Writes on this thread, and waits for locks and the disk. Not for the thread that controls the detector. */
export function connectionTo(database: Database.Database): Connection {
  return {
    prepare: database.prepare.bind(database),
    writes: new WriteQueue((changes) => applyChanges(database, changes)),
  };
}

/** Numbers the rows of a table that only the campaign's owner adds to, so that none need be written to get its id. */
export function idCounter(database: Connection, table: string, column = 'id'): () => number {
  let last = database.prepare<[], number | null>(`SELECT max(${column}) FROM ${table}`).pluck().get() ?? 0;
  return () => ++last;
}
