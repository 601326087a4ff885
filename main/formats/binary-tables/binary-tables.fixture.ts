import { join } from 'node:path';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { packageRoot } from '../../runtime/paths.js';
import { hitsOf, planesNamed } from '../hit-files.fixture.js';
import { groupByFormat } from '../hit-formats.js';
import { openHitFiles } from '../open-hit-files.js';
import { SourceReader } from '../read-sources.js';

export const sample = (folder, name) => join(packageRoot, 'main/formats', folder, 'samples', name);

const optionsOf = ({ columns = [], buildBy }) => ({
  columns: [columns].flat(),
  building: buildingSchema.parse({ buildBy }),
});

/** Hits as [plane, column, row, charge, clock]. */
export async function readTable(paths, { planes = ['a'], geometry = planesNamed(...planes), ...options } = {}) {
  const source = await openHitFiles([paths].flat(), geometry, optionsOf(options));
  try {
    const hits = hitsOf(source.packets(), source.timing).map(({ plane, column, row, charge, time }) => [
      plane,
      column,
      row,
      charge,
      time,
    ]);
    return { timing: source.timing, notes: source.notes.join('\n'), damage: source.damage, hits };
  } finally {
    source.close();
  }
}

/** Without a geometry. */
export async function countHits(path, options = {}) {
  const reader = new SourceReader(undefined, optionsOf(options));
  try {
    const groups = await groupByFormat([path]);
    await reader.read(groups, [path]);
    return {
      format: groups[0].format.name,
      hits: Object.fromEntries(reader.planes.planes.map(({ name }, plane) => [name, reader.hitsOf(plane)])),
      events: reader.sources[0]?.eventCount,
      notes: reader.notes.join('\n'),
      damage: reader.damage.map(({ message }) => message),
    };
  } finally {
    reader.close();
  }
}

/** The number in the note that tells from where times are counted. */
export const originIn = (notes) => BigInt(/counted from (\d+) ns/.exec(notes)[1]);
