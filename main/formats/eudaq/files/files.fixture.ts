import { buildingSchema } from '../../../../common/eudaq/eudaq.js';
import { scratchFiles } from '../../hit-files.fixture.js';
import { SourceReader } from '../../read-sources.js';
import { LIST_SCRIPT, sixPlanes } from '../eudaq.fixture.js';
import { eudaqHits, readEudaqFiles } from '../eudaq-hits.js';

/** What the reader makes of files, before any joining. A hit is given as "clock plane column". */
export async function readSources(paths: string[], options = {}) {
  const { script = LIST_SCRIPT, building = {}, threads = 0, pieceBytes = undefined, hasGeometry = true } = options;
  const reader = new SourceReader(hasGeometry ? sixPlanes(1024, 512) : undefined, {
    decoders: { 'my.js': script.replace(`chip = 'pixel'`, hasGeometry ? '$&' : `chip = 'My'`) },
    building: buildingSchema.parse(building),
    threads,
  });
  const format = { ...eudaqHits, read: (files, reading) => readEudaqFiles(files, reading, pieceBytes) };
  await reader.read([{ format, paths }], paths);
  const listOf = (store, textOf) =>
    Array.from(store.blocks(), (block) => Array.from({ length: block.count }, (_, at) => textOf(block, at))).flat();
  // The one that is named after the file only says which planes it lacks.
  const sources = reader.sources
    .filter(({ name }) => !name.endsWith('.csv'))
    .map((source) => {
      const { name, timing, covers, eventCount, origin, triggerTimeOriginNs } = source;
      const hits = listOf(
        source.hits,
        ({ doubles, words }, at) => `${doubles[2 * at]} ${words[4 * at + 3] & 15} ${words[4 * at + 2] >>> 16}`,
      );
      const times = listOf(source.triggerTimes, ({ doubles }, at) => [
        doubles[2 * at + 1],
        triggerTimeOriginNs + BigInt(doubles[2 * at]),
      ]);
      return { name, timing, covers, eventCount, origin, gaps: [...source.gaps], hits, times };
    });
  const planes = reader.planes.planes.map(({ name }, plane) => [name, reader.hitsOf(plane)]);
  reader.close();
  return { sources, planes, notes: reader.notes, damage: reader.damage.map(({ message }) => message) };
}

export const readEvents = (events: Uint8Array[], options = {}) =>
  readSources(scratchFiles(Buffer.concat(events)), options);
