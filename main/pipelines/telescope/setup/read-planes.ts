import { type Chip, dacCode, thresholdHeightV } from '../../../../common/setup/chip.js';
import type { PlaneSetup } from '../../../../common/setup/setup.js';
import { chipNames, loadChip, parseChip } from '../../../formats/planes/chips.js';
import { addingBias, lacksBias } from '../../../formats/planes/chip-limits.js';
import { parseMask } from '../../../formats/corryvreckan/masks.js';
import type { Detector } from '../../pipeline-definition.js';
import { type KeyPath, suggestion } from '../../../formats/toml/problems.js';
import { namedTables, type Reading } from '../../../formats/toml/reading.js';
import type { TomlTable } from '../../../formats/toml/toml-document.js';
import { parseTrims } from '../../../formats/planes/trim-file.js';
import {
  chipKeyNames,
  passiveSchema,
  planeOf,
  planeSchemaOf,
  type PlaneValues,
  UNSET_CHIP,
} from '../../../formats/planes/plane-schema.js';
import { isSensorFile, loadSensor, parseSensor, sensorNames } from '../../../formats/planes/sensors.js';
import { withConstants } from './read-constants.js';

function readChip(given: unknown, keys: KeyPath, { files, report, previous }: Reading): Chip | undefined {
  const name = typeof given === 'string' ? given : '';
  if (/[./\\]/.test(name))
    return files.read(keys, name, (text) => (isSensorFile(text, name) ? parseSensor : parseChip)(text, name));
  // A stored setup keeps the description that it was made with.
  if (previous && Object.hasOwn(previous.chips, name)) return previous.chips[name];
  if (chipNames().includes(name)) return loadChip(name);
  if (sensorNames().includes(name)) return loadSensor(name);
  const problem = given === undefined ? 'is missing' : `unknown chip ${JSON.stringify(given)}`;
  report(keys, problem, `${suggestion(name, [...chipNames(), ...sensorNames()])}, or give the path of a chip file`);
  return undefined;
}

function checkThreshold(chip: Chip, { thresholdV, baselineV }: PlaneValues, keys: KeyPath, { report }: Reading): void {
  const appliedV = dacCode(chip.threshold, thresholdV) * chip.threshold.stepV;
  const appliedBaselineV = dacCode(chip.baseline, baselineV) * chip.baseline.stepV;
  if (thresholdHeightV(chip, appliedV, appliedBaselineV) > 0) return;
  const side = chip.thresholdPolarity === 'positive' ? 'above' : 'below';
  const problem = `${thresholdV}V is not ${side} the baseline of ${baselineV}V, so every pixel would fire all the time`;
  report(
    [...keys, 'threshold'],
    problem,
    `${chip.title} has ${chip.thresholdPolarity} pulses: set it ${side} the baseline`,
  );
}

/** Reports the keys that other planes take but this one's chip cannot, and returns the rest. */
function withoutUnfitKeys(name: string, table: TomlTable, chip: Chip, { report }: Reading): TomlTable {
  const chipName = table.chip as string;
  const chipKeys = chip.isExternal ? chipKeyNames(chip) : [];
  const isFit = ([key, value]: [string, unknown]): boolean => {
    const keys = ['planes', name, key];
    if (chipKeys.includes(key)) {
      report(keys, `another program sets a ${chipName}`, "Remove this key, and set it in that program's configuration");
    } else if (['max_bias', 'max_leakage'].includes(key) && lacksBias(chip) && parseFloat(String(value)) > 0) {
      report(keys, `the file of ${chipName} gives no bias limits`, `Remove this key, or ${addingBias(name, chipName)}`);
    } else return true;
    return false;
  };
  return Object.fromEntries(Object.entries(table).filter(isFit));
}

function readPlane(name: string, table: TomlTable, chip: Chip, reading: Reading): PlaneSetup | undefined {
  const keys = ['planes', name];
  const given = reading.reader.table(planeSchemaOf(chip), withoutUnfitKeys(name, table, chip, reading), keys);
  if (!given) return undefined;
  const values = { ...UNSET_CHIP, ...given };
  if (!chip.isExternal) checkThreshold(chip, values, keys, reading);

  const { columns, rows } = chip;
  const { serial, thresholdV, baselineV, injectionV, dacs, maxBiasV, maxLeakageA } = values;
  const fromFile = (key: string, parse: (text: string, path: string) => number[]): number[] => {
    const path = table[key];
    return typeof path === 'string'
      ? (reading.files.read([...keys, key], path, (text) => parse(text, path)) ?? [])
      : [];
  };
  const mask = (inline: [number, number][], fileKey: string): number[] => {
    const listed = fromFile(fileKey, (content, path) => {
      const lines = content.split('\n').map((text, index) => ({ text, place: `${path}, line ${index + 1}` }));
      return parseMask(lines, { name, columns, rows }, reading.notes);
    });
    return [...new Set([...listed, ...inline.map(([column, row]) => row * columns + column)])].sort((a, b) => a - b);
  };
  const trimTarget = { columns, rows, serial, maxTrim: 2 ** chip.trimBits - 1 };
  const plane = planeOf(name, chip, values, mask(values.analysisMask, 'analysis_mask_file'));
  return {
    geometry: withConstants(plane, values, reading),
    chip: values.chip,
    ...{ serial, thresholdV, baselineV, injectionV, dacs, maxBiasV, maxLeakageA },
    ...(values.alignedShiftMm && { alignedShiftMm: values.alignedShiftMm }),
    ...(values.alignedTurnDeg && { alignedTurnDeg: values.alignedTurnDeg }),
    chipMask: mask(values.chipMask, 'chip_mask_file'),
    trims: fromFile('trim_file', (text, path) => parseTrims(text, path, trimTarget)),
  };
}

export function readDetector(reading: Reading): Detector {
  const chips = new Map<string, Chip>();
  const planes = namedTables(reading, 'planes').flatMap(([name, table]) => {
    const chipName = table.chip as string;
    const chip = readChip(table.chip, ['planes', name, 'chip'], reading);
    if (!chip) return [];
    if (!chips.has(chipName)) chips.set(chipName, chip);
    return readPlane(name, table, chips.get(chipName)!, reading) ?? [];
  });
  const scatterers = namedTables(reading, 'passive').flatMap(([name, table]) => {
    const values = reading.reader.table(passiveSchema, table, ['passive', name]);
    return values ? [{ name, zMm: values.zMm, materialBudget: values.material }] : [];
  });
  return { planes, scatterers, chips: Object.fromEntries(chips) };
}
