import { type Basket, readEmbeddedBasket } from './basket.js';
import { ByteReader, HAS_LENGTH } from './byte-reader.js';

const NEW_CLASS = 0xffff_ffff;
const KNOWN_CLASS = 0x8000_0000;
/** What is added to a position to refer to the object or class there. */
const REFERENCE_OFFSET = 2;
const IS_REFERENCED = 0x10;
const MAX_DEPTH = 64;
/** From ROOT 5.08 to 6.38. */
const TREE_VERSIONS = { first: 16, last: 20 };

export const TREE_CLASSES = ['TTree', 'TNtuple', 'TNtupleD'];

export interface Leaf {
  className: string;
  name: string;
  /** More than 1 for an array of fixed length. */
  length: number;
  valueBytes: number;
  isUnsigned: boolean;
  /** The leaf that tells how many values each entry has. */
  counter: Leaf | undefined;
}

export interface Branch {
  name: string;
  entryCount: number;
  leaves: Leaf[];
  branches: Branch[];
  /** In the order of their entries. */
  baskets: { firstEntry: number; position: number }[];
  /** Follows them. */
  embedded: Basket | undefined;
  /** Not empty if its baskets lie in another file. */
  fileName: string;
  /** For a branch that holds an object, or a member of one. `member` is negative for a whole object. */
  element?: { className: string; member: number; splitType: number; valueType: number };
}

export interface Tree {
  entryCount: number;
  branches: Branch[];
}

/** Reads the description of a tree: those members of ROOT's classes that tell where its values lie. */
export class TreeRecord extends ByteReader {
  /** Objects and names of classes, by the number with which later parts of the record refer to them. */
  private readonly known = new Map<number, unknown>();
  private depth = 0;

  constructor(
    bytes: Buffer,
    private readonly keyBytes: number,
  ) {
    super(bytes);
  }

  tree(className = 'TTree'): Tree {
    if (className !== 'TTree') return this.object(() => this.tree());
    return this.object((version) => {
      const { first, last } = TREE_VERSIONS;
      if (version < first || version > last)
        throw new Error(`TTree version ${version} is not one of ${first} to ${last}`);
      // Its name, and how it is drawn.
      for (let base = 0; base < 4; base++) this.skipObject();
      const entryCount = this.i64();
      // Sizes, weight and intervals.
      this.skip(44 + (version >= 17 ? 4 : 0) + (version >= 18 ? 8 : 0));
      const clusterRanges = version >= 19 ? this.u32() : 0;
      // Limits, and two arrays about the clusters of baskets.
      this.skip(version >= 18 ? 48 : 40);
      if (version >= 19) for (let array = 0; array < 2; array++) this.array(clusterRanges, () => this.i64());
      if (version >= 20) this.skipObject();
      return { entryCount, branches: this.list<Branch>(/^TBranch/) };
    });
  }

  private array(count: number, read: () => number): number[] {
    const values: number[] = [];
    if (this.u8() !== 0) while (values.length < count) values.push(read());
    return values;
  }

  private skipTObject(): void {
    this.skip(6);
    if (this.u32() & IS_REFERENCED) this.skip(2);
  }

  private name(): string {
    return this.object(() => {
      this.skipTObject();
      return this.text();
    });
  }

  /** A TObjArray, without its empty places. */
  private list<T>(classes: RegExp): T[] {
    return this.object(() => {
      this.skipTObject();
      this.text();
      const count = this.u32();
      this.skip(4);
      const items: T[] = [];
      for (let index = 0; index < count; index++) {
        const item = this.pointer<T>(classes);
        if (item) items.push(item);
      }
      return items;
    });
  }

  /** Nothing, an object that came earlier, or one that follows. */
  private pointer<T>(classes: RegExp): T | undefined {
    const reference = this.at + this.keyBytes + REFERENCE_OFFSET;
    const word = this.u32();
    // Only leaves are shared, so a corrupt reference cannot put a branch inside itself.
    if (word < HAS_LENGTH) return classes.test('TLeaf') ? (this.known.get(word) as T) : undefined;
    const end = this.at + word - HAS_LENGTH;
    const className = this.className(reference + 4);
    if (!classes.test(className) || ++this.depth > MAX_DEPTH) throw new Error('an object is out of place');
    let item: unknown;
    if (className === 'TBasket') item = readEmbeddedBasket(this);
    else if (className.startsWith('TBranch')) item = this.branch(className);
    else this.known.set(reference, (item = this.leaf(className)));
    this.depth--;
    this.skip(end - this.at);
    return item as T;
  }

  private className(reference: number): string {
    const tag = this.u32();
    if (tag !== NEW_CLASS) return String(this.known.get(tag - KNOWN_CLASS));
    const length = this.bytes.indexOf(0, this.at) - this.at;
    const name = this.bytes.toString('latin1', this.skip(length + 1), this.at - 1);
    this.known.set(reference, name);
    return name;
  }

  private leaf(className: string): Leaf {
    const common = (): Leaf => {
      const [name, length, valueBytes] = [this.name(), this.i32(), this.i32()];
      this.skip(5);
      return { className, name, length, valueBytes, isUnsigned: this.u8() !== 0, counter: this.pointer(/^TLeaf/) };
    };
    return this.object(() => this.object(common));
  }

  private branch(className: string): Branch {
    if (className === 'TBranch') return this.object((version) => this.plainBranch(version));
    return this.object((version) => {
      const branch = this.branch('TBranch');
      const element = { className: this.text(), member: -1, splitType: -1, valueType: -1 };
      if (className !== 'TBranchElement') return { ...branch, element };
      // The names of its parent and its container, a checksum, and the version of its class.
      this.text();
      this.text();
      this.skip(version >= 10 ? 6 : 8);
      return { ...branch, element: { ...element, member: this.i32(), splitType: this.i32(), valueType: this.i32() } };
    });
  }

  private plainBranch(version: number): Branch {
    const name = this.name();
    this.skipObject();
    this.skip(12);
    const basketCount = this.u32();
    this.skip(8);
    if (version >= 13) this.skipObject();
    this.skip(4);
    const capacity = this.u32();
    this.skip(4);
    const entryCount = this.i64();
    this.skip(version >= 11 ? 24 : 16);
    const [branches, leaves] = [this.list<Branch>(/^TBranch/), this.list<Leaf>(/^TLeaf/)];
    const embedded = this.list<Basket>(/^TBasket$/).at(-1);
    this.array(capacity, () => this.i32());
    const [firstEntries, positions] = [0, 1].map(() => this.array(capacity, () => this.i64()));
    const baskets = positions.slice(0, basketCount).map((position, at) => ({ position, firstEntry: firstEntries[at] }));
    return { name, entryCount, leaves, branches, baskets, embedded, fileName: this.text() };
  }
}
