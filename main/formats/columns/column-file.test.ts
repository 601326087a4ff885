import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test-data.fixture.js';
import { ColumnWriter, openHdf5 } from './column-file.js';

it('keeps integers whole, and marks a missing one', async () => {
  const path = join(scratchFolder(), 'table.h5');
  const columns = ['<q', '<i', '<h', '<I', '<f'].map((type) => ({ name: type[1], type }));
  const writer = new ColumnWriter(await openHdf5(path, 'w'), 'table', columns);
  writer.add([2 ** 52 + 1, -(2 ** 31), -300, 2 ** 32 - 1, 0.5]);
  writer.add(columns.map(() => NaN));
  writer.close({});
  const file = await openHdf5(path, 'r');
  expect(columns.map(({ name }) => [...file.get(`table/${name}`).value])).toEqual([
    [2n ** 52n + 1n, -1n],
    [-(2 ** 31), -1],
    [-300, -1],
    [2 ** 32 - 1, 0],
    [0.5, NaN],
  ]);
  file.close();
});
