import { z } from 'zod';
import { quantity } from '../parameters/parameters.js';
import { parseQuantity, readNumber } from '../parameters/units.js';
import { InputError } from '../text/errors.js';

const text = z.string().min(1).max(4096);

/** How files of pixel hits are read and joined. What is left out follows the setup, or the defaults. */
export const readingSchema = z.strictObject({
  /** Where the geometry's mask files are. */
  maskDir: text.optional(),
  noMasks: z.boolean().optional(),
  /** Each as `--columns` takes it. */
  columns: z.array(text).max(100).optional(),
  /** Planes' names, by the path or name of a file that holds one plane and does not say which. */
  planeByFile: z.record(text, text).optional(),
  /** Added to the trigger numbers or times of the plane, producer or file of this name. */
  triggerOffsets: z.record(text, z.int()).optional(),
  timeOffsetsNs: z.record(text, z.number()).optional(),
  buildBy: z.enum(['trigger', 'time']).optional(),
  timeToleranceNs: quantity('ns', 0, 1e10, 'How far a hit with only a time may lie from its trigger').optional(),
  /** Corrects what the hit positions show to be out of step. */
  resync: z.boolean().optional(),
});
export type Reading = z.output<typeof readingSchema>;

function assignments(typed: string[], place: string, example: string): [name: string, value: string][] {
  return typed.map((each): [string, string] => {
    const [, name, value] = /^\s*([^=]*[^=\s])\s*=\s*(.*\S)\s*$/.exec(each) ?? [];
    if (name === undefined)
      throw new InputError(place, `"${each}" is not a name and a value`, `Write it like ${example}`);
    return [name, value];
  });
}

function byName<Value>(pairs: [string, Value][], place: string): Record<string, Value> | undefined {
  const twice = pairs.find(([name], at) => pairs.findIndex(([other]) => other === name) < at);
  if (twice) throw new InputError(place, `${twice[0]} is given twice`, 'Keep one of the two');
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Each of `typed` is `NAME=NUMBER`. `place` names the flag or the field in messages. */
export function parseTriggerOffsets(typed: string[], place: string): Reading['triggerOffsets'] {
  const pairs = assignments(typed, place, 'dut=-1').map(([name, value]): [string, number] => {
    const offset = readNumber(value, place).value;
    if (Number.isSafeInteger(offset)) return [name, offset];
    throw new InputError(place, `"${value}" is not a whole number`, 'Give a number of triggers');
  });
  return byName(pairs, place);
}

/** Likewise of `NAME=TIME`. */
export function parseTimeOffsets(typed: string[], place: string): Reading['timeOffsetsNs'] {
  const pairs = assignments(typed, place, 'dut=2.5us');
  return byName(
    pairs.map(([name, value]): [string, number] => [name, parseQuantity(value, 'ns', place)]),
    place,
  );
}

/** Likewise of `PLANE=FILE`. */
export function parseFilePlanes(typed: string[], place: string): Reading['planeByFile'] {
  return byName(
    assignments(typed, place, 'dut=hits.h5').map(([plane, file]): [string, string] => [file, plane]),
    place,
  );
}

/** What a file is and holds. `beamdesk inspect --json` prints it, so add keys and change none. */
export interface FileReport {
  file: string;
  /** Null if it is none that Beamdesk knows. */
  format: string | null;
  ok: boolean;
  notes: string[];
  /** Why it cannot be read, or where its reading had to stop. */
  problem: string | null;
  /** Null where the format has none, as data without triggers have no events. */
  events: number | null;
  hits: number | null;
  planes: { name: string; hits: number | null }[];
}

/** What a pipeline finds in one of its files. */
export type FileContents = Partial<Omit<FileReport, 'file' | 'ok'>>;
