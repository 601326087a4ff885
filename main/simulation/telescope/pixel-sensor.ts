import type { Plane } from '../../../common/geometry/geometry.js';
import { Random } from '../random.js';
import type { SensorResponse } from './sensor-response.js';
import type { Crossing } from './transport.js';

/** Landau's tail has no end, but a thin sensor lets energetic delta electrons escape. */
const MAX_SIGNAL_RATIO = 10;
const MIN_STEP_RATIO = 1e-6;
const CLOUD_SIGMAS = 3;
const MIN_DIFFUSION_MM = 1e-9;
const MAX_PATH_STEPS = 256;
/** Charge is followed this many pixels to either side of the seed. */
const MAX_REACH = 31;
const MAX_SPAN = 2 * MAX_REACH + 1;

/** Picking from a sample is several times faster than drawing afresh. */
const LANDAU_SAMPLE = sampleLandau(16_384);

function sampleLandau(length: number): Float32Array {
  const random = new Random(0);
  return Float32Array.from({ length }, () => random.landau());
}

/** The normal distribution function, to 3e-7 (Abramowitz and Stegun 7.1.28). */
function normalBelow(sigmas: number): number {
  const x = Math.abs(sigmas) * Math.SQRT1_2;
  const higherOrders = 0.0092705272 + x * (0.0001520143 + x * (0.0002765672 + x * 0.0000430638));
  let power = 1 + x * (0.0705230784 + x * (0.0422820123 + x * higherOrders));
  power *= power;
  power *= power;
  power *= power;
  const tail = 0.5 / (power * power);
  return sigmas < 0 ? tail : 1 - tail;
}

/** How one particle's charge divides among the columns, or among the rows. Pixel i covers [i, i + 1). */
class ChargeProfile {
  seed = 0;
  first = 0;
  span = 0;
  /** Length of the path, in pixels. */
  travel = 0;
  readonly shares = new Float64Array(MAX_SPAN);
  private centre = 0;
  private readonly sigma: number;

  constructor(
    private readonly pixels: number,
    private readonly pitchMm: number,
    diffusionMm: number,
  ) {
    this.sigma = Math.max(diffusionMm, MIN_DIFFUSION_MM) / pitchMm;
  }

  /** Finds the pixels within reach of a path; false if its middle is outside the matrix. */
  locate(localMm: number, travelMm: number): boolean {
    this.centre = localMm / this.pitchMm + this.pixels / 2;
    if (!(this.centre >= 0 && this.centre < this.pixels)) return false;
    this.travel = travelMm / this.pitchMm;
    const reach = Math.min(MAX_REACH, Math.abs(this.travel) / 2 + CLOUD_SIGMAS * this.sigma);
    this.seed = Math.floor(this.centre);
    this.first = Math.max(0, Math.floor(this.centre - reach));
    this.span = Math.min(this.pixels - 1, Math.floor(this.centre + reach)) - this.first + 1;
    return true;
  }

  /** Fills `shares` for charge set free at `depth`, from -0.5 to 0.5 of the thickness. */
  diffuseFrom(depth: number): void {
    const firstEdge = this.first - this.centre - depth * this.travel;
    let below = normalBelow(firstEdge / this.sigma);
    for (let pixel = 0; pixel < this.span; pixel++) {
      const upTo = normalBelow((firstEdge + pixel + 1) / this.sigma);
      this.shares[pixel] = upTo - below;
      below = upTo;
    }
  }
}

/** Turns a particle's crossing into fired pixels. Times and noise hits are left to whoever reads it out. */
export class PixelSensor {
  /** The pixels of the latest `respond`, overwritten by the next. */
  readonly columns = new Uint16Array(MAX_SPAN ** 2);
  readonly rows = new Uint16Array(MAX_SPAN ** 2);
  readonly electrons = new Float64Array(MAX_SPAN ** 2);
  /** All that the latest detected particle set free. */
  depositedElectrons = 0;
  /** Each step's charge over the mean of the steps. */
  private readonly stepShares = new Float64Array(MAX_PATH_STEPS).fill(1);
  private readonly collected = new Float64Array(MAX_SPAN ** 2);
  private readonly x: ChargeProfile;
  private readonly y: ChargeProfile;

