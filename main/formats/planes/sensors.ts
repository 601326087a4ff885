import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Chip, chipSchema, type ChipResponse } from '../../../common/setup/chip.js';
import { MAX_PIXELS_PER_PLANE } from '../../../common/geometry/geometry.js';
import { packageRoot } from '../../runtime/paths.js';
import { type Report, SetupError, type SetupProblem } from '../toml/problems.js';
import { TableReader } from '../toml/table-reader.js';
import { TomlDocument } from '../toml/toml-document.js';

const SENSOR_FOLDER = join(packageRoot, 'resources/sensors');

/** A chip that another program sets and reads out. Without `[bias]`, no supply of the setup may bias it. */
const sensorSchema = chipSchema
  .pick({ name: true, columns: true, rows: true, pitchMm: true, materialBudget: true })
  .extend({
    title: chipSchema.shape.title.optional(),
    bias: chipSchema.shape.bias.default({ polarity: 'negative', workingV: 0, maxV: 0, maxLeakageA: 0 }),
  });

const NO_DAC = { bits: 1, stepV: 1, minV: 0, maxV: 0, defaultV: 0 };
const NO_FIELD = { shift: 0, bits: 0 };

/** What only a driver or an emulator of the chip would use. */
const NOTHING_TO_SET = {
  hitWord: { column: NO_FIELD, row: NO_FIELD, time: { ...NO_FIELD, binNs: 1, isGray: false } },
  thresholdPolarity: 'positive',
  threshold: NO_DAC,
  baseline: NO_DAC,
  injection: NO_DAC,
  dacs: [],
  trimBits: 0,
  response: Object.fromEntries(Object.keys(chipSchema.shape.response.shape).map((key) => [key, 0])) as ChipResponse,
  isExternal: true,
} satisfies Partial<Chip>;

export function sensorNames(): string[] {
  return readdirSync(SENSOR_FOLDER)
    .map((file) => basename(file, '.toml'))
    .sort();
}

/** One of `sensorNames()`. */
export function loadSensor(name: string): Chip {
  const path = join(SENSOR_FOLDER, `${name}.toml`);
  return parseSensor(readFileSync(path, 'utf8'), path);
}

/** As opposed to a chip file, which also tells how to drive the chip. */
export function isSensorFile(text: string, place: string): boolean {
  const { root } = new TomlDocument(text, place);
  return !('hit_word' in root || 'threshold' in root);
}

/** Throws a `SetupError` with every problem found. */
export function parseSensor(text: string, place: string): Chip {
  const document = new TomlDocument(text, place);
  const problems: SetupProblem[] = [];
  const report: Report = (keys, problem, remedy) =>
    problems.push({ ...document.positionOf(keys), path: keys.join('.'), problem, remedy });
  const sensor = new TableReader(report, () => []).table(sensorSchema, document.root, []);
  if (sensor && sensor.columns * sensor.rows > MAX_PIXELS_PER_PLANE) {
    report(['rows'], 'the matrix is too large', `Keep to ${MAX_PIXELS_PER_PLANE} pixels`);
  }
  if (!sensor || problems.length > 0) throw new SetupError(place, problems);
  return { ...NOTHING_TO_SET, ...sensor, title: sensor.title ?? sensor.name };
}
