import { FRAME, FRAME_KIND, frameKind, frameStartTicks, HEADER, TICKS_PER_NS, TRACK, trackCountOf } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { crossingsAt, trackAt } from '../results.js';
import { CROSSING, CROSSING_WORDS } from '../dut/layout.js';

/** One track at one DUT. Valid only during the call that it is passed to. */
export interface Crossing {
  /** The trigger's number; in triggerless data the frame's, counted from 0. */
  event: number;
  /** Counted from 0 over all the data. */
  track: number;
  /** NaN in triggered data. */
  timeNs: number;
  layer: number;
  /** The layers that the track has clusters on. */
  layerSet: number;
  /** The f32 fields of the track's record, and the `CROSSING`. */
  trackFields: Float32Array;
  fields: Float32Array;
  has(flag: number): boolean;
}

/** Reads the kept tracks of one pass, batch after batch. */
export class CrossingReader {
  private frames = 0;
  private tracks = 0;

  constructor(private readonly model: TelescopeModel) {}

  read(input: Uint32Array, results: Uint32Array, visit: (crossing: Crossing) => void): void {
    const { model } = this;
    const reals = new Float32Array(results.buffer, results.byteOffset, results.length);
    const isTriggered = model.setup.timing === 'triggered';
    for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
      const frameAt = input[HEADER.framesAt] + FRAME.size * frame;
      if (frameKind(input, frameAt) !== FRAME_KIND.showerContinued) this.frames++;
      for (let index = 0; index < trackCountOf(results[frame]); index++) {
        const at = trackAt(model, input, frame, index);
        const ticks = frameStartTicks(input, frameAt) + results[at + TRACK.time];
        const trackFields = reals.subarray(at, at + TRACK.size);
        const track = this.tracks++;
        model.duts.forEach(({ layer }, dut) => {
          const first = at + crossingsAt(model) + CROSSING_WORDS * dut;
          const fields = reals.subarray(first, first + CROSSING_WORDS);
          visit({
            event: isTriggered ? ticks : this.frames - 1,
            track,
            timeNs: isTriggered ? NaN : ticks / TICKS_PER_NS,
            layer,
            layerSet: results[at + TRACK.layers],
            trackFields,
            fields,
            has: (flag) => ((fields[CROSSING.flags] >> flag) & 1) === 1,
          });
        });
      }
    }
  }
}
