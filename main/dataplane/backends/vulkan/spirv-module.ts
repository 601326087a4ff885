/** The instructions that the rewrites look for or make, by their numbers in the SPIR-V specification. */
export const OP = {
  executionMode: 16,
  typeArray: 28,
  typePointer: 32,
  constant: 43,
  constantNull: 46,
  function: 54,
  functionCall: 57,
  variable: 59,
  load: 61,
  store: 62,
  accessChain: 65,
  compositeConstruct: 80,
  compositeExtract: 81,
  iAdd: 128,
  iSub: 130,
  all: 155,
  select: 169,
  iEqual: 170,
  uLessThan: 176,
  loopMerge: 246,
  selectionMerge: 247,
  label: 248,
  branch: 249,
  branchConditional: 250,
} as const;

export interface Instruction {
  op: number;
  /** With the result's type and id, where it has them. */
  operands: number[];
}

export const instruction = (op: number, ...operands: number[]): Instruction => ({ op, operands });

const HEADER_WORDS = 5;
/** The header's word that exceeds every id. */
const ID_BOUND_AT = 3;

/** SPIR-V as lists of instructions, which can be edited and written back. */
export class SpirvModule {
  /** All that comes before the first function. It ends with the types, constants and global variables. */
  readonly declarations: Instruction[] = [];
  /** Each begins with its `OpFunction`. */
  readonly functions: Instruction[][] = [];
  private readonly header: number[];

  constructor(words: Uint32Array) {
    this.header = [...words.subarray(0, HEADER_WORDS)];
    for (let at = HEADER_WORDS; at < words.length; at += words[at] >>> 16) {
      const op = words[at] & 0xffff;
      if (op === OP.function) this.functions.push([]);
      const operands = [...words.subarray(at + 1, at + (words[at] >>> 16))];
      (this.functions.at(-1) ?? this.declarations).push({ op, operands });
    }
  }

  newId(): number {
    return this.header[ID_BOUND_AT]++;
  }

  /** The operands after the id, if the type with this id is declared by `op`. */
  typeOf(op: number, id: number): number[] | undefined {
    return this.declarations.find((found) => found.op === op && found.operands[0] === id)?.operands.slice(1);
  }

  /** The operands, if the constant or global variable with this id is declared by `op`. */
  valueOf(op: number, id: number): number[] | undefined {
    return this.declarations.find((found) => found.op === op && found.operands[1] === id)?.operands;
  }

  /** Returns the id of a type that has these operands. */
  declareType(op: number, ...operands: number[]): number {
    return this.declare(op, 0, operands);
  }

  /** Returns the id of a constant that has this type and value. */
  declareConstant(op: number, type: number, ...value: number[]): number {
    return this.declare(op, 1, [type, ...value]);
  }

  toWords(): Uint32Array {
    const instructions = [this.declarations, ...this.functions].flat();
    const words = instructions.flatMap(({ op, operands }) => [((operands.length + 1) << 16) | op, ...operands]);
    return Uint32Array.from(this.header.concat(words));
  }

  private declare(op: number, idAt: number, others: number[]): number {
    const key = others.join();
    const known = this.declarations.find(
      (found) => found.op === op && found.operands.toSpliced(idAt, 1).join() === key,
    );
    if (known) return known.operands[idAt];
    const id = this.newId();
    this.declarations.push({ op, operands: others.toSpliced(idAt, 0, id) });
    return id;
  }
}
