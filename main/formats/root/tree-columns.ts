import type { BinaryColumn, BinaryTable } from '../binary-tables/binary-table.js';
import { type CellType, NUMBER_BYTES, type NumberType } from '../binary-tables/cells.js';
import type { Branch, Leaf } from './tree-record.js';

/** A vector begins with its length in bytes, a version and the number of its elements. */
export const VECTOR_HEADER_BYTES = 10;

/** Bytes of an entry: so many, and so many more for each element of its arrays. */
interface Extent {
  fixedBytes: number;
  elementBytes: number;
}

/** A leaf or a vector, and where its values lie in the entries of its branch. */
export interface TreeColumn extends BinaryColumn {
  branch: Branch;
  isVector: boolean;
  entry: Extent;
  before: Extent;
}

const LEAF_TYPES: Record<string, NumberType | undefined> = {
  TLeafO: 'u8',
  TLeafB: 'i8',
  TLeafS: 'i16',
  TLeafI: 'i32',
  TLeafL: 'i64',
  TLeafG: 'i64',
  TLeafF: 'f32',
  TLeafD: 'f64',
};

/** Each type with the number that ROOT gives it as a member of a class, and its names in a vector. */
const CPP_TYPES: [type: CellType, codes: number[], names: string[]][] = [
  ['i8', [1], ['char', 'signed char']],
  ['u8', [11, 18], ['unsigned char', 'bool']],
  ['i16', [2], ['short']],
  ['u16', [12], ['unsigned short']],
  ['i32', [3, 6], ['int']],
  ['u32', [13], ['unsigned int']],
  ['i64', [4, 16], ['long', 'long long', 'Long64_t']],
  ['u64', [14, 17], ['unsigned long', 'unsigned long long', 'ULong64_t']],
  ['f32', [5], ['float']],
  ['f64', [8], ['double']],
  ['text', [], ['string', 'TString']],
];
/** The split types of a member of the objects in a TClonesArray or a vector. */
const IN_COLLECTION = [31, 41];
const NOTHING: Extent = { fixedBytes: 0, elementBytes: 0 };

/** The only column of its branch. */
function wholeBranch(branch: Branch, type: CellType, shape: 'value' | 'array' | 'vector'): TreeColumn {
  const bytes = type === 'text' ? 0 : NUMBER_BYTES[type];
  const before = { ...NOTHING, fixedBytes: shape === 'vector' ? VECTOR_HEADER_BYTES : 0 };
  const entry = shape === 'value' ? { ...NOTHING, fixedBytes: bytes } : { ...before, elementBytes: bytes };
  return { name: branch.name, type, isArray: shape !== 'value', isVector: shape === 'vector', branch, entry, before };
}

function elementColumn(branch: Branch): TreeColumn | undefined {
  const { className, member, splitType, valueType } = branch.element!;
  if (member >= 0) {
    const type = CPP_TYPES.find(([, codes]) => codes.includes(valueType))?.[0];
    if (!type) return undefined;
    if (IN_COLLECTION.includes(splitType)) return wholeBranch(branch, type, 'array');
    return splitType === 0 ? wholeBranch(branch, type, 'value') : undefined;
  }
  const element = /^(?:vector|ROOT::VecOps::RVec)<([\w ]+)[,>]/.exec(className)?.[1];
  const type = CPP_TYPES.find(([, , names]) => names.includes(element ?? className))?.[0];
  return type && wholeBranch(branch, type, element ? 'vector' : 'value');
}

function typeOf({ className, isUnsigned }: Leaf): NumberType | undefined {
  const type = LEAF_TYPES[className];
  return isUnsigned ? (type?.replace('i', 'u') as NumberType | undefined) : type;
}

/** The leaves of a branch lie side by side in each entry, so all must be understood to find one. */
function leafColumns(branch: Branch): TreeColumn[] {
  const { leaves } = branch;
  if (leaves.length === 1 && leaves[0].className === 'TLeafC') return [wholeBranch(branch, 'text', 'value')];
  const counters = new Set(leaves.flatMap(({ counter }) => counter ?? []));
  if (counters.size > 1 || !leaves.every((leaf) => typeOf(leaf) && leaf.length > 0)) return [];
  const entry = { ...NOTHING };
  return leaves.flatMap((leaf) => {
    const [type, before, isArray] = [typeOf(leaf)!, { ...entry }, leaf.counter !== undefined];
    entry[isArray ? 'elementBytes' : 'fixedBytes'] += leaf.length * NUMBER_BYTES[type];
    // An array of fixed length does not say which of its elements are hits.
    if (leaf.length > 1) return [];
    const name = leaves.length === 1 ? branch.name : `${branch.name}.${leaf.name}`;
    return { name, type, isArray, isVector: false, branch, entry, before };
  });
}

function describe({ element, leaves, fileName }: Branch): string {
  if (fileName !== '') return 'stored in another file';
  if (element) return element.member < 0 ? element.className : `a member of ${element.className}`;
  return leaves.some(({ length }) => length > 1) ? 'an array of fixed length' : 'leaves of another type';
}

function withDescendants(branches: Branch[]): Branch[] {
  return branches.flatMap((branch) => [branch, ...withDescendants(branch.branches)]);
}

/** The columns of a tree, which are its branches that hold numbers or text. */
export function columnsOf(branches: Branch[]): { columns: TreeColumn[] } & Pick<BinaryTable, 'otherColumns'> {
  const columns: TreeColumn[] = [];
  const otherColumns: BinaryTable['otherColumns'] = [];
  const namesakes = new Map<string, number>();
  for (const branch of withDescendants(branches)) {
    if (branch.branches.length > 0) continue;
    const found =
      branch.fileName !== '' ? [] : branch.element ? [elementColumn(branch) ?? []].flat() : leafColumns(branch);
    if (found.length === 0) otherColumns.push({ name: branch.name, type: describe(branch) });
    for (const column of found) {
      // Two branches may share a name, and columns are asked for by theirs.
      const count = (namesakes.get(column.name) ?? 0) + 1;
      namesakes.set(column.name, count);
      columns.push(count > 1 ? { ...column, name: `${column.name} (${count})` } : column);
    }
  }
  return { columns, otherColumns };
}
