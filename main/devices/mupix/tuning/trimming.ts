import { type BiasDac, type Chip, dacCode, dacVoltageV, thresholdHeightV } from '../../../../common/setup/chip.js';
import type { ParameterChange } from '../../../../common/setup/setup.js';
import { sum } from '../../../../common/statistics/sum.js';
import type { RequestOf, SCurveResult, TrimResult } from '../../../../common/procedures/tuning.js';
import { measureNoise } from './noise-scan.js';
import { measureSCurves, spreadOf } from './s-curves.js';
import { chooseTrimming, trimsFor } from './trim-choice.js';
import type { TuningSession } from '../../tuning.js';

const MAX_NOISE_TRIES = 8;
/** The noise may lie this far below its target, and never above. */
const NOISE_TOLERANCE = 2;
/** How many hits a noise run should expect, and how long it may take. */
const NOISE_RUN = { hits: 300, leastS: 0.3, mostS: 60 };
/** A first guess at the rate of a pixel whose threshold is at its baseline; too high, so that the search starts quiet. */
const SATURATED_HZ = 1e7;

export const strengthDacOf = ({ dacs }: Chip): BiasDac | undefined => dacs.find(({ role }) => role === 'trim-strength');

/** Finds trims from S-curves alone: it measures what a trim step and the global threshold do on this very chip. */
export class Trimming {
  private readonly dac: BiasDac;
  private readonly maxTrim: number;
  private readonly name: string;
  private trims: number[];
  private strength: number;
  /** The global threshold's distance from the baseline. */
  private heightV: number;

  constructor(
    private readonly session: TuningSession,
    private readonly request: RequestOf<'trim'>,
  ) {
    const { chip, plane } = session;
    this.dac = strengthDacOf(chip)!;
    this.maxTrim = 2 ** chip.trimBits - 1;
    this.name = plane.geometry.name;
    this.trims = Array.from({ length: chip.columns * chip.rows }, (_, pixel) => plane.trims[pixel] ?? 0);
    this.strength = plane.dacs[this.dac.name];
    this.heightV = thresholdHeightV(chip, plane.thresholdV, plane.baselineV);
  }

  async run(): Promise<TrimResult> {
    const { request, maxTrim } = this;
    const [strongest, firstTrims, firstStrength] = [2 ** this.dac.bits - 1, this.trims, this.strength];
    const before = await this.measure('S-curves as found', 0.25);

    // Trims only raise thresholds, so this step is never noisier than the last.
    this.trims = firstTrims.map(() => maxTrim);
    this.strength = Math.min(strongest, firstStrength + Math.ceil(strongest / 2));
    const raised = await this.measure('Measuring a trim step', 0.5);
    const addedCodes = maxTrim * this.strength - firstStrength * spreadOf(firstTrims).meanV;
    const voltsPerCode = (raised.threshold.meanV - before.threshold.meanV) / addedCodes;
    if (!(voltsPerCode > 0 && voltsPerCode < Infinity))
      throw new Error(`The trims of ${this.name} do not raise its thresholds.`);

    // A pixel that was lost in its noise at first has a threshold now.
    const untrimmed = before.thresholdV.map((foundV, pixel) => {
      const raisedV = raised.thresholdV[pixel];
      if (foundV !== null) return foundV - voltsPerCode * firstStrength * firstTrims[pixel];
      return raisedV === null ? null : raisedV - voltsPerCode * this.strength * maxTrim;
    });
    const strengths = request.strength ? ([request.strength, request.strength] as const) : ([1, strongest] as const);
    const { strength, levelV } = chooseTrimming(untrimmed, voltsPerCode, maxTrim, strengths);
    const stepV = strength * voltsPerCode;
    [this.strength, this.trims] = [strength, trimsFor(untrimmed, levelV, stepV, maxTrim)];
    // Volts of injection for a volt of global threshold, if the two are in proportion. The next S-curves correct it.
    const gain = spreadOf(untrimmed).meanV / this.heightV;
    let targetV = request.thresholdV ?? before.threshold.meanV;
    if (request.noiseHz) targetV = before.noise.meanV * Math.sqrt(2 * Math.log(SATURATED_HZ / request.noiseHz));
    this.moveThreshold((targetV - levelV) / gain);

    const trial = await this.measure('Trying the trims', 0.75);
    const { meanV } = trial.threshold;
    // The mean of two measurements halves the variance; a pixel that trims differently from the rest shows here too.
    const refined = trial.thresholdV.map((foundV, pixel) => {
      const [earlierV, laterV] = [
        untrimmed[pixel],
        foundV === null ? null : foundV - meanV + levelV - stepV * this.trims[pixel],
      ];
      return earlierV === null || laterV === null ? (earlierV ?? laterV) : (earlierV + laterV) / 2;
    });
    this.trims = trimsFor(refined, levelV, stepV, maxTrim);
    this.moveThreshold((targetV - meanV) / gain);
    const noiseHz = request.noiseHz ? await this.seekNoise(request.noiseHz, targetV, trial.noise.meanV, gain) : null;

    const after = await this.measure('Verifying', 1);
    const { columns, rows } = after;
    if (noiseHz !== null) targetV = after.threshold.meanV;
    return {
      kind: 'trim',
      columns,
      rows,
      before,
      after,
      targetV,
      noiseHz,
      trims: this.trims,
      maxTrim,
      changes: this.changes,
    };
  }

