import { posix } from 'node:path';
import { InputError } from '../../../common/text/errors.js';
import { fieldsOf } from './fields.js';
import { type Hdf5, loadHdf5, type Metadata, openFile, readVaryingValues, unreadable } from './library.js';
import { NamedColumns, type StoredColumn } from './named-columns.js';

const MAX_OBJECTS = 10_000;

export interface Hdf5Contents {
  tables: NamedColumns[];
  /** The datasets and links that belong to no table, each with what it is. */
  others: string[];
}

/** A dataset of one dimension, or words for any other. */
function datasetAt(hdf5: Hdf5, fileId: bigint, name: string): Metadata | string | undefined {
  try {
    if ('filename' in hdf5.get_external_link(fileId, name)) return 'a link to another file';
    // A link within the file leads to something that is listed under its own name.
    if (hdf5.get_symbolic_link(fileId, name) || hdf5.get_type(fileId, name) !== hdf5.H5G_DATASET) return undefined;
    const metadata = hdf5.get_dataset_metadata(fileId, name);
    return metadata.shape?.length === 1 ? metadata : metadata.shape?.join(' × ') || 'one value';
  } catch (error) {
    return unreadable(name, error).problem;
  }
}

function contentsOf(hdf5: Hdf5, fileId: bigint, path: string): Hdf5Contents {
  const names = hdf5.get_names(fileId, '/', true);
  if (names.length > MAX_OBJECTS) {
    const problem = `the file holds ${names.length} groups and datasets, and the limit is ${MAX_OBJECTS}`;
    throw new InputError(path, problem, 'Copy the table of hits into a file of its own, as with h5copy');
  }
  const tables = new Map<string, StoredColumn[]>();
  const others: string[] = [];
  for (const dataset of names) {
    const found = datasetAt(hdf5, fileId, dataset);
    if (typeof found === 'string') others.push(`/${dataset} (${found})`);
    if (typeof found !== 'object') continue;
    const columns = fieldsOf(found).map((field) => ({ ...field, dataset, rowCount: found.shape![0] }));
    const { dir: group, base: name } = posix.parse(`/${dataset}`);
    if (found.compound_type) tables.set(`/${dataset}`, columns);
    else tables.set(group, [...(tables.get(group) ?? []), { ...columns[0], name }]);
  }
  return { tables: [...tables].map(([name, columns]) => new NamedColumns(hdf5, path, name, columns)), others };
}

/** What an HDF5 file holds. No row is read. */
export async function readContents(path: string): Promise<Hdf5Contents> {
  const hdf5 = await loadHdf5();
  const fileId = openFile(hdf5, path);
  try {
    return contentsOf(hdf5, fileId, path);
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    hdf5.close_file(fileId);
  }
}

/** The texts in an attribute of a group, if it has that attribute and no more than `maxCount` of them. */
export async function readTexts(
  path: string,
  group: string,
  name: string,
  maxCount: number,
): Promise<string[] | undefined> {
  const hdf5 = await loadHdf5();
  const fileId = openFile(hdf5, path);
  let pointers = 0;
  try {
    if (!hdf5.get_attribute_names(fileId, group).includes(name)) return undefined;
    const { vlen: isText, total_size: count } = hdf5.get_attribute_metadata(fileId, group, name);
    if (!isText || count > maxCount) return undefined;
    pointers = hdf5._malloc(4 * count);
    readVaryingValues(0, () => hdf5.get_attribute_data(fileId, group, name, BigInt(pointers)));
    const texts = Array.from(hdf5.HEAPU32.subarray(pointers / 4, pointers / 4 + count), (text) =>
      hdf5.UTF8ToString(text),
    );
    hdf5.reclaim_vlen_memory(fileId, group, name, BigInt(pointers));
    return texts;
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    hdf5._free(pointers);
    hdf5.close_file(fileId);
  }
}
