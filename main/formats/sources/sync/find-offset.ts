import FFT from 'fft.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { ClusterLog } from './cluster-log.js';
import type { Correlation, PlanePair, Sample } from './plane-pair.js';

/** Trigger offsets are sought this far to either side, and time offsets as far as the partner has this many clusters. */
export const SEARCH_RANGE = 2 ** 13;
const MAX_SEARCHED_CLUSTERS = 2 ** 16;
const MAX_VOTERS = 192;
const MAX_VOTES = 2 ** 21;
const MAX_TRANSFORM = 2 ** 16;
/** In pitches. The short ones are sharp, and the long ones survive scattering and a wrong rotation. */
const WAVELENGTHS = [8, 24, 72, 216];
const LEAST_PITCH_MM = 0.05;

export const placeInPartner = (own: ClusterLog, index: number, { axes, signs, shiftMm }: Correlation): number[] =>
  [0, 1].map((axis) => signs[axis] * own.float(index, axes[axis]) + shiftMm[axis]);

/** Each of the plane's clusters votes for the offsets at which the partner has one at its place; without `correlation`, anywhere. */
export function offsetByVote(
  pair: PlanePair,
  { from, to }: Sample,
  centre: number,
  correlation?: Correlation,
): number | undefined {
  const { own, partner, tolerance } = pair;
  const votes = new Float64Array(MAX_VOTES);
  let count = 0;
  const [reachX, reachY] = correlation?.reachMm ?? [Infinity, Infinity];
  const stride = Math.ceil((to - from) / MAX_VOTERS);
  for (let index = from; index < to && count < MAX_VOTES; index += stride) {
    const key = own.key(index);
    const [x, y] = correlation ? placeInPartner(own, index, correlation) : [0, 0];
    const middle = partner.indexOf(key + centre);
    const [first, end] =
      tolerance > 0
        ? [middle - SEARCH_RANGE, middle + SEARCH_RANGE]
        : [partner.indexOf(key + centre - SEARCH_RANGE), partner.indexOf(key + centre + SEARCH_RANGE)];
    const last = Math.min(end, partner.count, middle + MAX_SEARCHED_CLUSTERS);
    for (
      let at = Math.max(first, partner.first, middle - MAX_SEARCHED_CLUSTERS);
      at < last && count < MAX_VOTES;
      at++
    ) {
      if (Math.abs(partner.float(at, 0) - x) <= reachX && Math.abs(partner.float(at, 1) - y) <= reachY)
        votes[count++] = partner.key(at) - key;
    }
  }
  votes.subarray(0, count).sort();
  let [most, offset] = [0, 0];
  for (let first = 0, end = 0; first < count; first++) {
    while (end < count && votes[end] <= votes[first] + tolerance) end++;
    if (end - first > most) [most, offset] = [end - first, votes[(first + end) >> 1]];
  }
  return most > 0 ? Math.round(offset) : undefined;
}

interface Signal {
  spectrum: Float64Array;
  power: number;
}

/** For each trigger from `firstKey` on, the sum of exp(i × wavenumber × position) over its clusters. */
function signalOf(
  fft: FFT,
  log: ClusterLog,
  { from, to }: Sample,
  firstKey: number,
  axis: number,
  wavenumber: number,
  isCentred: boolean,
): Signal {
  const phases = Float64Array.from({ length: to - from }, (_, at) => wavenumber * log.float(from + at, axis));
  const [cosines, sines] = [phases.map(Math.cos), phases.map(Math.sin)];
  const meanOf = (values: Float64Array): number => (isCentred ? sum(values) / values.length : 0);
  const [meanCosine, meanSine] = [meanOf(cosines), meanOf(sines)];
  const [values, spectrum] = [new Float64Array(2 * fft.size), new Float64Array(2 * fft.size)];
  for (let at = 0; at < phases.length; at++) {
    const slot = 2 * (log.key(from + at) - firstKey);
    values[slot] += cosines[at] - meanCosine;
    values[slot + 1] += sines[at] - meanSine;
  }
  fft.transform(spectrum, values);
  return { spectrum, power: values.reduce((sum, value) => sum + value * value, 0) };
}

/** Adds the squared cross-correlation at each lag. A `sign` of -1 mirrors the plane's axis. */
function addCrossPower(fft: FFT, own: Signal, partner: Signal, sign: number, sums: Float64Array): void {
  const { size } = fft;
  const [product, lags] = [new Float64Array(2 * size), new Float64Array(2 * size)];
  for (let at = 0; at < size; at++) {
    const from = 2 * ((sign * at) & (size - 1));
    const [re, im] = [own.spectrum[from], -sign * own.spectrum[from + 1]];
    product[2 * at] = re * partner.spectrum[2 * at] - im * partner.spectrum[2 * at + 1];
    product[2 * at + 1] = re * partner.spectrum[2 * at + 1] + im * partner.spectrum[2 * at];
  }
  fft.inverseTransform(lags, product);
  const scale = 1 / (own.power * partner.power + Number.MIN_VALUE);
  if (Number.isFinite(scale))
    for (let at = 0; at < sums.length; at++) sums[at] += scale * (lags[2 * at] ** 2 + lags[2 * at + 1] ** 2);
}

/**
 * The likeliest trigger offset near `centre`, before anything is known of how the planes stand to each other. Positions
 * become phases, and a shift between the planes only turns the phase of their cross-correlation, not its size.
 */
export function offsetByCrossCorrelation(
  { own, partner }: PlanePair,
  sample: Sample,
  centre: number,
): number | undefined {
  const ownKey = own.key(sample.from);
  const ownSample = {
    from: sample.from,
    to: Math.min(sample.to, own.indexOf(ownKey + MAX_TRANSFORM - 2 * SEARCH_RANGE)),
  };
  const span = own.key(ownSample.to - 1) - ownKey + 1;
  const partnerKey = ownKey + centre - SEARCH_RANGE;
  const lagCount = 2 * SEARCH_RANGE;
  const partnerSample = { from: partner.indexOf(partnerKey), to: partner.indexOf(partnerKey + span + lagCount) };
  if (partnerSample.from === partnerSample.to) return undefined;
  const fft = new FFT(2 ** Math.ceil(Math.log2(span + lagCount)));
  // By the plane's axis, the partner's axis, and the sign.
  const sums = Array.from({ length: 8 }, () => new Float64Array(lagCount));
  const pitchMm = Math.max(LEAST_PITCH_MM, Math.min(...own.pitchMm), Math.min(...partner.pitchMm));
  for (const wavelength of WAVELENGTHS) {
    const wavenumber = (2 * Math.PI) / (wavelength * pitchMm);
    const ofOwn = [0, 1].map((axis) => signalOf(fft, own, ownSample, ownKey, axis, wavenumber, false));
    const ofPartner = [0, 1].map((axis) => signalOf(fft, partner, partnerSample, partnerKey, axis, wavenumber, true));
    sums.forEach((sum, at) => addCrossPower(fft, ofOwn[at >> 2], ofPartner[(at >> 1) & 1], at & 1 ? -1 : 1, sum));
  }
  let [most, bestLag] = [0, 0];
  for (let lag = 0; lag < lagCount; lag++) {
    const eitherSign = (at: number): number => Math.max(sums[at][lag], sums[at + 1][lag]);
    const power = Math.max(eitherSign(0) + eitherSign(6), eitherSign(2) + eitherSign(4));
    if (power > most) [most, bestLag] = [power, lag];
  }
  return centre - SEARCH_RANGE + bestLag;
}
