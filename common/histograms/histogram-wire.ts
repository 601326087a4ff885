import type { Axis, HistogramSpec } from './histogram.js';
import type { GaussianCore } from './gaussian-core.js';
import type { LandauGauss } from './landau-gauss.js';
import type { Moments } from './moments.js';

export type BinValues = Float64Array | Float32Array;

/** A histogram cropped and rebinned for one plot. */
export interface HistogramView {
  spec: HistogramSpec;
  x: Axis;
  y?: Axis;
  /** Along x first, as in the spec. */
  bins: BinValues;
  /** In the same binning, for an efficiency or a mean. */
  denominator?: BinValues;
  /** The share of the last bin, along x and y, that lies inside the histogram: below 1 where it overhangs the end. */
  lastBinCoverage: [number, number];
  /** Of the whole histogram, whatever the zoom; so are the moments and the fit. */
  entries: number;
  /** From the unmerged bins; null for maps and means, and without entries. */
  moments: Moments | null;
  /** Gaussian fit to the core, if the spec asks for one. `amplitude` is the peak height in this view's bins. */
  core: GaussianCore | null;
  /** Only if the spec asks for this fit; null if it finds no such peak. */
  landauGauss?: LandauGauss | null;
}

type Header = Omit<HistogramView, 'bins' | 'denominator'> & { bytesPerBin: 4 | 8; hasDenominator: boolean };

const LENGTH_BYTES = 4;

/** Escaped, because this code has no text encoder in common between Node and the page. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function fitsFloat32(values: BinValues): boolean {
  for (let bin = 0; bin < values.length; bin++) if (Math.fround(values[bin]) !== values[bin]) return false;
  return true;
}

/**
 * Little-endian: u32 header length, the header as ASCII JSON padded with spaces to a multiple of 8 bytes,
 * the bins, then the denominator. Bins travel as f32 whenever that loses nothing.
 */
export function encodeHistogramView(view: HistogramView): ArrayBuffer {
  const { bins, denominator, ...description } = view;
  const arrays = denominator ? [bins, denominator] : [bins];
  const bytesPerBin = arrays.every(fitsFloat32) ? 4 : 8;
  const json = asciiJson({ ...description, bytesPerBin, hasDenominator: arrays.length > 1 } satisfies Header);
  const binsOffset = Math.ceil((LENGTH_BYTES + json.length) / 8) * 8;
  const header = json.padEnd(binsOffset - LENGTH_BYTES);

  const buffer = new ArrayBuffer(binsOffset + arrays.length * bins.length * bytesPerBin);
  new DataView(buffer).setUint32(0, header.length, true);
  new Uint8Array(buffer, LENGTH_BYTES).set(Array.from(header, (character) => character.charCodeAt(0)));
  const values = bytesPerBin === 4 ? new Float32Array(buffer, binsOffset) : new Float64Array(buffer, binsOffset);
  arrays.forEach((array, index) => values.set(array, index * bins.length));
  return buffer;
}

/** The bins are views of `buffer`, not copies. */
export function decodeHistogramView(buffer: ArrayBuffer): HistogramView {
  const header = new Uint8Array(buffer, LENGTH_BYTES, new DataView(buffer).getUint32(0, true));
  const json = Array.from(header, (code) => String.fromCharCode(code)).join('');
  const { bytesPerBin, hasDenominator, ...description } = JSON.parse(json) as Header;
  const count = description.x.bins * (description.y?.bins ?? 1);
  const arrayAt = (index: number): BinValues => {
    const offset = LENGTH_BYTES + header.length + index * count * bytesPerBin;
    return bytesPerBin === 4 ? new Float32Array(buffer, offset, count) : new Float64Array(buffer, offset, count);
  };
  return { ...description, bins: arrayAt(0), ...(hasDenominator && { denominator: arrayAt(1) }) };
}
