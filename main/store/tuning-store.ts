import { deflateSync, inflateSync } from 'node:zlib';
import type Database from 'better-sqlite3';
import type { Tuning, TuningHeader, TuningResult } from '../../common/tuning.js';

/** Tunings, with what they measured. */
export class TuningStore {
  constructor(private readonly database: Database.Database) {}

  add(draft: Omit<TuningHeader, 'id'>): TuningHeader {
    const id = this.database.prepare<[], number>('SELECT coalesce(max(id), 0) + 1 FROM tunings').pluck().get()!;
    this.database
      .prepare('INSERT INTO tunings VALUES (?, ?, ?)')
      .run(id, draft.status, JSON.stringify({ ...draft, id }));
    return { ...draft, id };
  }

  save(header: TuningHeader): void {
    const json = JSON.stringify({ ...header, result: undefined });
    this.database
      .prepare('UPDATE tunings SET status = ?, header_json = ? WHERE id = ?')
      .run(header.status, json, header.id);
  }

  /** `responses` are the hits of S-curves, by pixel and then by step. */
  saveResult(id: number, result: TuningResult, responses?: Uint16Array): void {
    const packed = responses ? deflateSync(responses, { level: 1 }) : null;
    this.database.prepare('INSERT INTO tuning_results VALUES (?, ?, ?)').run(id, JSON.stringify(result), packed);
  }

  get(id: number): Tuning | undefined {
    const row = this.database
      .prepare<[number], { header: string; result: string | null }>(
        `SELECT header_json AS header, result_json AS result
         FROM tunings LEFT JOIN tuning_results ON tuning = id WHERE id = ?`,
      )
      .get(id);
    return (
      row && { ...(JSON.parse(row.header) as TuningHeader), result: JSON.parse(row.result ?? 'null') as TuningResult }
    );
  }

  responses(id: number): Uint16Array | undefined {
    const packed = this.database
      .prepare<[number], Buffer | null>('SELECT responses FROM tuning_results WHERE tuning = ?')
      .pluck()
      .get(id);
    return packed ? new Uint16Array(new Uint8Array(inflateSync(packed)).buffer) : undefined;
  }

  /** Newest first. */
  list(): TuningHeader[] {
    return this.database
      .prepare<[], string>('SELECT header_json FROM tunings ORDER BY id DESC')
      .pluck()
      .all()
      .map((json) => JSON.parse(json) as TuningHeader);
  }
}
