import { beforeEach, expect, test } from 'vitest';
import { eventually, liveEngine } from '../live-engine.fixture.js';
import { hurryClock } from '../../runtime/clock.fixture.js';

beforeEach(hurryClock);

test('a mask edit keeps its reason and author, and its undo leaves later edits alone', async () => {
  const { api } = await liveEngine();
  const edit = (change) => api.masks.edit.mutate({ plane: 'dut', kind: 'analysis', reason: 'noisy', ...change });
  const masks = async () => {
    const { chipMask, geometry } = (await api.setups.get.query()).setup.planes[2];
    return { chip: chipMask, analysis: geometry.maskedPixels };
  };
  await edit({ add: [5] });
  const rows = await edit({ add: Array.from({ length: 64 }, (_, pixel) => pixel), reason: 'rows', author: 'night' });
  await edit({ add: [700] });
  await edit({ add: [9], kind: 'chip' });
  await api.masks.undo.mutate({ id: rows.id });
  expect(await masks()).toEqual({ chip: [9], analysis: [5, 700] });
  expect((await api.masks.history.query({ plane: 'dut' }))[3]).toMatchObject({ reason: 'rows', author: 'night' });

  await expect(api.masks.undo.mutate({ id: rows.id })).rejects.toThrow('like that already');
  await expect(edit({ add: [32 * 40] })).rejects.toThrow('there is no pixel 1280');
  await expect(edit({ add: [1], plane: 'dutt' })).rejects.toThrow('Try dut');
  await expect(edit({ add: [1], reason: '' })).rejects.toThrow('Give a reason');
  expect(await api.masks.history.query({ plane: 'dut' })).toHaveLength(5);
});

test('a hot pixel is suggested, the beam spot is not, and masking it reaches the chip during the run', async () => {
  const { api, command, inject, snapshot, stop } = await liveEngine();
  await expect(api.masks.suggest.query({ plane: 'dut' })).rejects.toThrow('Take a run first');
  await command('take-data');
  await inject({ kind: 'hot-pixel', plane: 'dut', column: 3, row: 30, rateHz: 2000 });
  const pixel = 30 * 32 + 3;
  await eventually(async () => (await api.masks.suggest.query({ plane: 'dut' })).pixels).toMatchObject([{ pixel }]);
  await api.masks.edit.mutate({ plane: 'dut', kind: 'chip', add: [pixel], reason: 'hot' });
  const values = (await snapshot()).devices.flatMap((device) => device.values);
  expect(values.find(({ path }) => path === 'dut.chip_mask')).toMatchObject({ applied: 1, readBack: 1 });
  expect((await stop()).runEvents).toMatchObject([{ kind: 'setting', path: 'dut.chip_mask' }]);
}, 120_000);
