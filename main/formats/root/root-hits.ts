import { InputError } from '../../../common/text/errors.js';
import type { TableFile } from '../binary-tables/binary-table.js';
import { tableReader } from '../binary-tables/table-reader.js';
import type { HitFormat } from '../hit-format.js';
import { isRoot, type Key, RootFile } from './root-file.js';
import { TREE_CLASSES } from './tree-record.js';
import { TreeTable } from './tree-table.js';

const MAX_TREES = 256;
const AS_A_FLAT_TREE = 'Write the hits as a TTree whose branches hold numbers, or vectors of numbers';

/** Throws for ROOT files that people may take for trees of hits. */
function checkKind(path: string, keys: Key[], trees: TreeTable[]): void {
  const ntuple = keys.find(({ className }) => className.endsWith('RNTuple'));
  if (ntuple && trees.length === 0)
    throw new InputError(path, `${ntuple.name} is an RNTuple, not a TTree`, AS_A_FLAT_TREE);
  if (trees.flatMap(({ classNames }) => classNames).some((name) => name.includes('corryvreckan::'))) {
    const problem = 'this is an output file of Corryvreckan, whose trees hold its own objects and are not flat';
    throw new InputError(path, problem, 'Give the files that Corryvreckan read, or write its pixels as a flat tree');
  }
}

async function openTrees(path: string): Promise<TableFile> {
  const file = new RootFile(path);
  try {
    const { keys, damage } = file.contents();
    const isTree = ({ className }: Key): boolean => TREE_CLASSES.includes(className);
    const treeKeys = keys.filter(isTree);
    if (treeKeys.length > MAX_TREES) {
      const problem = `the file holds ${treeKeys.length} trees, and the limit is ${MAX_TREES}`;
      throw new InputError(path, problem, 'Copy the tree of hits into a file of its own, as with rootcp');
    }
    const tables: TreeTable[] = [];
    for (const key of treeKeys) tables.push(await TreeTable.open(file, key));
    // A tree is described after its baskets, so a cut file has often lost that part.
    if (damage && tables.length === 0) throw damage;
    checkKind(path, keys, tables);
    const others = keys.filter((key) => !isTree(key)).map(({ name, className }) => `${name} (${className})`);
    return { path, word: 'tree', tables, others: damage ? [] : others, damage, close: () => file.close() };
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Flat trees, with a hit or an event to an entry. */
export const rootHits: HitFormat = {
  name: 'ROOT',
  recognises: isRoot,
  ...tableReader(openTrees),
};
