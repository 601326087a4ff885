import { crc32 } from 'node:zlib';
import { type Chip, dacCode, VOLTAGE_DACS } from '../../../common/setup/chip.js';
import { InputError } from '../../../common/text/errors.js';
import type { PlaneSetup } from '../../../common/setup/setup.js';
import { PIXEL_MASK_BIT } from '../../formats/mupix/registers.js';

/** What can be read back from a chip. */
export interface PlaneCodes {
  threshold: number;
  baseline: number;
  injection: number;
  dacs: number[];
  pixelChecksum: number;
}

/** A plane's settings as its registers are to hold them. */
export interface PlaneImage extends PlaneCodes {
  name: string;
  chip: Chip;
  plane: PlaneSetup;
  pixelWords: number[];
  trimmedPixels: number;
}

function isCode(value: number, limit: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < limit;
}

/** Refuses whatever the chip cannot hold. */
export function planeImage(plane: PlaneSetup, chip: Chip): PlaneImage {
  const { name } = plane.geometry;
  const [threshold, baseline, injection] = VOLTAGE_DACS.map((key) => {
    const [dac, voltageV] = [chip[key], plane[`${key}V`]];
    if (voltageV >= dac.minV && voltageV <= dac.maxV) return dacCode(dac, voltageV);
    throw new InputError(
      `${name}.${key}`,
      `${voltageV}V is outside the range of ${chip.title}`,
      `Use ${dac.minV}V to ${dac.maxV}V`,
    );
  });
  const dacs = chip.dacs.map((dac) => {
    const code = plane.dacs[dac.name];
    if (isCode(code, 2 ** dac.bits)) return code;
    throw new InputError(
      `${name}.dacs.${dac.name}`,
      `${code} does not fit in ${dac.bits} bits`,
      `Use 0 to ${2 ** dac.bits - 1}`,
    );
  });
  const pixels = pixelBytes(plane, chip);
  const padded = Buffer.alloc(4 * Math.ceil(pixels.length / 4));
  padded.set(pixels);
  const pixelWords = Array.from({ length: padded.length / 4 }, (_, word) => padded.readUInt32LE(4 * word));
  const trimmedPixels = plane.trims.filter((trim) => trim > 0).length;
  return {
    name,
    chip,
    plane,
    threshold,
    baseline,
    injection,
    dacs,
    pixelChecksum: crc32(pixels),
    pixelWords,
    trimmedPixels,
  };
}

function pixelBytes({ geometry: { name }, trims, chipMask }: PlaneSetup, chip: Chip): Uint8Array {
  const pixels = new Uint8Array(chip.columns * chip.rows);
  if (trims.length > 0 && trims.length !== pixels.length) {
    throw new InputError(
      `${name}.trims`,
      `there are ${trims.length} for ${pixels.length} pixels`,
      `Use trims made for ${chip.title}`,
    );
  }
  const unfit = trims.findIndex((trim) => !isCode(trim, 2 ** chip.trimBits));
  if (unfit >= 0) {
    throw new InputError(
      `${name}.trims`,
      `pixel ${unfit} has the trim ${trims[unfit]}`,
      `Use 0 to ${2 ** chip.trimBits - 1}`,
    );
  }
  pixels.set(trims);
  for (const pixel of chipMask) {
    if (!isCode(pixel, pixels.length)) {
      throw new InputError(`${name}.chip_mask`, `${chip.title} has no pixel ${pixel}`, 'Remove it from the mask');
    }
    pixels[pixel] |= PIXEL_MASK_BIT;
  }
  return pixels;
}

/** Names the settings that the chip does not hold. */
export function differences(image: PlaneImage, held: PlaneCodes): string[] {
  return [
    ...VOLTAGE_DACS.filter((key) => held[key] !== image[key]),
    ...image.chip.dacs.filter((_, index) => held.dacs[index] !== image.dacs[index]).map(({ name }) => name),
    ...(held.pixelChecksum === image.pixelChecksum ? [] : ['mask and trims']),
  ];
}
