import { NEW_CLASS, REFERENCE_OFFSET } from '../tree-record.js';
import { bigEndian, ByteWriter } from './byte-writer.js';
import { CLASSES, type Member, NUMBER_TYPES } from './classes.js';

/** By ROOT's names, those of the bases included. What is left out is 0, empty or null. */
export interface Members {
  [name: string]: number | string | number[] | Float64Array | Members | RootObject[] | undefined;
  fBits?: number;
  /** Of a TList or a TObjArray. */
  items?: RootObject[];
  /** Of a class that is based on TArrayD. */
  fArray?: Float64Array;
}

export interface RootObject extends Members {
  className: string;
}

/** The bits of a TObject that say it is on the heap and not deleted. */
const LIVE_OBJECT = 0x0300_0000;
const LIST_VERSIONS = { TList: 5, TObjArray: 3 };

/** Writes one record's objects by the layouts of their classes. */
export class ObjectWriter extends ByteWriter {
  private readonly references = new Map<RootObject, number>();

  constructor(
    /** References count from the beginning of the record's key. */
    private readonly keyBytes: number,
    /** Is given the name of every class that is written. */
    private readonly usedClasses: Set<string>,
  ) {
    super();
  }

  object(className: string, members: Members = {}): this {
    this.usedClasses.add(className);
    if (className === 'TObject')
      this.integer(2, CLASSES.TObject.version).integer(4, 0, LIVE_OBJECT | (members.fBits ?? 0));
    else if (className.startsWith('TArray')) this.array(members.fArray);
    else if (className === 'TList' || className === 'TObjArray') this.withLength(() => this.list(className, members));
    else this.withLength(() => this.declared(className, members));
    return this;
  }

  private declared(className: string, values: Members): void {
    const { version, checksum, bases, members } = CLASSES[className];
    // A class without a version of its own in ROOT's source goes by its checksum.
    if (className === 'ROOT::TIOFeatures') this.integer(2, 0).integer(4, checksum);
    else this.integer(2, version);
    for (const base of bases) this.object(base, values);
    for (const member of members) this.member(member, values[member.name]);
  }

  private member({ type, pointer, counter }: Member, value: Members[string]): void {
    if (counter) {
      const numbers = (value ?? []) as number[];
      this.integer(1, Number(numbers.length > 0));
      for (const number of numbers) this.number(type, number);
    } else if (NUMBER_TYPES[type]) this.number(type, (value ?? 0) as number);
    else if (type === 'TString') this.text((value ?? '') as string);
    else if (pointer === 'nullable') this.pointer(value as RootObject | undefined);
    else this.object(type, value as Members | undefined);
  }

  private number(type: string, value: number): void {
    const [, sizeBytes] = NUMBER_TYPES[type]!;
    if (type === 'float' || type === 'double') this.real(sizeBytes, value);
    else this.integer(sizeBytes, value);
  }

  private array(values: Float64Array = new Float64Array()): void {
    this.integer(4, values.length).raw(bigEndian(values));
  }

  private list(className: keyof typeof LIST_VERSIONS, { items = [] }: Members): void {
    this.integer(2, LIST_VERSIONS[className]).object('TObject').text('').integer(4, items.length);
    // An array has the index of its first item, and a list a drawing option for each.
    if (className === 'TObjArray') this.integer(4, 0);
    for (const item of items) {
      this.pointer(item);
      if (className === 'TList') this.text('');
    }
  }

  /** Nothing, an object that came earlier, or one that follows. */
  private pointer(object: RootObject | undefined): void {
    if (!object || this.references.has(object)) return void this.integer(4, object ? this.references.get(object)! : 0);
    this.references.set(object, this.at + this.keyBytes + REFERENCE_OFFSET);
    const { className } = object;
    this.withLength(() =>
      this.integer(4, NEW_CLASS)
        .raw(Buffer.from(`${className}\0`))
        .object(className, object),
    );
  }
}
