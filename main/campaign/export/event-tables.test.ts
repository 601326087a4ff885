import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { exportRequestSchema } from '../../../common/review/review.js';
import { sum } from '../../../common/statistics/sum.js';
import { runCommand } from '../../cli/cli.fixture.js';
import { liveEngine } from '../../control/live-engine.fixture.js';
import { readTree } from '../../formats/root/writing/jsroot.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { writeExport } from './write-export.js';

/** Half of the DUT is masked during the run. */
async function recorded() {
  const engine = await liveEngine({ changes: { 'pipeline.misalignment': '1mm' } });
  await engine.command('take-data');
  await engine.untilTracks(100);
  const add = Array.from({ length: 32 * 40 }, (_, pixel) => pixel).filter((pixel) => pixel % 32 < 16);
  await engine.api.masks.edit.mutate({ plane: 'dut', kind: 'analysis', reason: 'noisy', add });
  await engine.untilTracks((await engine.snapshot()).acquisition.summary.tracks + 100);
  const { summary } = (await engine.stop()).acquisition;
  const out = scratchFolder();
  const exported = async (what, format, source = 'run/1') => {
    const path = join(out, `${what}.${format}`);
    return { path, notes: await writeExport(engine.folder, exportRequestSchema.parse({ what, format, source }), path) };
  };
  return { ...engine, summary, out, exported };
}

it("gives the rows of a run's efficiency, each under the conditions of its time", async () => {
  const { summary, exported, root, out } = await recorded();
  const { path, notes } = await exported('dut', 'root');
  const rows = await readTree(path, 'dut');
  const { matched, total } = summary.planes[2].efficiency;
  expect(notes).toEqual([`${summary.tracks} rows.`]);
  expect([sum(rows.matched.filter((_, row) => rows.in_acceptance[row])), sum(rows.in_acceptance)]).toEqual([
    matched,
    total,
  ]);
  const pixels = await readTree((await exported('dut-pixels', 'root')).path, 'dut_pixels');
  expect(pixels.track).toEqual(rows.track.flatMap((track, row) => Array(rows.size[row]).fill(track)));
  expect(Math.min(...pixels.column)).toBeLessThan(15);

  await runCommand(root, 'replay', '1', '--backend', 'cpu', '--dut-pixels-out', join(out, 'replayed.root'));
  expect(await readTree(join(out, 'replayed.root'), 'dut_pixels')).toEqual(pixels);

  const gainPath = join(out, 'gain.csv');
  writeFileSync(gainPath, 'column,row,gain\n0,0,60\n');
  await runCommand(root, 'replay', '1', '--backend', 'cpu', '--calibration', gainPath);
  const notesOfCalibrated = async () => (await exported('dut', 'csv', 'analysis/2')).notes.join(' ');
  expect(await notesOfCalibrated()).not.toContain('has changed');
  writeFileSync(gainPath, 'column,row,gain\n0,0,70\n');
  expect(await notesOfCalibrated()).toContain('The calibration file of dut has changed');
});

it('says when the rows differ from the stored result, and refuses a table that the planes cannot give', async () => {
  const { api, exported, root, out } = await recorded();
  const [geometry, hits] = [(await exported('geometry', 'conf')).path, (await exported('hits', 'csv')).path];
  const analyze = (...words) =>
    runCommand(root, 'analyze', 'telescope', '--geometry', geometry, '--set', 'misalignment=1mm', hits, ...words);
  await analyze();
  writeFileSync(geometry, readFileSync(geometry, 'utf8').replace(/role = "?dut"?\n/, ''));
  expect((await exported('dut', 'h5', 'analysis/1')).notes.join(' ')).not.toContain('stored result');
  writeFileSync(hits, readFileSync(hits, 'utf8').replace(/^dut,.*\n/gm, ''));
  expect((await exported('dut', 'h5', 'analysis/1')).notes).toContainEqual(
    expect.stringMatching(/^The table has 0 matched tracks at dut, but the stored result has [1-9]/),
  );

  await analyze();
  const refusedOf = async (source) => (await api.runs.refusedTables.query({ source })).map(({ what }) => what);
  expect([await refusedOf('run/1'), await refusedOf('analysis/2')]).toEqual([[], ['dut', 'dut-pixels']]);
  await expect(exported('dut', 'csv', 'analysis/2')).rejects.toThrow('no plane is a DUT');
  expect(await analyze('--dut-out', join(out, 'none.csv'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no plane is a DUT'),
  });
});
