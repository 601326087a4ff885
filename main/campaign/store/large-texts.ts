import { createHash } from 'node:crypto';
import type { Statement } from './changes.js';
import type { Connection } from './connection.js';

/** A step of `MIGRATIONS`: never edit it. */
export const LARGE_TEXT_SCHEMA = `
CREATE TABLE large_texts (
  digest TEXT PRIMARY KEY,  -- SHA-256; a JSON column has {"largeText": digest} in the text's place
  text   TEXT NOT NULL
) STRICT;`;

const MIN_CHARACTERS = 2 ** 18;

const digestIn = (value: unknown): string | undefined => {
  const digest = (value as { largeText?: unknown } | null)?.largeText;
  return typeof digest === 'string' ? digest : undefined;
};

/** Parses JSON from `LargeTexts` and leaves those texts out. */
export const withoutLargeTexts = (json: string): unknown =>
  JSON.parse(json, (_key, value: unknown) => (digestIn(value) ? undefined : value));

/** Stores a long text, such as a calibration table, once, however many setup versions and analyses hold it. */
export class LargeTexts {
  constructor(private readonly database: Connection) {}

  /** The `inserts` go into the same change as the JSON. */
  stringify(value: unknown): { json: string; inserts: Statement[] } {
    const inserts: Statement[] = [];
    const json = JSON.stringify(value, (_key, text: unknown) => {
      if (typeof text !== 'string' || text.length < MIN_CHARACTERS) return text;
      const digest = createHash('sha256').update(text).digest('hex');
      const isStored = this.database.prepare('SELECT 1 FROM large_texts WHERE digest = ?').get(digest);
      if (!isStored) inserts.push(['INSERT OR IGNORE INTO large_texts VALUES (?, ?)', digest, text]);
      return { largeText: digest };
    });
    return { json, inserts };
  }

  parse(json: string): unknown {
    // A reviver makes parsing several times slower.
    if (!json.includes('{"largeText":')) return JSON.parse(json);
    const texts = this.database.prepare<[string], string>('SELECT text FROM large_texts WHERE digest = ?').pluck();
    return JSON.parse(json, (_key, value: unknown) => {
      const digest = digestIn(value);
      return digest ? texts.get(digest) : value;
    });
  }
}
