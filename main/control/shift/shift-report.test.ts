import { beforeEach, expect, test } from 'vitest';
import { eventually } from '../live-engine.fixture.js';
import { scanningEngine } from '../scans/scans.fixture.js';
import { shiftReport } from './shift-report.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

beforeEach(hurryClock);

const rowsOf = ({ sections }, start) => sections.find(({ title }) => title.startsWith(start))?.rows;

test('a paused scan is listed with the settings that it holds, until it is aborted', async () => {
  const { api, add, set, untilAt } = await scanningEngine();
  const scans = async (span) => rowsOf(await api.logbook.report.query(span), 'Scans');
  const beforeMs = Date.now() - 1;
  const id = await add({ 'hv.voltage': '-40V,-20V', 'dut.threshold': '0.72V' }, { durationS: 1000 }, { name: 'Bias' });
  await untilAt('Point 1 of 2', 'collecting');
  await api.scans.pause.mutate({ id });
  // What a person has set since is no longer the scan's to put back.
  await set({ 'dut.threshold': '0.71V' });
  await eventually(scans, 10_000).toEqual([['1', 'Bias', 'paused', '0 of 2', 'hv.voltage at -40V (was -60V)']]);
  expect(await scans({ toMs: beforeMs })).toBeUndefined();
  await api.scans.abort.mutate({ id });
  await eventually(scans, 10_000).toBeUndefined();
});

function reportOf({ runs = [], versions = [] }) {
  const stores = {
    catalogue: { list: () => runs },
    setupStore: { list: () => versions },
    scanStore: { unfinished: () => [] },
    logbook: { list: () => [] },
    supervision: { alarmHistory: { during: () => [] }, trends: { read: () => ({ atMs: [], mean: [] }) } },
  };
  return shiftReport(stores, new Map(), { fromMs: 0, toMs: 1000 });
}

test('the steps of scans and tunings are not among the changed settings', () => {
  const versions = ['scan 12', 'Bea', 'tuning 3', 'scan expert'].map((author) => ({
    author,
    createdAtMs: 5,
    note: '',
  }));
  expect(rowsOf(reportOf({ versions }), 'Settings').map(([, by]) => by)).toEqual(['Bea', 'scan expert']);
});

test.each([[[]], [['sampled']]])('a shortened list keeps the runs that went wrong, among runs flagged %j', (flags) => {
  const odd = { 2: { status: 'incomplete' }, 3: { flags: ['supply-trip'] }, 4: { status: 'interrupted' } };
  const runs = Array.from({ length: 100 }, (_, index) => 100 - index).map((run) => ({
    ...{ run, status: 'complete', flags, startedAtMs: run, endedAtMs: run + 1, events: 1, tracks: 1 },
    ...odd[run],
  }));
  const shown = rowsOf(reportOf({ runs }), 'Runs').map(([run]) => Number(run));
  expect(shown.length).toBeLessThan(60);
  expect([...shown.slice(0, 2), ...shown.slice(-3)]).toEqual([100, 99, 4, 3, 2]);
});
