/** One stream per effect, so that adding noise or disorder leaves the particles and their clusters as they were. */
export const STREAMS = { beam: 0, response: 1, jitter: 2, noise: 3, readout: 4, hotPixels: 5, misalignment: 6, tot: 7 };

const GAUSSIAN_BLOCK = 256;
const POISSON_CHUNK = 30;
/** Where the Landau density peaks, in its own variable. */
const LANDAU_MODE = -0.22278;

/** Scrambles 32 bits so that neighbouring seeds give unrelated states. */
function scramble(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

/** A seeded generator (sfc32). The streams of one seed are independent. */
export class Random {
  private readonly state: Int32Array;
  /** Made in bulk, which keeps `gaussian` small enough to be inlined. */
  private readonly gaussians = new Float64Array(GAUSSIAN_BLOCK);
  private gaussiansLeft = 0;

  constructor(seed: number, stream: number = 0) {
    this.state = Int32Array.of(scramble(seed), scramble(seed / 2 ** 32 + 0x9e3779b9), scramble(stream + 0x7f4a7c15), 1);
    for (let round = 0; round < 16; round++) this.uniform();
  }

  /** Between 0 and 1, and never either. */
  uniform(): number {
    const { state } = this;
    const b = state[1];
    const c = state[2];
    const result = (state[0] + b + state[3]++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return (result + 2147483648.5) / 4294967296;
  }

  /** From 0 to `count` - 1. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Mean 0, width 1. */
  gaussian(): number {
    if (this.gaussiansLeft === 0) this.refillGaussians();
    return this.gaussians[--this.gaussiansLeft];
  }

  /** Mean 1. */
  exponential(): number {
    return -Math.log(this.uniform());
  }

  /** Exact for any mean, in time proportional to it. */
  poisson(mean: number): number {
    let count = 0;
    // In chunks, as exp(-mean) underflows.
    for (let left = mean; left > 0; left -= POISSON_CHUNK) {
      const limit = Math.exp(-Math.min(left, POISSON_CHUNK));
      for (let product = this.uniform(); product > limit; product *= this.uniform()) count++;
    }
    return count;
  }

  /** Landau's distribution, as the stable law that it is, with its peak at 0 and a full width of 4.02. */
  landau(): number {
    const angle = Math.PI * this.uniform();
    const ratio = angle / Math.sin(angle);
    return Math.log(ratio / this.exponential()) - ratio * Math.cos(angle) - LANDAU_MODE;
  }

  /** Marsaglia's polar method. */
  private refillGaussians(): void {
    let filled = 0;
    while (filled < GAUSSIAN_BLOCK) {
      const u = 2 * this.uniform() - 1;
      const v = 2 * this.uniform() - 1;
      const radiusSquared = u * u + v * v;
      if (radiusSquared >= 1) continue;
      const scale = Math.sqrt((-2 * Math.log(radiusSquared)) / radiusSquared);
      this.gaussians[filled++] = u * scale;
      this.gaussians[filled++] = v * scale;
    }
    this.gaussiansLeft = filled;
  }
}
