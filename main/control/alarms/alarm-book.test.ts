import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { needsAttention } from '../../../common/alarms/alarms.js';
import { AlarmStore } from '../../campaign/store/alarm-store.js';
import { connectionTo } from '../../campaign/store/connection.js';
import { SUPERVISION_SCHEMA } from '../../campaign/store/supervision-schema.js';
import { AlarmBook } from './alarm-book.js';

const NOON_MS = Date.UTC(2026, 0, 1, 12);
const HOUR_MS = 3_600_000;
const LINK = { code: 'link-lost', subject: 'hv', severity: 'error', what: 'It does not answer.', remedy: 'Check it.' };

function campaign() {
  const database = new Database(':memory:');
  database.exec(SUPERVISION_SCHEMA);
  const store = new AlarmStore(connectionTo(database));
  const open = () => new AlarmBook(store, { add: () => {} }, NOON_MS);
  const history = () => store.during(0, NOON_MS + 24 * HOUR_MS, 100).reverse();
  return { store, open, history, signatures: () => history().map(({ acknowledged }) => acknowledged?.by) };
}

function flap(book, times) {
  for (let step = 0; step < 2 * times; step++) book.update(step % 2 ? [] : [LINK], 1, NOON_MS + 1000 * step);
}

const onScreen = (book) => book.current(NOON_MS).map(({ id }) => id);

test('acknowledging a line acknowledges all its occurrences, and none returns at a restart', () => {
  const { open, signatures } = campaign();
  flap(open(), 3);
  const book = open();
  expect(onScreen(book)).toEqual([3]);
  book.acknowledge(3, 'night', NOON_MS + HOUR_MS);
  expect(signatures()).toEqual(['night', 'night', 'night']);
  expect(onScreen(open())).toEqual([]);
});

test('a superseded occurrence can be acknowledged, also twice, and its successor still waits', () => {
  const { open, signatures } = campaign();
  const book = open();
  flap(book, 3);
  book.acknowledge(2, 'day', NOON_MS + HOUR_MS);
  book.acknowledge(2, 'night', NOON_MS + HOUR_MS);
  expect(signatures()).toEqual(['day', 'day', undefined]);
  expect([onScreen(book), onScreen(open())]).toEqual([[3], [3]]);
  expect(() => book.acknowledge(4, 'day', NOON_MS)).toThrow('There is no alarm 4');
});

test('shelving an occurrence that has just been superseded shelves its line', () => {
  const book = campaign().open();
  flap(book, 2);
  book.shelve(1, 'day', HOUR_MS, NOON_MS);
  expect(book.current(NOON_MS)).toMatchObject([{ id: 2, shelvedUntilMs: NOON_MS + HOUR_MS }]);
});

test('occurrences that release 0.1.0 left behind an acknowledged one do not return', () => {
  const { store, open, signatures } = campaign();
  const left = (id, subject, by = undefined) => {
    const times = { sinceMs: NOON_MS + 10 * id, clearedAtMs: NOON_MS + 10 * id + 5, shelvedUntilMs: null };
    store.save({ ...LINK, ...times, id, subject, run: 1, acknowledged: by ? { by, atMs: times.clearedAtMs } : null });
  };
  [['hv'], ['lv'], ['stage'], ['hv'], ['hv', 'day'], ['lv', 'night'], ['lv']].forEach((row, at) =>
    left(at + 1, ...row),
  );
  expect(onScreen(open())).toEqual([7, 3]);
  expect(signatures()).toEqual(['day', 'night', undefined, 'day', 'day', 'night', undefined]);
});

test('when the clock is set back, no alarm ends before it began, and a shelf keeps its length', () => {
  const { open, history } = campaign();
  const book = open();
  const disk = { ...LINK, code: 'disk-space', severity: 'warning' };
  const shelved = { ...LINK, subject: 'lv' };
  book.update([LINK, disk, shelved], 1, NOON_MS, 0);
  book.shelve(3, 'day', 60_000, NOON_MS);
  const setBackMs = NOON_MS - 5 * HOUR_MS;
  book.update([{ ...disk, severity: 'error' }, shelved], 1, setBackMs + 1000, 1000);
  book.acknowledge(1, 'day', setBackMs + 2000);
  const [link, warning, onShelf] = history();
  expect([link.clearedAtMs, link.acknowledged.atMs, warning.clearedAtMs]).toEqual([NOON_MS, NOON_MS, NOON_MS]);
  expect([59_000, 61_000].map((afterMs) => needsAttention(onShelf, setBackMs + afterMs))).toEqual([false, true]);
});
