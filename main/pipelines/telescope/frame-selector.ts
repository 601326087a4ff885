import { chargeOf, HitPacketWriter, PLANE_BITS } from '../../formats/hit-packet.js';
import { TRIGGERED_LINK, UNBIASED_LINK } from '../../formats/raw/records.js';
import { cellTicksOf } from './building/rules.js';
import { FRAME, FRAME_KIND, frameKind, frameStartTicks, HEADER, HIT, TICKS_PER_NS } from './layout.js';
import type { TelescopeModel } from './model.js';
import type { KeepPacket } from '../live-pipeline.js';

/**
 * Turns the frames worth keeping back into hit packets: every `prescale`-th whatever it holds, and of the rest those
 * with a track or a shower. A packet's watermark says how far frames have been decided, so a replay that goes on with
 * undecided raw packets counts no hit twice.
 */
export class FrameSelector {
  private readonly writer = new HitPacketWriter();
  private readonly offsetTicks: number[];
  private link = TRIGGERED_LINK;
  private frames = 0;
  /** Every earlier hit is kept or rejected. Frames overlap where hits never pause. */
  private doneTicks = -Infinity;
  /** The pieces of a shower share their time cells, so they all start from here. */
  private fromTicks = -Infinity;

  constructor(
    private readonly model: TelescopeModel,
    private readonly prescale: number,
    private readonly keep: KeepPacket,
  ) {
    this.offsetTicks = model.layers.map(({ plane }) => Math.round(plane.timeOffsetNs * TICKS_PER_NS));
  }

  select(input: Uint32Array, results: Uint32Array): void {
    const cellTicks = cellTicksOf(this.model);
    let ownEndTicks = this.doneTicks;
    for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
      const at = input[HEADER.framesAt] + FRAME.size * frame;
      const startTicks = frameStartTicks(input, at);
      ownEndTicks = startTicks + input[at + FRAME.ownEnd];
      if (frameKind(input, at) !== FRAME_KIND.showerContinued) {
        const link = this.frames++ % this.prescale === 0 ? UNBIASED_LINK : TRIGGERED_LINK;
        if (link === TRIGGERED_LINK && results[frame] === 0) continue;
        if (link !== this.link && this.writer.hitCount > 0) this.send(this.doneTicks);
        this.link = link;
        this.fromTicks = this.doneTicks;
      }
      const latestTicks = this.addHits(input, at, startTicks);
      this.doneTicks = Math.max(this.doneTicks, (Math.floor(latestTicks / cellTicks) + 1) * cellTicks);
    }
    this.doneTicks = Math.max(this.doneTicks, ownEndTicks);
    const last = input[HEADER.framesAt] + FRAME.size * (input[HEADER.frameCount] - 1);
    // A shower may go on in the next batch.
    this.send(frameKind(input, last) === FRAME_KIND.normal ? this.doneTicks : this.fromTicks);
  }

  /** Returns the time of the latest. */
  private addHits(input: Uint32Array, frameAt: number, startTicks: number): number {
    const first = HEADER.size + HIT.size * input[frameAt + FRAME.firstHit];
    const end = first + HIT.size * input[frameAt + FRAME.hitCount];
    let latestTicks = -Infinity;
    for (let at = first; at < end; at += HIT.size) {
      const ticks = startTicks + input[at + HIT.time];
      if (ticks < this.fromTicks) continue;
      if (this.writer.isFull) this.send(this.fromTicks);
      const pixel = input[at + HIT.pixel];
      const tag = input[at + HIT.tag];
      const layer = tag & PLANE_BITS;
      const timeNs = (ticks - this.offsetTicks[layer]) / TICKS_PER_NS;
      this.writer.add(this.model.layers[layer].planeIndex, pixel >>> 16, pixel & 0xffff, chargeOf(tag), timeNs);
      latestTicks = Math.max(latestTicks, ticks);
    }
    return latestTicks;
  }

  private send(watermarkTicks: number): void {
    this.keep(this.writer.take((watermarkTicks - Math.min(...this.offsetTicks)) / TICKS_PER_NS), this.link);
  }
}
