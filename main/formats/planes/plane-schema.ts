import { z } from 'zod';
import type { Chip, VoltageDac } from '../../../common/setup/chip.js';
import { ETA_KNOTS, type Plane, type Vector3 } from '../../../common/geometry/geometry.js';
import { REGION_FORMS } from '../../../common/geometry/named-regions.js';
import { count, type ParameterMeta, quantity } from '../../../common/parameters/parameters.js';
import { fieldsOf } from '../toml/fields.js';

const LIVE = { isLive: true };
const EXPERT = { isExpert: true };
const RADIANS_PER_DEGREE = Math.PI / 180;

const marked = <Schema extends z.ZodType>(schema: Schema, meta: Partial<ParameterMeta>): Schema =>
  schema.meta({ ...schema.meta(), ...meta });

const triple = (item: z.ZodNumber): z.ZodTuple<[z.ZodNumber, z.ZodNumber, z.ZodNumber], null> =>
  marked(z.tuple([item, item, item]), { description: item.description });

const voltage = ({ minV, maxV, defaultV }: VoltageDac, description: string): z.ZodDefault<z.ZodNumber> =>
  marked(quantity('V', minV, maxV, description), LIVE).default(defaultV);

const file = (description: string): z.ZodOptional<z.ZodString> =>
  marked(z.string(), { description, isFile: true, ...LIVE }).optional();

const material = quantity(undefined, 0, 100, 'Thickness in radiation lengths, x / X0');
const shift = quantity('mm', -1e6, 1e6, '');
const resolution = quantity('um', 0.001, 1e5, '');
const regionShape = z.custom<string | unknown[]>(
  (shape) => typeof shape === 'string' || Array.isArray(shape),
  REGION_FORMS,
);
const etaCurve = (axis: string): z.ZodOptional<z.ZodArray<z.ZodNumber>> =>
  z
    .array(z.number())
    .length(ETA_KNOTS, `Give ${ETA_KNOTS} numbers, or remove the key`)
    .meta({ description: `The η correction along ${axis}, as an accepted alignment writes it`, ...LIVE })
    .optional();

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- The declaration is the type.
function declarePlane(chip: Chip) {
  const pixel = z.tuple([count(0, chip.columns - 1, 'Column'), count(0, chip.rows - 1, 'Row')]);
  const pixels = (description: string): z.ZodDefault<z.ZodArray<typeof pixel>> =>
    marked(z.array(pixel), { description, ...LIVE }).default([]);
  const dacs = chip.dacs.map((dac) => [dac.name, count(0, 2 ** dac.bits - 1, dac.help).default(dac.default)] as const);
  const side = chip.thresholdPolarity === 'positive' ? 'above' : 'below';
  return z.strictObject({
    chip: marked(z.string(), { description: "A built-in chip's name, or the path of a chip file", ...EXPERT }),
    serial: z.string().regex(/^.*$/, 'Write it on one line').describe("The sensor's serial number").default(''),
    role: z
      .enum(['tracker', 'reference', 'dut'])
      .describe('A reference is a tracker that alignment holds fixed; a dut takes no part in tracks')
      .default('tracker'),
    positionMm: triple(quantity('mm', -1e6, 1e6, 'Centre of the matrix: x, y, z, with the beam along +z')),
    orientationDeg: triple(quantity('deg', -720, 720, 'Three rotations, as in Corryvreckan')).default([0, 0, 0]),
    orientationMode: z.enum(['xyz', 'zyx', 'zxz']).describe('The axes of the three rotations').default('xyz'),
    alignedShiftMm: z
      .array(shift)
      .min(2, 'Give x and y')
      .max(3, 'Give at most x, y and z')
      .describe('In a simulation, the x, y and z that accepted alignments have added; the emulated plane has not moved')
      .optional(),
    alignedTurnDeg: triple(quantity('deg', -720, 720, 'Likewise, what they have added to the orientation')).optional(),
    material: material.default(chip.materialBudget),
    resolutionUm: z
      .tuple([resolution, resolution])
      .describe('Of a cluster centre in x and y; pitch / √12 if not set')
      .optional(),
    timeResolutionNs: quantity('ns', 0.001, 1e6, 'Sigma of the hit times').optional(),
    timeOffsetNs: quantity('ns', -1e9, 1e9, "Added to this plane's hit times").default(0),
    roi: z
      .array(z.tuple([z.number(), z.number()]))
      .min(3, 'Give at least three corners')
      .meta({
        description: 'Corners [column, row] of the polygon in which residuals and efficiency are measured',
        ...LIVE,
      })
      .optional(),
    regions: z
      .record(z.string(), regionShape)
      .describe('Parts of a DUT with results of their own, by columns and rows: { left = "0-19,*", top = "*,24-31" }')
      .optional(),
    calibration: z
      .record(z.string(), z.number())
      .describe("Turns ToT into electrons for the whole chip: { gain = 60, offset = 800 }, or Timepix's a, b, c and t")
      .optional(),
    calibrationFile: marked(z.string(), {
      description: "A table of every pixel's calibration",
      isFile: true,
    }).optional(),
    etaX: etaCurve('x'),
    etaY: etaCurve('y'),
    thresholdV: voltage(chip.threshold, `Comparator threshold, ${side} the baseline; nearer to it is more sensitive`),
    baselineV: marked(voltage(chip.baseline, 'Comparator baseline'), EXPERT),
    injectionV: voltage(chip.injection, 'Height of injected test pulses'),
    dacs: marked(z.strictObject(Object.fromEntries(dacs)), { ...LIVE, ...EXPERT }).prefault({}),
    maxBiasV: marked(quantity('V', 0, chip.bias.maxV, 'The most bias for this sensor, without sign'), EXPERT).default(
      chip.bias.maxV,
    ),
    maxLeakageA: marked(quantity('A', 0, chip.bias.maxLeakageA, 'The most that this sensor may draw'), EXPERT).default(
      chip.bias.maxLeakageA,
    ),
    chipMask: pixels('Pixels [column, row] that are switched off on the chip'),
    chipMaskFile: file('A mask file with more of them'),
    analysisMask: pixels('Pixels [column, row] whose hits are recorded, but not reconstructed'),
    analysisMaskFile: file('A mask file with more of them'),
    trimFile: file("A file with every pixel's trim"),
  });
}
type PlaneSchema = ReturnType<typeof declarePlane>;
export type PlaneValues = z.output<PlaneSchema>;

