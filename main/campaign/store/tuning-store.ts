import { promisify } from 'node:util';
import { deflate, inflateSync } from 'node:zlib';
import type { Tuning, TuningHeader, TuningResult } from '../../../common/procedures/tuning.js';
import { type Connection, idCounter } from './connection.js';
import { Unwritten } from './unwritten.js';

/** Tunings, with what they measured. */
export class TuningStore {
  private readonly nextId: () => number;
  private readonly unwritten = new Unwritten<TuningHeader>();

  constructor(private readonly database: Connection) {
    this.nextId = idCounter(database, 'tunings');
  }

  add(draft: Omit<TuningHeader, 'id'>): TuningHeader {
    const header = { ...draft, id: this.nextId() };
    this.save(header);
    return header;
  }

  save(tuning: TuningHeader): void {
    const json = JSON.stringify({ ...tuning, result: undefined });
    const written = this.database.writes.add([
      `INSERT INTO tunings VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET status = excluded.status, header_json = excluded.header_json`,
      ...[tuning.id, tuning.status, json],
    ]);
    this.unwritten.keep(tuning.id, JSON.parse(json) as TuningHeader, written);
  }

  /** `responses` are the hits of S-curves, by pixel and then by step. */
  async saveResult(id: number, result: TuningResult, responses?: Uint16Array): Promise<void> {
    const packed = responses ? await promisify(deflate)(responses, { level: 1 }) : null;
    void this.database.writes.add(['INSERT INTO tuning_results VALUES (?, ?, ?)', id, JSON.stringify(result), packed]);
  }

  get(id: number): Tuning | undefined {
    const row = this.database
      .prepare<[number], { header: string; result: string | null }>(
        `SELECT header_json AS header, result_json AS result
         FROM tunings LEFT JOIN tuning_results ON tuning = id WHERE id = ?`,
      )
      .get(id);
    const header = this.unwritten.get(id) ?? (row && (JSON.parse(row.header) as TuningHeader));
    return header && { ...header, result: JSON.parse(row?.result ?? 'null') as TuningResult | null };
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
    const written = this.database.prepare<[], string>('SELECT header_json FROM tunings').pluck().all();
    const all = [...written.map((json) => JSON.parse(json) as TuningHeader), ...this.unwritten.values];
    return [...new Map(all.map((header) => [header.id, header])).values()].sort((a, b) => b.id - a.id);
  }
}
