import { sum } from '../statistics/sum.js';
import type { Axis } from './histogram.js';
import { type Comb, combOf, type Line, spreadOverSteps } from './spectrum-comb.js';

/**
 * A spectrum is declared before anybody knows whether it will hold 4-bit codes or electrons. Its stored bins therefore
 * follow the floating-point numbers: so many equal ones from each power of two to the next, and the first for all below.
 */
const SPECTRUM = { octaveBits: 7, firstOctave: -6, octaves: 30 };
const BINS_PER_OCTAVE = 2 ** SPECTRUM.octaveBits;
export const SPECTRUM_BINS = SPECTRUM.octaves * BINS_PER_OCTAVE;

/** A bin is an f32's bits shifted right so far, held between these two and counted from the first. */
export const SPECTRUM_BITS = {
  shift: 23 - SPECTRUM.octaveBits,
  first: (127 + SPECTRUM.firstOctave) * BINS_PER_OCTAVE,
  last: (127 + SPECTRUM.firstOctave + SPECTRUM.octaves) * BINS_PER_OCTAVE - 1,
};
const { shift: SHIFT, first: FIRST, last: LAST } = SPECTRUM_BITS;
const asReal = new Float32Array(1);
const asBits = new Int32Array(asReal.buffer);

export function spectrumBin(value: number): number {
  asReal[0] = value;
  return Math.max(FIRST, Math.min(LAST, asBits[0] >> SHIFT)) - FIRST;
}

/** Shown up to this many times the median, and further if more than `SHOWN_SHARE` needs it. */
const MEDIANS_SHOWN = 3.5;
const SHOWN_SHARE = 0.97;
const MAX_SHOWN_BINS = 2 * BINS_PER_OCTAVE;
const MIN_SHOWN_BINS = 24;
/** At each end, a comb's teeth are too sparse to show its step. */
const TAIL_SHARE = 0.02;

const OCTAVES = Float64Array.from(
  { length: SPECTRUM.octaves + 1 },
  (_, octave) => 2 ** (SPECTRUM.firstOctave + octave),
);
const octaveOf = (bin: number): number => OCTAVES[Math.floor(bin / BINS_PER_OCTAVE)];
const widthOf = (bin: number): number => octaveOf(bin) / BINS_PER_OCTAVE;
const spectrumEdge = (bin: number): number => (bin === 0 ? 0 : octaveOf(bin) + widthOf(bin) * (bin % BINS_PER_OCTAVE));

function quantileBin(stored: Float64Array, entries: number): number {
  let bin = 0;
  for (let below = stored[0]; below < entries; below += stored[bin]) bin++;
  return bin;
}

/** Only bins narrower than 1 can tell. */
function holdsWholeNumbers(stored: Float64Array): boolean {
  let entries = 0;
  for (let bin = 0; spectrumEdge(bin) < BINS_PER_OCTAVE; bin++) {
    if (stored[bin] > 0 && !Number.isInteger(spectrumEdge(bin))) return false;
    entries += stored[bin];
  }
  return entries > 0;
}

/** Of all entries, the far tail included. */
export function spectrumMean(stored: Float64Array): number {
  const step = holdsWholeNumbers(stored) ? 1 : 0;
  const moment = stored.reduce(
    (all, count, bin) => all + (count && count * (spectrumEdge(bin) + Math.max(0, widthOf(bin) - step) / 2)),
    0,
  );
  return moment / sum(stored);
}

/** Mean and variance of log₁₀ of the values whose log₁₀ lies in this range; NaN if there are none. */
export function logMoments(stored: Float64Array, from: number, to: number): { mean: number; variance: number } {
  let [entries, moment, squares] = [0, 0, 0];
  for (let bin = Math.max(1, spectrumBin(10 ** from)); bin < spectrumBin(10 ** to); bin++) {
    const log = Math.log10(spectrumEdge(bin));
    entries += stored[bin];
    moment += stored[bin] * log;
    squares += stored[bin] * log * log;
  }
  return { mean: moment / entries, variance: squares / entries - (moment / entries) ** 2 };
}

function linesOf(stored: Float64Array, first = 0, last = stored.length - 1): Line[] {
  const lines: Line[] = [];
  for (let bin = first; bin <= last; bin++) {
    const width = widthOf(bin);
    if (stored[bin] > 0) lines.push({ centre: spectrumEdge(bin) + width / 2, width, count: stored[bin] });
  }
  return lines;
}

function combIn(seeds: Float64Array): Comb | null {
  const [first, last] = [TAIL_SHARE, 1 - TAIL_SHARE].map((share) => quantileBin(seeds, share * sum(seeds)));
  return combOf(linesOf(seeds, first, last));
}

function merged(stored: Float64Array, width: number, top: number): Float64Array {
  const bins = new Float64Array(Math.ceil(top / width));
  for (let bin = 0; bin < stored.length; bin++) {
    if (stored[bin] > 0 && spectrumEdge(bin) < bins.length * width)
      bins[Math.floor(spectrumEdge(bin) / width)] += stored[bin];
  }
  return bins;
}

/**
 * Equal bins from zero, as fine as the entries allow. The far tail is left out. `seeds` is the spectrum of single pixels,
 * which shows the steps of a calibration.
 */
export function shownSpectrum(declared: Axis, stored: Float64Array, seeds = stored): { x: Axis; bins: Float64Array } {
  const entries = sum(stored);
  const shown = (min: number, width: number, bins: Float64Array): ReturnType<typeof shownSpectrum> => ({
    x: { ...declared, bins: bins.length, min, max: min + bins.length * width },
    bins,
  });
  if (entries === 0) return shown(0, 1, new Float64Array(1));
  const [median, tail] = [0.5, SHOWN_SHARE].map((share) => spectrumEdge(quantileBin(stored, share * entries) + 1));
  const top = Math.max(MEDIANS_SHOWN * median, tail);
  const finest = top / Math.max(MIN_SHOWN_BINS, Math.min(MAX_SHOWN_BINS, 4 * Math.sqrt(entries)));
  const isWhole = holdsWholeNumbers(stored);
  const comb = combIn(seeds);
  if (comb && !(isWhole && Math.round(comb.step) === 1)) {
    const { min, width, bins } = spreadOverSteps(linesOf(stored), comb, finest, top);
    return shown(min, width, bins);
  }
  // Each is made of whole stored bins, and a whole number stands in the middle of its own.
  const width = Math.max(2 ** Math.ceil(Math.log2(finest)), isWhole ? 1 : 0);
  return shown(isWhole ? -0.5 : 0, width, merged(stored, width, top));
}