/** Those that a plane lacks if another program sets its chip, and what it has in their place. */
const CHIP_KEYS = {
  thresholdV: true,
  baselineV: true,
  injectionV: true,
  dacs: true,
  chipMask: true,
  chipMaskFile: true,
  trimFile: true,
} as const;
export const UNSET_CHIP = { thresholdV: 0, baselineV: 0, injectionV: 0, dacs: {}, chipMask: [] };

/** As setups spell them. */
export const chipKeyNames = (chip: Chip): string[] =>
  fieldsOf(declarePlane(chip).pick(CHIP_KEYS)).map(({ name }) => name);

const schemas = new WeakMap<Chip, PlaneSchema>();

/** `[planes.NAME]`, with the ranges and defaults of one chip. */
export function planeSchemaOf(chip: Chip): PlaneSchema {
  if (!schemas.has(chip)) {
    const schema = declarePlane(chip);
    schemas.set(chip, chip.isExternal ? (schema.omit(CHIP_KEYS) as unknown as PlaneSchema) : schema);
  }
  return schemas.get(chip)!;
}

export const passiveSchema = z.strictObject({
  zMm: quantity('mm', -1e6, 1e6, 'Where it stands along the beam'),
  material,
});

type Placement = Pick<
  PlaneValues,
  | 'role'
  | 'positionMm'
  | 'orientationDeg'
  | 'orientationMode'
  | 'material'
  | 'resolutionUm'
  | 'timeResolutionNs'
  | 'timeOffsetNs'
  | 'roi'
  | 'etaX'
  | 'etaY'
>;

/** Drops the last digit, which is all that a conversion of units disturbs. */
const tidied = (value: number): number => Number(value.toPrecision(15));

export function planeOf(name: string, chip: Chip, values: Placement, maskedPixels: number[]): Plane {
  const { positionMm, orientationMode, resolutionUm, timeResolutionNs, timeOffsetNs, roi, role, etaX, etaY } = values;
  return {
    name,
    type: chip.name,
    columns: chip.columns,
    rows: chip.rows,
    pitchMm: chip.pitchMm,
    positionMm,
    orientationRad: values.orientationDeg.map((angle) => angle * RADIANS_PER_DEGREE) as Vector3,
    orientationMode,
    ...(resolutionUm && { resolutionMm: [tidied(resolutionUm[0] / 1000), tidied(resolutionUm[1] / 1000)] }),
    ...(timeResolutionNs !== undefined && { timeResolutionNs }),
    timeOffsetNs,
    materialBudget: values.material,
    isReference: role === 'reference',
    isDut: role === 'dut',
    ...(roi && { roi }),
    ...((etaX ?? etaY) && { eta: [etaX ?? [], etaY ?? []] }),
    maskedPixels,
  };
}

/** The inverse of `planeOf`. */
export function placementOf(plane: Plane): Placement {
  const { positionMm, orientationMode, resolutionMm, timeResolutionNs, timeOffsetNs, roi, eta = [] } = plane;
  const [etaX, etaY] = eta.map((curve) => (curve.length > 0 ? curve : undefined));
  return {
    role: plane.isDut ? 'dut' : plane.isReference ? 'reference' : 'tracker',
    positionMm,
    orientationDeg: plane.orientationRad.map((angle) => tidied(angle / RADIANS_PER_DEGREE)) as Vector3,
    orientationMode,
    material: plane.materialBudget,
    resolutionUm: resolutionMm && [tidied(resolutionMm[0] * 1000), tidied(resolutionMm[1] * 1000)],
    timeResolutionNs,
    timeOffsetNs,
    roi,
    etaX,
    etaY,
  };
}
