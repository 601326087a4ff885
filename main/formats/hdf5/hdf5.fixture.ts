import { join } from 'node:path';
import { scratchFolder } from '../../test-data.fixture.js';
import { openHdf5 } from '../columns/column-file.js';

/** Each group holds datasets by name: a typed array, or the settings of `create_dataset`, with `rows` to resize it to. */
export async function writeGroups(groups, attributes = {}) {
  const path = join(scratchFolder(), 'hits.h5');
  const file = await openHdf5(path, 'w');
  for (const [groupName, datasets] of Object.entries(groups)) {
    const group = groupName === '/' ? file : file.create_group(groupName);
    for (const [name, value] of Object.entries(attributes)) group.create_attribute(name, value);
    for (const [name, given] of Object.entries(datasets)) {
      const { rows, ...settings } = given.data ? given : { data: given };
      const dataset = group.create_dataset({ name, ...settings });
      if (rows) dataset.resize([rows]);
    }
  }
  file.close();
  return path;
}

/** Rows that are declared, but never written. */
export function unwritten(rows, chunkRows) {
  return { data: new Float64Array(0), shape: [0], maxshape: [null], chunks: [chunkRows], compression: 'gzip', rows };
}

export const numbers = (count, valueOf) => Float64Array.from({ length: count }, (_, index) => valueOf(index));
