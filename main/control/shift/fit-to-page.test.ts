import { expect, test } from 'vitest';
import { fitToPage } from './fit-to-page.js';

const WARNING = `${'The cooling was looked at. '.repeat(20)}\nNever go beyond -60 V.`;

const list = (title, rows, seeAlso) => ({ title, columns: ['Text'], rows: rows.map((text) => [text]), seeAlso });
const runs = list('Runs', Array(200).fill('complete'), 'the run table');

test('a long plan and long notes stay whole, and the lists give way', () => {
  const plan = { title: 'Plan', columns: [], rows: [], remark: `${'Scan the threshold.\n'.repeat(12)}${WARNING}` };
  const [shownPlan, shownRuns, notes] = fitToPage([plan, runs, list('Notes', [WARNING], 'the logbook')]);
  expect(shownPlan.remark).toBe(plan.remark);
  expect(notes.rows).toEqual([[WARNING]]);
  // Of 62 lines, the plan takes 21, the note 10, and the heading and remark of the runs 4.
  expect(shownRuns.rows).toHaveLength(27);
  expect(shownRuns.remark).toBe('And 173 more: see the run table.');
});

test('notes that no page could hold run on, and leave the first page to the lists', () => {
  const [shownRuns, notes] = fitToPage([runs, list('Notes', Array(100).fill(WARNING), 'the logbook')]);
  expect(notes.rows).toEqual(Array(100).fill([WARNING]));
  expect(notes.remark).toBeUndefined();
  expect(shownRuns.rows).toHaveLength(58);
});
