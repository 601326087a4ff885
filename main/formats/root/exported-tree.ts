import { z } from 'zod';
import { readExportedHits } from '../columns/column-hits.js';
import type { HitFormat } from '../hit-format.js';
import { MAX_FOUND_PLANES } from '../plane-finder.js';
import { ByteReader } from './byte-reader.js';
import { isRoot, RootFile } from './root-file.js';
import { TreeTable } from './tree-table.js';

/** A version and two words. */
const TOBJECT_BYTES = 10;
const namesSchema = z.array(z.string()).max(MAX_FOUND_PLANES);

/** Undefined for any other file, and for a damaged one: the reader of other programs' trees then says what is wrong. */
async function exportedIn(file: RootFile): Promise<{ table: TreeTable; names: string[] } | undefined> {
  const { keys, damage } = file.contents();
  const tree = keys.find(({ name, className }) => name === 'hits' && className === 'TTree');
  const planes = keys.find(({ name, className }) => name === 'planes' && className === 'TObjString');
  if (damage || !tree || !planes) return undefined;
  const table = await TreeTable.open(file, tree);
  try {
    const reader = new ByteReader((await file.record(planes.position)).bytes);
    const text = reader.object(() => {
      reader.skip(TOBJECT_BYTES);
      return reader.text();
    });
    const names = text.startsWith('["') ? namesSchema.parse(JSON.parse(text)) : undefined;
    return names && { table, names };
  } catch (error) {
    throw file.corrupt(`the names of the planes (byte ${planes.position})`, error);
  }
}

async function withFile<T>(path: string, use: (file: RootFile) => Promise<T>): Promise<T> {
  const file = new RootFile(path);
  return use(file).finally(() => file.close());
}

/** The ROOT files of `beamdesk export hits`, whose planes go by their names. */
export const exportedTreeHits: HitFormat = {
  name: 'Beamdesk ROOT',
  recognises: async (head, path) => isRoot(head) && (await withFile(path, exportedIn)) !== undefined,
  async read(paths, reading) {
    for (const [index, path] of paths.entries()) {
      const pause = (share: number): Promise<void> => reading.pause((index + share) / paths.length);
      await withFile(path, async (file) => readExportedHits((await exportedIn(file))!, reading, pause));
    }
  },
};
