import { type Chip, MAX_BIAS_DACS } from '../../../common/setup/chip.js';
import type { PlaneTruth } from '../../../common/setup/simulation.js';
import { ALL_PIXELS } from '../../formats/mupix/registers.js';
import { PixelSensor } from '../telescope/pixel-sensor.js';
import type { Random } from '../random.js';
import { DEFAULT_SENSOR_RESPONSE, type SensorResponse } from '../telescope/sensor-response.js';
import type { Crossing } from '../telescope/transport.js';
import { drawCount, drawGapNs, type HitSink } from './counting.js';
import { type ChipRegisters, depletionOf, type FrontEnd, frontEndOf } from './front-end.js';
import { type HotPixel, PixelMatrix } from './pixel-matrix.js';

/** More noise than this crowds hits out of a plane's link, and injections wait for it. */
export const LINK_CAPACITY_HZ = 1e6;
const LANDAU_WIDTH = 0.12;
/** Charges below this share of the signal are not worth a comparison. */
const NEGLIGIBLE_SHARE = 0.02;
/** Jitter is cut off here, or no watermark could be promised. */
export const MAX_JITTER_SIGMAS = 5;

export type ChipTally = Pick<PlaneTruth, 'crossed' | 'detected' | 'noiseHits' | 'overflowHits'>;
const emptyTally = (): ChipTally => ({ crossed: 0, detected: 0, noiseHits: 0, overflowHits: 0 });

/** One sensor. Calls come in the order of their times; after changing `registers`, call `retune`. */
export class EmulatedChip {
  readonly registers: ChipRegisters;
  readonly pulser = { pixel: 0, period: 0, count: 0 };
  readonly matrix: PixelMatrix;
  sink: HitSink | undefined;
  /** The board's counter. */
  hits = 0;
  tally = emptyTally();
  private isSilent = false;
  private isPowered = true;
  private hotPixels: readonly HotPixel[] = [];
  private isStale = true;
  private frontEnd: FrontEnd;
  private readonly response: SensorResponse;
  private readonly sensor: PixelSensor;
  private readonly deadUntilNs: Float64Array;
  /** The chance that a hit finds room on the link. */
  private linkShare = 1;
  private noiseDrawHz = 0;
  private nextNoiseNs = Infinity;
  private nextPulseNs = 0;

  constructor(
    readonly chip: Chip,
    private readonly random: Random,
  ) {
    const pixelCount = chip.columns * chip.rows;
    const pixels = new Uint8Array(4 * Math.ceil(pixelCount / 4));
    this.registers = { threshold: 0, baseline: 0, injection: 0, dacs: new Uint32Array(MAX_BIAS_DACS), pixels };
    this.frontEnd = frontEndOf(chip, this.registers);
    this.matrix = new PixelMatrix(chip, random);
    this.deadUntilNs = new Float64Array(pixelCount);
    this.response = {
      ...DEFAULT_SENSOR_RESPONSE,
      landauWidth: LANDAU_WIDTH,
      diffusionMm: chip.response.diffusionMm,
      thresholdElectrons: NEGLIGIBLE_SHARE * chip.response.signalElectrons,
    };
    this.sensor = new PixelSensor(chip, this.response);
  }

  retune(): void {
    this.isStale = true;
  }

  /** With the board, which holds the pulser and the counter. */
  powerCycle(): void {
    Object.assign(this.pulser, { pixel: 0, period: 0, count: 0 });
    this.hits = 0;
    this.forgetSettings();
  }

  /** Switching its low voltage wipes its settings. Without it, the chip makes no hit, whatever is written to it. */
  switchPower(isPowered: boolean): void {
    this.isPowered = isPowered;
    this.forgetSettings();
  }

  private forgetSettings(): void {
    Object.assign(this.registers, { threshold: 0, baseline: 0, injection: 0 });
    this.registers.dacs.fill(0);
    this.registers.pixels.fill(0);
    this.retune();
  }

  setFaults(isSilent: boolean, hotPixels: readonly HotPixel[]): void {
    this.isSilent = isSilent;
    this.hotPixels = hotPixels;
    this.retune();
  }

  resetTally(): void {
    this.tally = emptyTally();
  }

  /** Takes up the registers and the reverse bias, for the time from `nowNs`. */
  prepare(nowNs: number, biasV: number): void {
    const { matrix } = this;
    if (this.isStale) {
      this.isStale = false;
      this.frontEnd = frontEndOf(this.chip, this.registers);
      this.frontEnd.isOn &&= this.isPowered && !this.isSilent;
      matrix.tune(this.frontEnd, this.registers.pixels, this.hotPixels);
      this.linkShare = Math.min(1, LINK_CAPACITY_HZ / matrix.totalNoiseHz);
      this.noiseDrawHz = Math.min(LINK_CAPACITY_HZ, matrix.crossingsHz);
    }
    const { depthMm, electrons } = depletionOf(this.chip, biasV);
    this.response.thicknessMm = depthMm;
    this.response.signalElectrons = electrons;
    // Random series have no memory, so they can start afresh.
    this.nextNoiseNs = nowNs + drawGapNs(this.noiseDrawHz, this.random);
    this.nextPulseNs = Math.max(this.nextPulseNs, nowNs);
  }

