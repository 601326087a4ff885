import * as dutLayout from '../dut/layout.js';
import * as layout from '../layout.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { FRAME, GAP_LAYERS_SHIFT, HEADER } = layout;
const { SHAPE } = dutLayout;

/** One batch's clusters. A frame's start at its first hit's index, layer after layer, each layer in order of x. */
export class Clusters {
  input: Uint32Array = new Uint32Array(HEADER.size);
  /** Frames from here to `endFrame` are the batch's own. */
  firstFrame = 0;
  endFrame = 0;
  /** Local coordinates. */
  xMm = new Float64Array(0);
  yMm = new Float64Array(0);
  /** Of the earliest hit, from the frame's start. */
  ticks = new Int32Array(0);
  /** That hit's number in the batch, which names the cluster on every back end. */
  firstHit = new Int32Array(0);
  /** A `SHAPE` for each cluster of a DUT: see `shapeAt`. */
  shapes = new Float32Array(0);
  /** Per frame, where each layer starts, and where the last one ends. */
  bounds = new Int32Array(0);
  private frames: Int32Array = new Int32Array(0);

  constructor(readonly layerCount: number) {}

  reset(input: Uint32Array): void {
    this.input = input;
    this.firstFrame = input[HEADER.contextFrames] | 0;
    this.endFrame = input[HEADER.frameCount] | 0;
    const framesAt = input.byteOffset + 4 * input[HEADER.framesAt];
    this.frames = new Int32Array(input.buffer, framesAt, FRAME.size * this.endFrame);
    const hits = input[HEADER.hitCount];
    const bounds = this.endFrame * (this.layerCount + 1);
    if (this.bounds.length < bounds) this.bounds = new Int32Array(2 * bounds);
    if (this.ticks.length >= hits) return;
    this.xMm = new Float64Array(2 * hits);
    this.yMm = new Float64Array(2 * hits);
    this.ticks = new Int32Array(2 * hits);
    this.firstHit = new Int32Array(2 * hits);
    this.shapes = new Float32Array(2 * hits * SHAPE.size);
  }

  shapeAt(cluster: number): number {
    return SHAPE.size * this.firstHit[cluster];
  }

  /** The same clusters, with only these frames as their own. */
  part(firstFrame: number, endFrame: number): Clusters {
    return Object.assign(new Clusters(this.layerCount), this, { firstFrame, endFrame });
  }

  /** `field` is one of `FRAME`. */
  frameField(frame: number, field: number): number {
    return this.frames[FRAME.size * frame + field];
  }

  /** One of `FRAME_KIND`. */
  kind(frame: number): number {
    return this.frameField(frame, FRAME.kind) & ((1 << GAP_LAYERS_SHIFT) - 1);
  }

  gapLayers(frame: number): number {
    return this.frameField(frame, FRAME.kind) >> GAP_LAYERS_SHIFT;
  }

  start(frame: number, layer: number): number {
    return this.bounds[frame * (this.layerCount + 1) + layer];
  }

  end(frame: number, layer: number): number {
    return this.start(frame, layer + 1);
  }

  owns(frame: number, ticks: number): boolean {
    return ticks >= this.frameField(frame, FRAME.ownStart) && ticks < this.frameField(frame, FRAME.ownEnd);
  }
}

/** The first of the clusters from `low` up to `high` that lies at or beyond this local x. */
export function firstFrom(xMm: Float64Array, low: number, high: number, fromMm: number): number {
  // Without a branch on the positions, which no processor could predict.
  for (let count = high - low; count > 0;) {
    const half = count >> 1;
    low += (count - half) & -Number(xMm[low + half] < fromMm);
    count = half;
  }
  return low;
}
