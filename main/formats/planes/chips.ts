import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Chip, chipSchema, dacCode, VOLTAGE_DACS } from '../../../common/setup/chip.js';
import { InputError } from '../../../common/text/errors.js';
import { MAX_PIXELS_PER_PLANE } from '../../../common/geometry/geometry.js';
import { choicesFor } from '../../../common/text/suggest.js';
import { packageRoot } from '../../runtime/paths.js';
import { type Report, SetupError, type SetupProblem } from '../toml/problems.js';
import { TableReader } from '../toml/table-reader.js';
import { TomlDocument } from '../toml/toml-document.js';

const CHIP_FOLDER = join(packageRoot, 'resources/chips');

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
    throw new InputError(place, `unknown chip "${name}"`, `${choicesFor(name, names)}, or the path of a chip file`);
  }
  const path = join(CHIP_FOLDER, `${name}.toml`);
  return parseChip(readFileSync(path, 'utf8'), path);
}

/** Throws a `SetupError` with every problem found. */
export function parseChip(text: string, place: string): Chip {
  const document = new TomlDocument(text, place);
  const problems: SetupProblem[] = [];
  const report: Report = (keys, problem, remedy) =>
    problems.push({ ...document.positionOf(keys), path: keys.join('.'), problem, remedy });
  const chip = new TableReader(report, () => []).table(chipSchema, document.root, []);
  if (chip) reportContradictions(chip, report);
  if (!chip || problems.length > 0) throw new SetupError(place, problems);
  return chip;
}

function reportContradictions(chip: Chip, report: Report): void {
  let usedBits = 0;
  for (const [name, { shift, bits }] of Object.entries(chip.hitWord)) {
    const mask = (2 ** bits - 1) << shift;
    if (shift + bits > 32) report(['hit_word', name], 'it does not fit in 32 bits', 'Lower its shift or bits');
    if (usedBits & mask) report(['hit_word', name], 'it overlaps another field', 'Move one of the two');
    usedBits |= mask;
  }
  for (const field of ['column', 'row'] as const) {
    const count = chip[`${field}s`];
    if (count > 2 ** chip.hitWord[field].bits)
      report(['hit_word', field], `it cannot hold ${count} ${field}s`, 'Give it more bits');
  }
  if (chip.columns * chip.rows > MAX_PIXELS_PER_PLANE)
    report(['rows'], 'the matrix is too large', `Keep to ${MAX_PIXELS_PER_PLANE} pixels`);
  for (const name of VOLTAGE_DACS) {
    const dac = chip[name];
    if (dacCode(dac, dac.maxV) >= 2 ** dac.bits)
      report([name, 'max'], `${dac.bits} bits do not reach it`, 'Lower it, or check the step');
    if (dac.defaultV < dac.minV || dac.defaultV > dac.maxV)
      report([name, 'default'], 'it is out of range', 'Keep it between min and max');
  }
  chip.dacs.forEach(({ name, bits, default: code }, index) => {
    if (code >= 2 ** bits) report(['dacs', index], `the default of ${name} does not fit in ${bits} bits`, 'Lower it');
    if (chip.dacs.findIndex((dac) => dac.name === name) < index)
      report(['dacs', index], `${name} is there twice`, 'Rename one');
  });
  if (chip.bias.workingV > chip.bias.maxV) report(['bias', 'working'], 'it is above bias.max', 'Lower it');
}