  constructor(
    plane: Pick<Plane, 'columns' | 'rows' | 'pitchMm'>,
    private readonly response: SensorResponse,
  ) {
    this.x = new ChargeProfile(plane.columns, plane.pitchMm[0], response.diffusionMm);
    this.y = new ChargeProfile(plane.rows, plane.pitchMm[1], response.diffusionMm);
  }

  /** Returns the number of pixels that fire. */
  respond(crossing: Crossing, random: Random): number {
    const { thicknessMm, efficiency, signalElectrons, fluctuatesAlongPath } = this.response;
    const { localSlopeX, localSlopeY } = crossing;
    if (!this.x.locate(crossing.localXMm, localSlopeX * thicknessMm)) return 0;
    if (!this.y.locate(crossing.localYMm, localSlopeY * thicknessMm)) return 0;
    if (random.uniform() > efficiency) return 0;

    const pathPerThickness = Math.sqrt(1 + localSlopeX * localSlopeX + localSlopeY * localSlopeY);
    const travel = Math.max(Math.abs(this.x.travel), Math.abs(this.y.travel));
    const steps = Math.min(MAX_PATH_STEPS, 1 + Math.floor(8 * travel));
    const signalRatio = fluctuatesAlongPath ? this.drawSteps(steps, random) : this.drawWholePath(random);
    this.depositedElectrons = signalElectrons * pathPerThickness * Math.min(MAX_SIGNAL_RATIO, signalRatio);
    this.collect(steps);
    return this.discriminate(random);
  }

  /** The charge over the most probable one. */
  private drawWholePath(random: Random): number {
    return Math.max(0, 1 + this.response.landauWidth * LANDAU_SAMPLE[random.integer(LANDAU_SAMPLE.length)]);
  }

  /** The same, from a draw for each step. The mean of n Landau variables is a Landau variable plus ln n. */
  private drawSteps(steps: number, random: Random): number {
    const { stepShares } = this;
    const shift = Math.log(steps);
    let sum = 0;
    for (let step = 0; step < steps; step++) {
      stepShares[step] = Math.max(MIN_STEP_RATIO, 1 + this.response.landauWidth * (random.landau() - shift));
      sum += stepShares[step];
    }
    for (let step = 0; step < steps; step++) stepShares[step] *= steps / sum;
    return sum / steps;
  }

  private collect(steps: number): void {
    const { x, y, collected } = this;
    for (let step = 0; step < steps; step++) {
      const depth = (step + 0.5) / steps - 0.5;
      x.diffuseFrom(depth);
      y.diffuseFrom(depth);
      const stepElectrons = (this.depositedElectrons / steps) * this.stepShares[step];
      for (let row = 0, cell = 0; row < y.span; row++) {
        const rowElectrons = stepElectrons * y.shares[row];
        for (let column = 0; column < x.span; column++) collected[cell++] += rowElectrons * x.shares[column];
      }
    }
  }

  /** Also empties `collected`. */
  private discriminate(random: Random): number {
    const { x, y, collected } = this;
    const { thresholdElectrons, noiseElectrons } = this.response;
    let fired = 0;
    for (let row = y.first, cell = 0; row < y.first + y.span; row++) {
      for (let column = x.first; column < x.first + x.span; column++) {
        const electrons = collected[cell] + (noiseElectrons > 0 ? noiseElectrons * random.gaussian() : 0);
        collected[cell++] = 0;
        if (electrons <= thresholdElectrons && (column !== x.seed || row !== y.seed)) continue;
        this.columns[fired] = column;
        this.rows[fired] = row;
        this.electrons[fired++] = Math.max(electrons, thresholdElectrons);
      }
    }
    return fired;
  }
}
