import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { CampaignFolder } from './campaign-folder.js';
import { openDatabase } from './database.js';

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND = "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'unknown'";

function folderAt(...migrations) {
  const folder = new CampaignFolder(join(scratchFolder(), "beam's week"));
  openDatabase(folder, migrations).close();
  return folder;
}

function notesIn(database) {
  const notes = database.prepare('SELECT * FROM notes').all();
  database.close();
  return notes;
}

test('a new database is in WAL mode and needs no backup', () => {
  const folder = folderAt(FIRST);
  const database = new Database(folder.database);
  expect(database.pragma('journal_mode', { simple: true })).toBe('wal');
  expect(existsSync(folder.backups)).toBe(false);
  database.close();
});

test('an older database is backed up, then migrated', () => {
  const folder = folderAt(FIRST);
  expect(notesIn(openDatabase(folder, [FIRST, SECOND]))).toEqual([{ text: 'kept', author: 'unknown' }]);
  const [backup] = readdirSync(folder.backups);
  expect(notesIn(new Database(join(folder.backups, backup)))).toEqual([{ text: 'kept' }]);
});

test('a migration that fails leaves the database as it was', () => {
  const folder = folderAt(FIRST);
  expect(() => openDatabase(folder, [FIRST, SECOND, 'NOT SQL'])).toThrow(/syntax/);
  expect(notesIn(openDatabase(folder, [FIRST]))).toEqual([{ text: 'kept' }]);
});

test('a newer database is refused', () => {
  expect(() => openDatabase(folderAt(FIRST, SECOND), [FIRST])).toThrow(/newer Beamdesk.*format 2.*Update/);
});

test('a file that is no database is bad input', () => {
  const folder = new CampaignFolder(scratchFolder());
  writeFileSync(folder.database, 'plain text, long enough to be taken for a header');
  expect(() => openDatabase(folder)).toThrow(InputError);
});
