import { expect, test } from 'vitest';
import { quantitiesOf } from '../../../common/procedures/scan-quantities.js';
import { scanTable } from '../../../common/procedures/scan-table.js';
import { proposeWorkingPoint } from '../../../common/procedures/working-point.js';
import { hurryClock } from '../../runtime/clock.fixture.js';
import { eventually } from '../live-engine.fixture.js';
import { scanningEngine } from './scans.fixture.js';

test("a scan shows each point's newest re-analysis on request, and keeps its online points", async () => {
  hurryClock();
  const { api, add, get, settled } = await scanningEngine();
  await settled(await add({ 'dut.threshold': '0.72V' }));
  const online = await settled(await add({ 'dut.threshold': '0.72V,0.73V' }, { tracks: 100 }));
  const { rows } = await api.runs.search.query({ search: 'scan/2', descending: false });
  expect(rows.map(({ run }) => run)).toEqual([2, 3]);
  const reanalyse = async (run, changes) => {
    const { id } = await api.runs.reanalyze.mutate({ run, changes });
    await eventually(async () => (await api.runs.reanalyses.query({ run })).at(-1)).toMatchObject({
      id,
      status: 'complete',
    });
    return api.scans.get.query({ id: 2, results: 'reanalysed' });
  };

  const [before, other] = online.points.map(({ result }) => result);
  const same = (await reanalyse(2, [])).points[0].result;
  expect(same.reanalysis).toEqual({ id: 1, description: 'as recorded' });
  expect([same.efficiency, same.noise, same.cuts]).toEqual([before.efficiency, before.noise, before.cuts]);

  const scan = await reanalyse(2, [{ path: 'match_x', value: '10um' }]);
  const [narrow, untouched] = scan.points.map(({ result }) => result);
  expect(narrow.efficiency.value).toBeLessThan(0.7 * before.efficiency.value);
  expect(narrow.cuts).toContain('match ±10');
  expect(narrow.figures).toEqual((await api.analysis.get.query({ id: 2 })).snapshot.figures);
  expect(untouched).toEqual(other);
  expect(quantitiesOf(scan)[0].caption).toContain('re-analysed: run 2');
  expect(proposeWorkingPoint(scan).reason).toContain('not all analysed in the same way');
  const table = scanTable(scan);
  expect(table.rows.map((row) => row[table.columns.indexOf('analysis')])).toEqual([2, null]);
  expect(await get(2)).toEqual(online);
});
