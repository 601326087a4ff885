import { type Basket, readEmbeddedBasket } from './basket.js';
import { ByteReader, HAS_LENGTH } from './byte-reader.js';

export const NEW_CLASS = 0xffff_ffff;
const KNOWN_CLASS = 0x8000_0000;
/** What is added to a position to refer to the object or class there. */
export const REFERENCE_OFFSET = 2;
const IS_REFERENCED = 0x10;
const MAX_DEPTH = 64;
/** From ROOT 5.08 to 6.38. */
const TREE_VERSIONS = { first: 16, last: 20 };
/** Geant4 writes the layouts of ROOT 3, which count entries and bytes in float64. */
const GEANT4 = { treeVersion: 5, branchVersion: 8, elementVersion: 1 };

export const TREE_CLASSES = ['TTree', 'TNtuple', 'TNtupleD'];

export interface Leaf {
  className: string;
  name: string;
  /** More than 1 for an array of fixed length. */
  length: number;
  isUnsigned: boolean;
  /** The leaf that tells how many values each entry has. */
  counter: Leaf | undefined;
}

export interface Branch {
  name: string;
  entryCount: number;
  leaves: Leaf[];
  branches: Branch[];
  /** In the order of their entries. One without a position in the file is embedded in the tree's record. */
  baskets: { firstEntry: number; position: number; embedded: Basket | undefined }[];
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
      if ((version < first && version !== GEANT4.treeVersion) || version > last)
        throw new Error(`TTree version ${version} is not one of ${first} to ${last}`);
      // Its name, and how it is drawn.
      for (let base = 0; base < 4; base++) this.skipObject();
      const entryCount = version < first ? this.f64() : this.i64();
      if (version < first) this.skip(52);
      else this.skipSettings(version);
      return { entryCount, branches: this.list<Branch>(/^TBranch/) };
    });
  }

  private skipSettings(version: number): void {
    // Sizes, weight and intervals.
    this.skip(44 + (version >= 17 ? 4 : 0) + (version >= 18 ? 8 : 0));
    const clusterRanges = version >= 19 ? this.u32() : 0;
    // Limits, and two arrays about the clusters of baskets.
    this.skip(version >= 18 ? 48 : 40);
    if (version >= 19) for (let array = 0; array < 2; array++) this.array(clusterRanges, () => this.i64());
    if (version >= 20) this.skipObject();
  }

  private array(count: number, read: (mark: number) => number): number[] {
    const [values, mark] = [[] as number[], this.u8()];
    if (mark !== 0) while (values.length < count) values.push(read(mark));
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

  private list<T>(classes: RegExp): T[] {
    return this.places<T>(classes).filter((item) => item !== undefined);
  }

  /** A TObjArray. */
  private places<T>(classes: RegExp): (T | undefined)[] {
    return this.object(() => {
      this.skipTObject();
      this.text();
      const count = this.u32();
      this.skip(4);
      const items: (T | undefined)[] = [];
      while (items.length < count) items.push(this.pointer<T>(classes));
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
      const [name, length] = [this.name(), this.i32()];
      // The size of a value, an offset, and whether it has a range.
      this.skip(9);
      return { className, name, length, isUnsigned: this.u8() !== 0, counter: this.pointer(/^TLeaf/) };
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
      if (version > GEANT4.elementVersion) for (let name = 0; name < 2; name++) this.text();
      this.skip(version >= 10 ? 6 : version > GEANT4.elementVersion ? 8 : 4);
      return { ...branch, element: { ...element, member: this.i32(), splitType: this.i32(), valueType: this.i32() } };
    });
  }

  private plainBranch(version: number): Branch {
    const [name, isOld] = [this.name(), version <= GEANT4.branchVersion];
    this.skipObject();
    this.skip(12);
    const basketCount = this.u32();
    this.skip(isOld ? 4 : 8);
    if (version >= 13) this.skipObject();
    this.skip(4);
    const capacity = this.u32();
    this.skip(4);
    const entryCount = isOld ? this.f64() : this.i64();
    this.skip(version >= 11 ? 24 : 16);
    const [branches, leaves] = [this.list<Branch>(/^TBranch/), this.list<Leaf>(/^TLeaf/)];
    const embedded = this.places<Basket>(/^TBasket$/);
    this.array(capacity, () => this.i32());
    const firstEntries = this.array(capacity, () => (isOld ? this.i32() : this.i64()));
    const positions = this.array(capacity, (mark) => (isOld && mark === 1 ? this.u32() : this.i64()));
    const baskets = firstEntries.slice(0, basketCount + (embedded[basketCount] ? 1 : 0)).map((firstEntry, at) => ({
      firstEntry,
      position: at < basketCount ? positions[at] : 0,
      embedded: embedded[at],
    }));
    return { name, entryCount, leaves, branches, baskets, fileName: this.text() };
  }
}