  private get changes(): ParameterChange[] {
    return [
      { path: `${this.name}.threshold`, value: `${this.thresholdV}V` },
      { path: `${this.name}.dacs.${this.dac.name}`, value: String(this.strength) },
    ];
  }

  private get thresholdV(): number {
    const { chip, plane } = this.session;
    const wantedV = plane.baselineV + (chip.thresholdPolarity === 'positive' ? this.heightV : -this.heightV);
    return dacVoltageV(chip.threshold, dacCode(chip.threshold, wantedV));
  }

  private moveThreshold(byV: number): void {
    const { chip, plane } = this.session;
    this.heightV += byV;
    const { thresholdV } = this;
    if (thresholdV < chip.threshold.minV || thresholdV > chip.threshold.maxV) {
      throw new Error(`The target needs a global threshold of ${thresholdV} V, which ${chip.title} cannot take.`);
    }
    this.heightV = thresholdHeightV(chip, thresholdV, plane.baselineV);
  }

  /** By Rice's formula the logarithm of the rate falls with the square of threshold over noise. */
  private async seekNoise(targetHz: number, firstV: number, noiseV: number, gain: number): Promise<number> {
    const { session } = this;
    const durationS = Math.min(
      NOISE_RUN.mostS,
      Math.max(NOISE_RUN.leastS, NOISE_RUN.hits / targetHz / this.trims.length),
    );
    const originV = this.heightV - firstV / gain;
    const tried = new Map<number, number>();
    while (tried.size < MAX_NOISE_TRIES && !tried.has(this.heightV)) {
      session.begin('Seeking the noise rate', session.progress + 0.01);
      await this.write();
      const { hits, exposureS } = await measureNoise(session, durationS);
      const counted = hits.filter((count) => count !== null);
      const rateHz = Math.max(1, sum(counted)) / counted.length / exposureS;
      tried.set(this.heightV, rateHz);
      if (rateHz <= targetHz && rateHz >= targetHz / NOISE_TOLERANCE) break;
      const atV = (this.heightV - originV) * gain;
      const excess = Math.log((rateHz * Math.sqrt(NOISE_TOLERANCE)) / targetHz);
      const byV = (Math.sqrt(Math.max(0, atV ** 2 + 2 * noiseV ** 2 * excess)) - atV) / gain;
      this.moveThreshold(rateHz > targetHz ? Math.max(byV, session.chip.threshold.stepV) : byV);
    }
    const [quiet] = [...tried].filter(([, rateHz]) => rateHz <= targetHz).sort(([a], [b]) => a - b);
    if (!quiet) throw new Error(`${this.name} stays noisier than ${targetHz} Hz per pixel. Mask its hot pixels first.`);
    this.heightV = quiet[0];
    return quiet[1];
  }

  private write(): Promise<void> {
    return this.session.change(this.changes, this.trims);
  }

  private async measure(step: string, progress: number): Promise<SCurveResult> {
    this.session.begin(step, progress);
    await this.write();
    return measureSCurves(this.session, this.request);
  }
}
