import { FRAME, GAP_LAYERS_SHIFT, HEADER } from '../layout.js';

/** One batch's clusters. A frame's start at its first hit's index, layer after layer, each layer in order of x. */
export class Clusters {
  input: Uint32Array = new Uint32Array(HEADER.size);
  /** Local coordinates. */
  xMm = new Float64Array(0);
  yMm = new Float64Array(0);
  /** Of the earliest hit, from the frame's start. */
  ticks = new Int32Array(0);
  /** Per frame, where each layer starts, and where the last one ends. */
  bounds = new Int32Array(0);

  constructor(readonly layerCount: number) {}

  reset(input: Uint32Array): void {
    this.input = input;
    const hits = input[HEADER.hitCount];
    const bounds = input[HEADER.frameCount] * (this.layerCount + 1);
    if (this.bounds.length < bounds) this.bounds = new Int32Array(2 * bounds);
    if (this.ticks.length >= hits) return;
    this.xMm = new Float64Array(2 * hits);
    this.yMm = new Float64Array(2 * hits);
    this.ticks = new Int32Array(2 * hits);
  }

  /** Frames from here to `endFrame` are the batch's own. */
  get firstFrame(): number {
    return this.input[HEADER.contextFrames];
  }

  get endFrame(): number {
    return this.input[HEADER.frameCount];
  }

  /** `field` is one of `FRAME`. */
  frameField(frame: number, field: number): number {
    return this.input[this.input[HEADER.framesAt] + FRAME.size * frame + field] | 0;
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

  /** The first of a layer's clusters at or beyond this local x. */
  firstFrom(frame: number, layer: number, xMm: number): number {
    let low = this.start(frame, layer);
    let high = this.end(frame, layer);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.xMm[middle] < xMm) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