  /** Makes the noise and the injections up to `timeNs`. */
  passUntil(timeNs: number): void {
    while (this.pulser.count > 0 && this.nextPulseNs < timeNs) {
      this.noiseUntil(this.nextPulseNs);
      this.inject();
    }
    this.noiseUntil(timeNs);
  }

  /** Counts the noise that the link had no room for. */
  countOverflow(durationNs: number): void {
    const excessHz = this.matrix.totalNoiseHz - LINK_CAPACITY_HZ;
    if (excessHz <= 0) return;
    const excess = drawCount((excessHz * durationNs) / 1e9, this.random);
    this.hits += excess;
    this.tally.overflowHits += excess;
  }

  /** Instead of `passUntil` when nobody wants the hits: only counts them. */
  countUntil(fromNs: number, toNs: number): void {
    this.hits += drawCount((this.matrix.totalNoiseHz * (toNs - fromNs)) / 1e9, this.random);
    this.injectUntil(toNs);
  }

  injectUntil(timeNs: number): void {
    while (this.pulser.count > 0 && this.nextPulseNs < timeNs) this.inject();
  }

  /** A particle, which for the counter stands for `weight` of them. */
  cross(crossing: Crossing, timeNs: number, weight: number): void {
    const { sensor } = this;
    const reached = sensor.respond(crossing, this.random);
    if (reached === 0) return;
    let isDetected = false;
    for (let index = 0; index < reached; index++) {
      const pixel = sensor.rows[index] * this.chip.columns + sensor.columns[index];
      if (this.pulse(pixel, sensor.electrons[index] * this.frontEnd.voltsPerElectron, timeNs, weight))
        isDetected = true;
    }
    this.tally.crossed++;
    if (isDetected) this.tally.detected++;
  }

  private noiseUntil(timeNs: number): void {
    const { matrix, random } = this;
    for (; this.nextNoiseNs < timeNs; this.nextNoiseNs += drawGapNs(this.noiseDrawHz, random)) {
      const pixel = matrix.drawNoisyPixel(random);
      if (!this.claim(pixel, this.nextNoiseNs)) continue;
      this.hits++;
      this.tally.noiseHits++;
      this.send(pixel, this.nextNoiseNs, 0);
    }
  }

  private inject(): void {
    const { pulser } = this;
    const pixelCount = this.deadUntilNs.length;
    const first = pulser.pixel === ALL_PIXELS ? 0 : pulser.pixel;
    const end = pulser.pixel === ALL_PIXELS ? pixelCount : Math.min(pixelCount, first + 1);
    for (let pixel = first; pixel < end; pixel++) this.pulse(pixel, this.frontEnd.injectionV, this.nextPulseNs, 1);
    this.nextPulseNs += Math.max(pulser.period, (Math.max(1, end - first) * 1e9) / LINK_CAPACITY_HZ);
    pulser.count--;
  }

  /** True if a hit goes out. */
  private pulse(pixel: number, signalV: number, timeNs: number, weight: number): boolean {
    const { matrix, random, frontEnd } = this;
    if (!matrix.isLive[pixel]) return false;
    const thresholdV = matrix.thresholdV[pixel];
    const heightV = signalV + matrix.noiseV[pixel] * random.gaussian();
    if (heightV <= thresholdV || !this.claim(pixel, timeNs)) return false;
    this.hits += weight;
    if (this.linkShare < 1 && random.uniform() > this.linkShare) {
      this.tally.overflowHits++;
      return false;
    }
    const sigmas = Math.max(-MAX_JITTER_SIGMAS, random.gaussian());
    const delayNs = (frontEnd.timeWalkNs * thresholdV) / heightV + this.chip.response.timeJitterNs * sigmas;
    this.send(pixel, timeNs + delayNs, (heightV - thresholdV) * frontEnd.dischargeNsPerV);
    return true;
  }

  /** Starts the pixel's dead time, unless it is dead already. */
  private claim(pixel: number, timeNs: number): boolean {
    if (timeNs < this.deadUntilNs[pixel]) return false;
    this.deadUntilNs[pixel] = timeNs + this.chip.response.deadTimeNs;
    return true;
  }

  private send(pixel: number, timeNs: number, totNs: number): void {
    const { columns } = this.chip;
    this.sink?.add(pixel % columns, (pixel / columns) | 0, timeNs, totNs);
  }
}
