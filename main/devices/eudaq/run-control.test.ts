import { expect, it } from 'vitest';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { exportEudaqRun } from '../../formats/eudaq/export-run.js';
import { readHits, scratchFiles } from '../../formats/hit-files.fixture.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { loadSetup, setupPath } from '../../setup/load-setup.js';
import { textWithFullPaths } from '../../setup/export-setup.js';
import { dirname, join } from 'node:path';

const PRESET = loadSetup('eudet-telescope');
const presetEngine = (changes = {}) =>
  liveEngine({
    setup: textWithFullPaths(PRESET, dirname(setupPath('eudet-telescope'))),
    changes: { 'trigger.deadline': '60s', 'run.drain_timeout': '20s', 'eudaq.patience': '20s', ...changes },
  });

it('takes, tracks, replays and exports runs of the preset, whose settings can be changed', async () => {
  const daq = await presetEngine();
  await daq.command('take-data');
  await daq.untilTracks(300);
  const { devices } = await daq.snapshot();
  expect(devices.map(({ name, state }) => `${name} ${state}`).slice(1)).toEqual([
    'dut running',
    'ni running',
    'tlu running',
  ]);
  const first = await daq.stop();
  const { particles } = await daq.truth();
  const { sources, summary, conditions } = first.acquisition;
  expect([first.status, conditions]).toEqual(['complete', []]);
  // The trigger unit starts last and stops first, so every producer has every trigger.
  expect(sources.map(({ source, sent, recorded }) => [source, sent, recorded])).toEqual(
    ['tlu', 'ni', 'dut'].map((name) => [name, particles, particles]),
  );
  expect(summary.tracks / particles).toBeGreaterThan(0.9);
  const efficiencyOf = ({ acquisition }) =>
    acquisition.summary.planes[3].efficiency.matched / acquisition.summary.planes[3].efficiency.total;
  expect(efficiencyOf(first)).toBeGreaterThan(0.97);

  const rawPath = join(daq.root, first.files[0]);
  const { id } = await daq.api.analysis.start.mutate({ source: { kind: 'run', rawPath }, backend: 'cpu' });
  await eventually(async () => (await daq.api.analysis.get.query({ id })).snapshot.phase).toBe('complete');
  expect((await daq.api.analysis.get.query({ id })).snapshot).toMatchObject({ summary, timing: 'triggered' });

  const exported: Uint8Array[] = [];
  expect(exportEudaqRun(rawPath, (bytes) => exported.push(bytes))).toEqual([]);
  expect(exported).toHaveLength(particles);
  const { hits, notes } = await readHits(scratchFiles(Buffer.concat(exported)), geometryOf(PRESET));
  expect(hits.filter(({ plane }) => plane === 6)).toHaveLength(summary.planes[6].hits);
  expect(notes).toContain(`${particles} events of the kind "PixelListEvent" have no decoder`);

  await daq.set({ 'eudaq.dut.THRESHOLD': 1000 });
  await daq.command('start');
  await daq.untilTracks(300);
  expect(efficiencyOf(await daq.stop())).toBeLessThan(0.7);
});

it('names a producer that misses a trigger or has a stuck bit, and pairs nothing wrongly', async () => {
  const daq = await presetEngine();
  await daq.command('take-data');
  await daq.untilTracks(50);
  await daq.inject({ kind: 'lost-packets', source: 'dut', packets: 1 });
  await eventually(daq.alarms).toContain('out-of-step/dut');
  await daq.inject({ kind: 'silent-plane', plane: 'plane2' });
  await eventually(daq.alarms).toContain('silent-plane/plane2');
  await daq.clear({ kind: 'silent-plane', plane: 'plane2' });
  await daq.untilTracks((await daq.snapshot()).acquisition.summary.tracks + 400);
  const { acquisition } = await daq.stop();
  expect(acquisition.conditions.map(({ what }) => what)).toEqual(['dut is out of step: it skipped 1 triggers.']);
  const { matched, total } = acquisition.summary.planes[3].efficiency;
  expect(matched / total).toBeGreaterThan(0.97);

  await daq.inject({ kind: 'stuck-sequence-bit', source: 'ni', bit: 2 });
  await daq.command('start');
  await eventually(async () => (await daq.snapshot()).acquisition.conditions[0]?.what).toMatch(
    /^ni .* repeated \d+ trigger numbers/,
  );
});
