import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import type { OnGap } from '../../../formats/gap-packet.js';
import { addSpan, overlaps, type Spans, sumOverSpans, takeBefore } from '../../../formats/spans.js';
import { record } from '../../../dataplane/layout.js';
import { FRAME, frameStartTicks, GAP_LAYERS_SHIFT, TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import { REFERENCE_RANGE_NS } from './time-reference.js';
import type { FrameList } from './frame-list.js';
import type { BuildingRules } from './rules.js';

export const GAP_TIME = record('allNs', 'inGapsNs');

export const GAP_TIME_HISTOGRAM: HistogramSpec = {
  id: 'gap-time',
  kind: 'gap-time',
  title: 'Detector time in ns, and the part of it in which data of a tracking plane are missing',
  group: 'Tracks',
  x: { title: 'Counter', bins: GAP_TIME.size, min: -0.5, max: GAP_TIME.size - 0.5 },
  hidden: true,
};

/**
 * The time cells in which a source's hits are known to be missing or incomplete. A gap never reaches back into time that
 * is complete already, so what it touches depends on neither batches nor threads.
 */
export class KnownGaps {
  /** Sees each gap as it is given. */
  onGap: OnGap | undefined;
  private hasAny = false;
  private readonly byLayer: Spans[];
  /** By layer, with the scintillators' gaps, in which the beam would pass for noise. */
  private readonly forNoise: Spans[];
  private readonly ofTracking: Spans = [];
  /** A track's match lies up to a cell away; in timed data its off-time match must be sound too. */
  private readonly cellsBefore: number;

  constructor(
    private readonly model: TelescopeModel,
    private readonly rules: BuildingRules,
  ) {
    this.byLayer = model.layers.map(() => []);
    this.forNoise = model.layers.map(() => []);
    this.cellsBefore = rules.joiningCells && rules.joiningCells + model.cuts.offTimeTicks / rules.cellTicks;
  }

  /** `from` and `to` are in the time of the source's hits. */
  add(source: number, from: number, to: number, completeCell: number): void {
    const { layers } = this.model;
    const { ticksPerUnit, offsetTicks, cellTicks } = this.rules;
    const layer = layers.findIndex(({ planeIndex }) => planeIndex === source);
    const vetoTicks = layer < 0 ? REFERENCE_RANGE_NS * TICKS_PER_NS : 0;
    const firstCell = Math.floor((from * ticksPerUnit + offsetTicks[source] - vetoTicks) / cellTicks);
    const endCell = Math.ceil((to * ticksPerUnit + offsetTicks[source] + vetoTicks) / cellTicks);
    if (!(endCell > completeCell)) return;
    const touched = layer < 0 ? this.forNoise : [this.byLayer[layer], this.forNoise[layer]];
    if (layer >= 0 && !layers[layer].plane.isDut) touched.push(this.ofTracking);
    for (const spans of touched) addSpan(spans, Math.max(firstCell, completeCell), endCell);
    this.hasAny = true;
    this.onGap?.(source, from, to);
  }

  /** Notes in each frame the layers that have a gap near it. Give the lists in order. */
  mark({ words, framesAt, frameCount }: FrameList): void {
    if (!this.hasAny) return;
    const { cellTicks, joiningCells } = this.rules;
    this.byLayer.forEach((spans, layer) => {
      let firstCell = -Infinity;
      for (let at = framesAt; spans.length > 0 && at < framesAt + FRAME.size * frameCount; at += FRAME.size) {
        const startTicks = frameStartTicks(words, at);
        const endCell = (startTicks + words[at + FRAME.ownEnd]) / cellTicks + joiningCells;
        firstCell = (startTicks + words[at + FRAME.ownStart]) / cellTicks - this.cellsBefore;
        if (overlaps(spans, firstCell, endCell)) words[at + FRAME.kind] |= 1 << (GAP_LAYERS_SHIFT + layer);
      }
      takeBefore(spans, firstCell);
    });
  }

  /** By layer, the cells since the last call in which noise cannot be measured. */
  takeForNoise(endCell: number): Spans[] | undefined {
    return this.hasAny ? this.forNoise.map((spans) => takeBefore(spans, endCell)) : undefined;
  }

  /** The time since the last call in which any tracking plane has a gap. */
  takeTrackingTicks(endTicks: number): number {
    const { cellTicks } = this.rules;
    return this.hasAny ? cellTicks * sumOverSpans(takeBefore(this.ofTracking, endTicks / cellTicks)) : 0;
  }
}
