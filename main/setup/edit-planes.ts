import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../common/text/errors.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import type { PlaneSetup, Setup } from '../../common/setup/setup.js';
import { formatQuantity } from '../../common/parameters/units.js';
import { editSetup, fingerprint } from './edit-setup.js';
import { fieldsOf } from '../formats/toml/fields.js';
import { planeNamed } from './plane-named.js';
import type { TomlTable } from '../formats/toml/toml-document.js';
import type { TomlEdit } from '../formats/toml/toml-edit.js';
import { formatTrims } from '../formats/planes/trim-file.js';
import { placementOf, planeSchemaOf } from '../formats/planes/plane-schema.js';

/** More would make the TOML hard to read. */
const MAX_INLINE_PIXELS = 50;

interface Change {
  edits: TomlEdit[];
  files: Record<string, string>;
}

const sorted = (pixels: readonly number[]): number[] => [...new Set(pixels)].sort((a, b) => a - b);

/** Points `key` at a file that the setup alone holds, or at none. */
function fileChange(plane: string, key: string, text: string | undefined): Change {
  const keys = ['planes', plane, key];
  if (text === undefined) return { edits: [{ keys, value: undefined }], files: {} };
  const path = `${plane}-${key.replace('_file', '').replace('_', '-')}-${fingerprint(text)}.txt`;
  return { edits: [{ keys, value: path }], files: { [path]: text } };
}

function maskChange({ geometry }: PlaneSetup, kind: 'chip' | 'analysis', pixels: readonly number[]): Change {
  const { name, columns, rows } = geometry;
  const stray = pixels.find((pixel) => !Number.isInteger(pixel) || pixel < 0 || pixel >= columns * rows);
  if (stray !== undefined) {
    const remedy = `Give row * ${columns} + column, from 0 to ${columns * rows - 1}`;
    throw new InputError(`${name}.${kind}_mask`, `there is no pixel ${stray}`, remedy);
  }
  const pairs = sorted(pixels).map((pixel) => [pixel % columns, Math.floor(pixel / columns)]);
  const isInline = pairs.length <= MAX_INLINE_PIXELS;
  const text = isInline ? undefined : pairs.map(([column, row]) => `p ${column} ${row}\n`).join('');
  const { edits, files } = fileChange(name, `${kind}_mask_file`, text);
  const value = isInline && pairs.length > 0 ? pairs : undefined;
  return { edits: [...edits, { keys: ['planes', name, `${kind}_mask`], value }], files };
}

function withChanges(setup: Setup, changes: Change[]): Setup {
  const files = Object.fromEntries(changes.flatMap((change) => Object.entries(change.files)));
  const edits = changes.flatMap((change) => change.edits);
  return editSetup(setup, edits, files);
}

/** Replaces the whole mask. Pixels are row * columns + column. */
export function withPlaneMask(
  setup: Setup,
  plane: string,
  kind: 'chip' | 'analysis',
  pixels: readonly number[],
): Setup {
  return withChanges(setup, [maskChange(planeNamed(setup, plane), kind, pixels)]);
}

/** One code per pixel, tied to the plane's serial; none leaves the plane untrimmed. */
export function withTrims(setup: Setup, plane: string, trims: readonly number[]): Setup {
  const { geometry, serial } = planeNamed(setup, plane);
  const { columns, rows } = geometry;
  if (trims.length > 0 && trims.length !== columns * rows) {
    throw new InputError(plane, `there are ${trims.length} trims`, `Give one for each of its ${columns * rows} pixels`);
  }
  const text = trims.length > 0 ? formatTrims(trims, { columns, serial }) : undefined;
  return withChanges(setup, [fileChange(plane, 'trim_file', text)]);
}

function withUnit(value: unknown, unit: string | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => withUnit(item, unit));
  return typeof value === 'number' && unit ? formatQuantity(value, unit) : value;
}

/** Takes over the planes of an alignment, by name. Pixels newly masked there join the analysis mask. */
export function withGeometry(setup: Setup, geometry: Geometry): Setup {
  const changes = geometry.planes.flatMap((aligned): Change[] => {
    const plane = planeNamed(setup, aligned.name);
    const { columns, rows, maskedPixels } = plane.geometry;
    if (aligned.columns !== columns || aligned.rows !== rows) {
      const problem = `the geometry gives it ${aligned.columns} x ${aligned.rows} pixels, and its chip has ${columns} x ${rows}`;
      throw new InputError(aligned.name, problem, 'Use an alignment of this setup');
    }
    const [before, after]: TomlTable[] = [placementOf(plane.geometry), placementOf(aligned)];
    const edits = fieldsOf(planeSchemaOf(setup.chips[plane.chip]))
      .filter(({ key }) => !isDeepStrictEqual(before[key], after[key]))
      .map(({ key, name, meta }) => ({ keys: ['planes', aligned.name, name], value: withUnit(after[key], meta.unit) }));
    const known = new Set([...plane.chipMask, ...maskedPixels]);
    const added = aligned.maskedPixels.filter((pixel) => !known.has(pixel));
    const masks = added.length > 0 ? [maskChange(plane, 'analysis', [...maskedPixels, ...added])] : [];
    return [{ edits, files: {} }, ...masks];
  });
  return withChanges(setup, changes);
}
