import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { type Chip, chipSchema, dacCode, VOLTAGE_DACS } from '../../../common/chip.js';
import { InputError } from '../../../common/errors.js';
import { closestWord } from '../../../common/suggest.js';
import { parseQuantity } from '../../../common/units.js';
import { packageRoot } from '../../paths.js';

const CHIP_FOLDER = join(packageRoot, 'resources/chips');
const SEE_EXAMPLE = 'Compare with resources/chips/mupix7.toml';

export function chipNames(): string[] {
  return readdirSync(CHIP_FOLDER)
    .filter((file) => file.endsWith('.toml'))
    .map((file) => basename(file, '.toml'))
    .sort();
}

/** One of `chipNames()`. `place` is where the user named it. */
export function loadChip(name: string, place = 'chip'): Chip {
  const names = chipNames();
  if (!names.includes(name)) {
    const guess = closestWord(name, names);
    const choices = `Use one of ${names.join(', ')}, or the path of a chip file`;
    throw new InputError(place, `unknown chip "${name}"`, guess ? `Did you mean ${guess}? ${choices}` : choices);
  }
  const path = join(CHIP_FOLDER, `${name}.toml`);
  return parseChip(readFileSync(path, 'utf8'), path);
}

export function parseChip(text: string, place: string): Chip {
  let table: unknown;
  try {
    table = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new InputError(`${place}:${error.line}`, error.message.split('\n')[0], 'Mend the TOML syntax');
  }
  const chip = readValue(chipSchema, table, place, []) as Chip;
  const [contradiction] = contradictions(chip);
  if (contradiction) throw new InputError(`${place}: ${contradiction[0]}`, contradiction[1], SEE_EXAMPLE);
  return chip;
}

function unitOf(schema: z.ZodType): string | undefined {
  const unit = schema.meta()?.unit as string | undefined;
  return unit ?? (schema instanceof z.ZodDefault ? unitOf(schema.unwrap() as z.ZodType) : undefined);
}

function tomlKey(key: string, schema: z.ZodType): string {
  return key.slice(0, key.length - (unitOf(schema)?.length ?? 0)).replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`);
}

function readValue(schema: z.ZodType, value: unknown, file: string, path: string[]): unknown {
  const place = `${file}: ${path.join('.')}`;
  const inner = schema instanceof z.ZodOptional ? (schema.unwrap() as z.ZodType) : schema;
  const unit = unitOf(inner);
  if (unit && value !== undefined) {
    const read = (item: unknown): number => parseQuantity(String(item), unit, place);
    value = Array.isArray(value) ? value.map(read) : read(value);
  } else if (inner instanceof z.ZodArray && Array.isArray(value)) {
    value = value.map((item, index) => readValue(inner.element as z.ZodType, item, file, [...path, `${index}`]));
  } else if (inner instanceof z.ZodObject && typeof value === 'object' && value !== null) {
    value = readTable(inner.shape, value as Record<string, unknown>, file, path);
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InputError(place, value === undefined ? 'it is missing' : result.error.issues[0].message, SEE_EXAMPLE);
}

function readTable(
  shape: Record<string, z.ZodType>,
  table: Record<string, unknown>,
  file: string,
  path: string[],
): object {
  const keys = new Map(Object.entries(shape).map(([key, schema]) => [tomlKey(key, schema), key]));
  const unknown = Object.keys(table).find((written) => !keys.has(written));
  if (unknown !== undefined) {
    const guess = closestWord(unknown, keys.keys());
    const remedy = guess ? `Did you mean ${guess}? Correct the key` : `Use one of ${[...keys.keys()].join(', ')}`;
    throw new InputError(`${file}: ${[...path, unknown].join('.')}`, 'unknown key', remedy);
  }
  const entries = [...keys].map(([written, key]) => [
    key,
    readValue(shape[key], table[written], file, [...path, written]),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as object;
}

function* contradictions(chip: Chip): Generator<[key: string, problem: string]> {
  let usedBits = 0;
  for (const [name, { shift, bits }] of Object.entries(chip.hitWord)) {
    const mask = (2 ** bits - 1) << shift;
    if (shift + bits > 32) yield [`hit_word.${name}`, 'it does not fit in 32 bits'];
    if (usedBits & mask) yield [`hit_word.${name}`, 'it overlaps another field'];
    usedBits |= mask;
  }
  if (chip.columns > 2 ** chip.hitWord.column.bits) yield ['hit_word.column', `it cannot hold ${chip.columns} columns`];
  if (chip.rows > 2 ** chip.hitWord.row.bits) yield ['hit_word.row', `it cannot hold ${chip.rows} rows`];
  for (const name of VOLTAGE_DACS) {
    const dac = chip[name];
    if (dacCode(dac, dac.maxV) >= 2 ** dac.bits) yield [`${name}.max`, `${dac.bits} bits do not reach it`];
    if (dac.defaultV < dac.minV || dac.defaultV > dac.maxV) yield [`${name}.default`, 'it is not between min and max'];
  }
  for (const dac of chip.dacs) {
    if (dac.default >= 2 ** dac.bits) yield [`dacs.${dac.name}`, `its default does not fit in ${dac.bits} bits`];
    if (chip.dacs.find(({ name }) => name === dac.name) !== dac) yield [`dacs.${dac.name}`, 'it is listed twice'];
  }
  if (chip.bias.workingV > chip.bias.maxV) yield ['bias.working', 'it is above bias.max'];
}
