import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { HistogramSet, HistogramSpec } from '../../../common/histograms/histogram.js';
import { telescopeSettingsOf } from '../../../common/telescope/telescope.js';
import { geometryOf, type Setup } from '../../../common/setup/setup.js';
import type { EventBuilder } from '../../dataplane/pipeline.js';
import { GAP_LINK, gapPacket } from '../../formats/gap-packet.js';
import type { Comparison, KeepPacket, LivePipeline, Selector } from '../live-pipeline.js';
import { FrameBuilder, type HitInput } from './building/frame-builder.js';
import { haveSameTracks } from './checksum.js';
import { FrameSelector } from './frame-selector.js';
import { declareHistograms } from './histograms.js';
import { HEADER, trackCountOf } from './layout.js';
import type { TelescopeSetup } from './model.js';
import { TelescopePipeline } from './pipeline.js';
import { readoutOf } from './readout.js';

export function telescopeSetupOf(setup: Setup): TelescopeSetup {
  const { timing } = readoutOf(setup);
  return { geometry: geometryOf(setup), settings: telescopeSettingsOf(setup), timing };
}

export function runInput(setup: Setup, histograms?: HistogramSet): HitInput {
  return readoutOf(setup).input(histograms);
}

/** The telescope behind its readout, online and in replays. */
export class LiveTelescope extends TelescopePipeline implements LivePipeline {
  override readonly histograms: readonly HistogramSpec[];
  builder: FrameBuilder | undefined;

  constructor(
    private readonly setup: Setup,
    telescope = telescopeSetupOf(setup),
    running?: readonly HistogramSpec[],
  ) {
    super(telescope, runInput(setup), running);
    this.histograms = running ?? [...declareHistograms(this.model), ...readoutOf(setup).histograms()];
  }

  override createBuilder(histograms?: HistogramSet): EventBuilder {
    return (this.builder = new FrameBuilder(this.model, runInput(this.setup, histograms)));
  }

  conditions(): AlarmCondition[] {
    return this.builder?.decode.conditions?.() ?? [];
  }

  changed(setup: Setup): LiveTelescope {
    const telescope = { ...this.model.setup, ...telescopeSetupOf(setup) };
    // The builder goes on through a swap.
    return Object.assign(new LiveTelescope(setup, telescope, this.histograms), { builder: this.builder });
  }

  /**
   * By each frame's number of tracks, their checksum, and whether it is a shower. In a dense beam about one track in
   * 500 has two equally good clusters, between which rounding decides, so a frame counts for all of its tracks.
   */
  compare(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison {
    const comparison = { compared: 0, differing: 0 };
    for (let frame = input[HEADER.contextFrames]; frame < input[HEADER.frameCount]; frame++) {
      if (results[frame] !== 0 || expected[frame] !== 0)
        comparison.compared += Math.max(1, trackCountOf(expected[frame]));
      if (!haveSameTracks(results[frame], expected[frame])) comparison.differing++;
    }
    return comparison;
  }

  createSelector(prescale: number, keep: KeepPacket): Selector {
    const selector = new FrameSelector(this.model, prescale, keep);
    // The frames alone would not tell a replay which packets were missing.
    if (this.builder) this.builder.gaps.onGap = (...gap) => keep(gapPacket(...gap), GAP_LINK);
    return ({ input, results }) => selector.select(input, results);
  }
}
