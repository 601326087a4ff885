import { SaxesParser } from 'saxes';
import { InputError } from '../../../common/text/errors.js';
import { closestWord } from '../../../common/text/suggest.js';

export const WHOLE_WORD = 0xffffffff;

export interface Register {
  /** The ids from below the top node, joined by dots: `plane.link.locked`. */
  path: string;
  address: number;
  mask: number;
  /** Position of the mask's lowest bit. */
  shift: number;
  /** A block's words have consecutive addresses; a port's share one. */
  mode: 'single' | 'block' | 'port';
  /** In words. */
  size: number;
  isReadable: boolean;
  isWritable: boolean;
}

const MODES = new Map<string, Register['mode']>([
  ['single', 'single'],
  ['block', 'block'],
  ['incremental', 'block'],
  ['inc', 'block'],
  ['port', 'port'],
  ['non-incremental', 'port'],
  ['non-inc', 'port'],
]);
const PERMISSIONS = new Map(
  Object.entries({ r: 'r', read: 'r', w: 'w', write: 'w', rw: 'rw', wr: 'rw', readwrite: 'rw', writeread: 'rw' }),
);

/** A uHAL address table. */
export class AddressTable {
  readonly registers = new Map<string, Register>();

  constructor(
    xml: string,
    /** The file's name, for errors. */
    readonly place: string,
  ) {
    const parser = new SaxesParser();
    const parents: Register[] = [];
    const here = (): string => `${place}:${parser.line}`;
    parser.on('error', ({ message }) => {
      throw new InputError(here(), message.replace(/^\d+:\d+: |\.$/g, ''), 'Mend the XML');
    });
    parser.on('opentag', ({ name, attributes }) => {
      if (name !== 'node') throw new InputError(here(), `unknown element <${name}>`, 'Use <node> only');
      const register = readNode(attributes, parents.at(-1), here());
      if (this.registers.has(register.path))
        throw new InputError(here(), `${register.path} is there twice`, 'Rename one');
      if (parents.length > 0) this.registers.set(register.path, register);
      parents.push(register);
    });
    parser.on('closetag', () => parents.pop());
    parser.write(xml).close();
  }

  get(path: string): Register {
    const register = this.registers.get(path);
    if (register) return register;
    const guess = closestWord(path, this.registers.keys());
    throw new InputError(this.place, `it has no node ${path}`, guess ? `Add it, or rename ${guess}` : 'Add it');
  }
}

function readNode(attributes: Partial<Record<string, string>>, parent: Register | undefined, place: string): Register {
  const word = (name: string, fallback: number): number => {
    const text = attributes[name]?.trim();
    if (text === undefined) return fallback;
    if (/^(0x[\da-f]+|\d+)$/i.test(text) && Number(text) <= WHOLE_WORD) return Number(text);
    throw new InputError(place, `${name} "${text}" is not a 32-bit number`, 'Write it like 0x1F or 31');
  };
  const choice = <Value>(name: string, choices: Map<string, Value>, fallback: string): Value => {
    const value = choices.get(attributes[name]?.toLowerCase() ?? fallback);
    if (value !== undefined) return value;
    throw new InputError(
      place,
      `unknown ${name} "${attributes[name]}"`,
      `Use one of ${[...choices.keys()].join(', ')}`,
    );
  };

  const { id = '', module } = attributes;
  if (module !== undefined)
    throw new InputError(place, 'a module refers to another file', "Put that file's nodes here");
  if (parent && !/^[^.\s]+$/.test(id))
    throw new InputError(place, 'a node has no usable id', 'Give it one without dots or spaces');
  const mode = choice('mode', MODES, 'single');
  const mask = word('mask', WHOLE_WORD);
  if (mask === 0) throw new InputError(place, 'the mask has no bits', 'Set some, or leave it out');
  if (mode !== 'single' && mask !== WHOLE_WORD) throw new InputError(place, `a ${mode} has a mask`, 'Remove the mask');
  if (mode === 'block' && !attributes.size) throw new InputError(place, 'a block has no size', 'Add size="WORDS"');
  const size = mode === 'single' ? 1 : word('size', WHOLE_WORD);
  const address = (parent?.address ?? 0) + word('address', 0);
  if (address + (mode === 'block' ? size - 1 : 0) > WHOLE_WORD) {
    throw new InputError(place, 'the address does not fit in 32 bits', "Remember that it adds to its parents'");
  }
  const permission = choice('permission', PERMISSIONS, 'rw');
  return {
    path: parent?.path ? `${parent.path}.${id}` : parent ? id : '',
    address,
    mask,
    shift: 31 - Math.clz32(mask & -mask),
    mode,
    size,
    isReadable: permission.includes('r'),
    isWritable: permission.includes('w'),
  };
}
