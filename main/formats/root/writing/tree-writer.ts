import { sum } from '../../../../common/statistics/sum.js';
import { ColumnSlice, type ColumnSpec, type ColumnType, type Provenance } from '../../columns/column-types.js';
import { bigEndian, ByteWriter } from './byte-writer.js';
import { RootFileWriter } from './file-writer.js';
import { RootNames, rootTitle } from './names.js';
import type { RootObject } from './object-writer.js';
import { compressed, COMPRESSION, FIRST_RECORD, keyBytesOf } from './record-writer.js';
import { DRAWING_STYLE, FILL_STYLE } from './style.js';

/** All branches begin a new basket at the same entry, so that ROOT can share the entries out among threads. */
const BASKET_ENTRIES = 2 ** 15;
const BASKET = { version: 3, suffixBytes: 19 };
/** ROOT takes a branch to have room for this many at least. */
const MIN_BASKETS = 10;

/** ROOT's letter for each type. A small one is unsigned. */
const LEAF_LETTERS: Record<ColumnType, string> = {
  '<B': 'b',
  '<H': 's',
  '<I': 'i',
  '<h': 'S',
  '<i': 'I',
  '<q': 'L',
  '<f': 'F',
  '<d': 'D',
};

/** As ROOT sets them in a new tree. */
const TREE_DEFAULTS = {
  ...{ fWeight: 1, fScanField: 25, fDefaultEntryOffsetLen: 1000 },
  ...{ fMaxEntries: 1e12, fMaxEntryLoop: 1e12, fAutoSave: -3e8, fEstimate: 1e6 },
};

interface Branch {
  name: string;
  letter: string;
  slice: ColumnSlice;
  baskets: { position: number; storedBytes: number }[];
  /** Of its baskets with their keys, before and after compression. */
  totalBytes: number;
  storedBytes: number;
}

function leafOf({ name, letter, slice }: Branch): RootObject {
  const sizes = { fLen: 1, fLenType: slice.values.BYTES_PER_ELEMENT, fIsUnsigned: Number(/[a-z]/.test(letter)) };
  return { className: `TLeaf${letter.toUpperCase()}`, fName: name, fTitle: name, ...sizes };
}

function branchOf(branch: Branch, leaf: RootObject, entries: number): RootObject {
  const { name, letter, slice, baskets } = branch;
  // After the last basket comes the place of the next, which has only its first entry.
  const places = Array.from({ length: Math.max(MIN_BASKETS, baskets.length + 1) }, (_, at) => baskets.at(at));
  return {
    className: 'TBranch',
    ...{ fName: name, fTitle: `${name}/${letter}`, ...FILL_STYLE, fLeaves: { items: [leaf] } },
    ...{ fCompress: COMPRESSION, fBasketSize: slice.values.byteLength },
    ...{ fEntries: entries, fEntryNumber: entries, fTotBytes: branch.totalBytes, fZipBytes: branch.storedBytes },
    ...{ fWriteBasket: baskets.length, fMaxBaskets: places.length },
    fBasketBytes: places.map((basket) => basket?.storedBytes ?? 0),
    fBasketEntry: places.map((_, at) => (at > baskets.length ? 0 : Math.min(entries, at * BASKET_ENTRIES))),
    fBasketSeek: places.map((basket) => basket?.position ?? 0),
  };
}

/** Writes a table as a ROOT file with one flat TTree, a basket at a time. */
export class TreeWriter {
  private readonly file: RootFileWriter;
  private readonly name: string;
  private readonly branches: Branch[];
  private entries = 0;
  private held = 0;

  constructor(path: string, name: string, specs: readonly ColumnSpec[]) {
    this.file = new RootFileWriter(path);
    this.name = new RootNames().take(name);
    const names = new RootNames();
    this.branches = specs.map(({ name, type }) => ({
      ...{ name: names.take(name), letter: LEAF_LETTERS[type], slice: new ColumnSlice(type, BASKET_ENTRIES) },
      ...{ baskets: [], totalBytes: 0, storedBytes: 0 },
    }));
  }

  add(row: readonly number[]): void {
    for (let column = 0; column < row.length; column++) this.branches[column].slice.set(this.held, row[column]);
    if (++this.held === BASKET_ENTRIES) this.flush();
  }

  close(provenance: Provenance): void {
    this.file.close(provenance, () => {
      if (this.held > 0) this.flush();
      this.file.add(this.tree(rootTitle(provenance.source)), this.name);
    });
  }

  private flush(): void {
    for (const branch of this.branches) this.appendBasket(branch);
    [this.entries, this.held] = [this.entries + this.held, 0];
  }

  private appendBasket(branch: Branch): void {
    const { values } = branch.slice;
    const record = bigEndian(values.subarray(0, this.held));
    const key = { className: 'TBasket', name: branch.name, title: this.name, directory: FIRST_RECORD };
    const totalBytes = keyBytesOf(key) + BASKET.suffixBytes + record.length;
    // The size of its buffer and of an entry, its entries, where they end, and that they are all of one size.
    const { bytes: suffix } = new ByteWriter()
      .integer(2, BASKET.version)
      .integer(4, totalBytes, values.BYTES_PER_ELEMENT, this.held, totalBytes)
      .integer(1, 0);
    const { position, storedBytes } = this.file.records.append({ ...key, suffix }, record, compressed(record));
    branch.baskets.push({ position, storedBytes });
    branch.totalBytes += totalBytes;
    branch.storedBytes += storedBytes;
  }

  private tree(title: string): RootObject {
    const { branches, entries } = this;
    const leaves = branches.map(leafOf);
    const fTotBytes = sum(branches.map(({ totalBytes }) => totalBytes));
    const fZipBytes = sum(branches.map(({ storedBytes }) => storedBytes));
    return {
      className: 'TTree',
      ...{ fName: this.name, fTitle: title, ...DRAWING_STYLE, ...TREE_DEFAULTS },
      ...{ fEntries: entries, fTotBytes, fZipBytes, fFlushedBytes: fZipBytes, fAutoFlush: BASKET_ENTRIES },
      fBranches: { items: branches.map((branch, at) => branchOf(branch, leaves[at], entries)) },
      fLeaves: { items: leaves },
    };
  }
}
