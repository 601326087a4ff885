import { type CellType, NUMBER_BYTES, type NumberType } from '../binary-tables/cells.js';
import type { Metadata } from './library.js';

/** HDF5's numbers for its classes of types. */
const [INTEGER, FLOAT, STRING, SEQUENCE] = [0, 1, 3, 9];

/** A member of a dataset's records, or its plain values, as the library hands them over. */
export interface FieldLayout {
  name: string;
  /** None for what is neither a number nor text. */
  type: CellType | undefined;
  offset: number;
  sizeBytes: number;
  isLittleEndian: boolean;
  /** For a value of varying length: where the record points to it in the library's memory. */
  pointerOffset: number | undefined;
}

function typeOf({ type, size, signed }: Metadata): CellType | undefined {
  if (type === STRING) return 'text';
  const letter = type === FLOAT ? 'f' : signed ? 'i' : 'u';
  const name = `${letter}${8 * size}`;
  return (type === INTEGER || type === FLOAT) && name in NUMBER_BYTES ? (name as NumberType) : undefined;
}

/** Plain values are one field without a name. */
export function fieldsOf(metadata: Metadata): FieldLayout[] {
  const members = metadata.compound_type?.members ?? [{ ...metadata, name: '', offset: 0 }];
  // The library swaps the bytes of a type that is big-endian throughout, and leaves a mixed one as it is.
  const isSwapped = members.every(({ littleEndian }) => !littleEndian);
  return members.map((member) => ({
    name: member.name,
    type: typeOf(member),
    offset: member.offset,
    sizeBytes: member.size,
    isLittleEndian: isSwapped || member.littleEndian,
    pointerOffset: member.vlen ? member.offset : member.type === SEQUENCE ? member.offset + 4 : undefined,
  }));
}
