import { dacCode, dacVoltageV } from '../../../../common/setup/chip.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { RequestOf, SCurveResult, Spread, Thresholds } from '../../../../common/procedures/tuning.js';
import { Injector } from './injector.js';
import { yielder, countPixels, type Window } from './pixel-counts.js';
import { fitSCurve, type SCurveFit } from './s-curve-fit.js';
import type { TuningSession } from '../../tuning.js';

const MAX_STORED_HITS = 0xffff;

export function spreadOf(valuesV: readonly (number | null)[]): Spread {
  const known = valuesV.filter((value) => value !== null);
  const meanV = sum(known) / known.length;
  return { meanV, rmsV: Math.sqrt(sum(known.map((value) => (value - meanV) ** 2)) / known.length) };
}

function thresholdsOf(fits: readonly (SCurveFit | null)[], tried: number): Thresholds {
  const column = (key: keyof SCurveFit): (number | null)[] =>
    fits.map((fit) => fit && Math.round(1e7 * fit[key]) / 1e7);
  const [thresholdV, thresholdErrorV, noiseV] = [column('thresholdV'), column('thresholdErrorV'), column('noiseV')];
  const fitted = fits.filter(Boolean).length;
  const spreads = { threshold: spreadOf(thresholdV), noise: spreadOf(noiseV) };
  return { thresholdV, thresholdErrorV, noiseV, fitted, failed: tried - fitted, ...spreads };
}

/** One run: a train of pulses at each step of the injection. Then a fit for each pixel that is not masked on the chip. */
export async function measureSCurves(
  session: TuningSession,
  request: Omit<RequestOf<'s-curves'>, 'kind'>,
): Promise<SCurveResult> {
  const { pulses, steps, fromV, toV, column, row } = request;
  const { columns, rows, injection } = session.chip;
  const only = column === undefined || row === undefined ? undefined : row * columns + column;
  let [codes, windows]: [number[], Window[]] = [[], []];
  let collectingS = 0;
  const taken = await session.takeRun(async (run) => {
    const injector = new Injector(session, run, only);
    const [from, to] =
      fromV === undefined || toV === undefined
        ? await injector.findRange()
        : [fromV, toV].map((voltageV) => dacCode(injection, voltageV));
    codes = [
      ...new Set(Array.from({ length: steps }, (_, step) => Math.round(from + ((to - from) * step) / (steps - 1)))),
    ];
    windows = [];
    const startMs = performance.now();
    for (const code of codes) {
      windows.push((await injector.send(code, pulses)).window);
      session.advance(windows.length / codes.length);
    }
    collectingS = (performance.now() - startMs) / 1000;
  });

  session.phase = 'fitting';
  const startMs = performance.now();
  const { hits } = await countPixels(session, taken, windows);
  const injectionsV = codes.map((code) => dacVoltageV(injection, code));
  const masked = new Set(session.plane.chipMask);
  const rest = yielder(session.signal);
  const fits = new Array<SCurveFit | null>(columns * rows).fill(null);
  const tried = [...fits.keys()].filter((pixel) => pixel === (only ?? pixel) && !masked.has(pixel));
  for (const pixel of tried) {
    fits[pixel] = fitSCurve(injectionsV, hits.subarray(pixel * codes.length, (pixel + 1) * codes.length), pulses);
    await rest();
  }
  const thresholds = thresholdsOf(fits, tried.length);
  if (thresholds.fitted === 0) {
    const range = `${injectionsV[0]} V to ${injectionsV.at(-1)} V`;
    throw new Error(
      `No pixel has an S-curve from ${range}. Choose another range or none, or a threshold above the noise.`,
    );
  }
  session.responses = new Uint16Array(hits.map((count) => Math.min(MAX_STORED_HITS, count)));
  const fittingS = (performance.now() - startMs) / 1000;
  return { kind: 's-curves', columns, rows, injectionsV, pulses, collectingS, fittingS, ...thresholds };
}
