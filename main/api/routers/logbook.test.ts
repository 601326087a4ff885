import { expect, test, vi } from 'vitest';
import { reportPage } from '../../../common/logbook/report-page.js';
import { connect, servedCampaign } from '../served-campaign.fixture.js';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64');
const HOSTILE = `<img src=x onerror="alert('x')">'); DROP TABLE notes; -- 100%`;

async function openLogbook() {
  const served = await servedCampaign();
  return { ...served, logbook: connect(served.address, 'Day shift').api.logbook };
}

test('a note is stored whole with its plots, and found whatever its case', async () => {
  const { logbook } = await openLogbook();
  const { id } = await logbook.addPlot.mutate({ title: 'Hit map', pngBase64: PNG });
  await expect(logbook.add.mutate({ text: 'lost', plots: [id, 99] })).rejects.toThrow('no such plot');
  await logbook.add.mutate({ text: 'Kühlung ÜBERPRÜFT', plots: [id] });
  await logbook.add.mutate({ text: HOSTILE });

  const texts = async (search) => (await logbook.list.query({ search })).map(({ text }) => text);
  expect(await texts('')).toEqual([HOSTILE, 'Kühlung ÜBERPRÜFT']);
  expect(await texts('%')).toEqual([HOSTILE]);
  expect(await logbook.list.query({ search: 'überprüft' })).toMatchObject([
    { author: 'Day shift', run: null, plots: [{ id, title: 'Hit map' }] },
  ]);
  expect(await logbook.plot.query({ id })).toEqual({ pngBase64: PNG });
});

test('what is no note is refused', async () => {
  const { logbook } = await openLogbook();
  await expect(logbook.add.mutate({ text: ' \n' })).rejects.toThrow('needs a text or a plot');
  await expect(logbook.add.mutate({ text: 'x'.repeat(10_001) })).rejects.toThrow('at most 10000');
  await expect(logbook.add.mutate({ text: 'x', run: 4 })).rejects.toThrow('no run 4');
  await expect(logbook.addPlot.mutate({ title: 'page', pngBase64: btoa('<svg/>') })).rejects.toThrow('not a PNG');
  expect(await logbook.list.query()).toEqual([]);
});

test('a hand-over closes one report and opens the next, and notes stay text in its page', async () => {
  const { logbook, engine } = await openLogbook();
  const { shift } = engine.services;
  const earlier = (agoS, write) => {
    const nowMs = Date.now();
    const clock = vi.spyOn(Date, 'now').mockReturnValue(nowMs - 1000 * agoS);
    write();
    clock.mockRestore();
  };
  earlier(4000, () => shift.addNote('x', { text: 'of the shift before', plots: [] }));
  earlier(3600, () => shift.handOver('x', 'Day shift', ''));
  earlier(60, () => shift.addNote('x', { text: HOSTILE, plots: [] }));
  const { atMs } = await logbook.handOver.mutate({ to: '<b>Night shift', plan: 'Scan to 0.75 V' });
  await expect.poll(() => Date.now()).toBeGreaterThan(atMs + 1);

  const closed = await logbook.report.query({ toMs: atMs });
  expect(closed.title).toMatch(/Day shift to <b>Night shift$/);
  expect(closed.lost).toEqual([{ cause: 'No run', lostS: expect.closeTo(3600, -2) }]);
  expect(closed.sections.at(-1).rows.map((row) => row.at(-1))).toEqual([HOSTILE]);
  expect(reportPage(closed)).toContain('Scan to 0.75 V');
  expect(reportPage(closed)).not.toMatch(/<(img|b)\b/);

  const next = await logbook.report.query();
  expect(next.fromMs).toBe(atMs);
  expect(next.sections.at(-1).rows).toEqual([]);
});
