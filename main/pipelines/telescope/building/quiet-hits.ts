import type { Plane } from '../../../../common/geometry/geometry.js';
import type { HistogramSpec } from '../../../../common/histograms/histogram.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import type { MupixUnpacker } from '../../../formats/mupix/unpacker.js';
import { countUpTo, overlaps, type Spans, sumOverSpans } from '../../../formats/spans.js';
import { PulseTimes } from './pulse-times.js';
import type { BuildingRules } from './rules.js';
import type { TimedHits } from './timed-hits.js';
import { HIT, TICKS_PER_NS } from '../layout.js';
import { REFERENCE_RANGE_NS } from './time-reference.js';

const VETO_TICKS = REFERENCE_RANGE_NS * TICKS_PER_NS;
const { size: HIT_WORDS, time: HIT_TIME, pixel: HIT_PIXEL, tag: HIT_TAG } = HIT;

export const QUIET = { hits: 0, exposureNs: 1, size: 2 } as const;

export function quietHitHistograms(setup: { planes: { geometry: Plane }[] }): HistogramSpec[] {
  return setup.planes.map(({ geometry: { name } }) => ({
    id: `quiet-hits/${name}`,
    kind: 'quiet-hits',
    title: 'Unmasked hits away from any scintillator pulse, and their exposure in ns',
    group: 'Hits',
    plane: name,
    x: { title: 'Counter', bins: QUIET.size, min: -0.5, max: QUIET.size - 0.5 },
    hidden: true,
  }));
}

/** Measures noise in the beam: counts hits, and time, while neither scintillator tile fires and no data are missing. */
export class QuietHits {
  /** Of each train of pulses whose vetoes overlap. Sorting the two lists apart leaves the vetoed time the same. */
  private readonly firstPulses = new PulseTimes();
  private readonly lastPulses = new PulseTimes();
  private readonly hitsOfLayer = new Uint32Array(PLANE_BITS + 1);

  addScintillators({ times }: MupixUnpacker, hits: number, watermarkTicks: number): void {
    const { firstPulses, lastPulses } = this;
    firstPulses.makeRoom(hits);
    lastPulses.makeRoom(hits);
    for (let slot = 0; slot < hits;) {
      let firstTicks = times[2 * slot++] * TICKS_PER_NS;
      if (firstTicks < watermarkTicks) continue;
      let lastTicks = firstTicks;
      for (; slot < hits; slot++) {
        const ticks = times[2 * slot] * TICKS_PER_NS;
        if (ticks < watermarkTicks || ticks <= firstTicks - 2 * VETO_TICKS || ticks >= lastTicks + 2 * VETO_TICKS)
          break;
        if (ticks < firstTicks) firstTicks = ticks;
        if (ticks > lastTicks) lastTicks = ticks;
      }
      firstPulses.add(firstTicks);
      lastPulses.add(lastTicks);
    }
  }

  /** Call it when the time slice's pulses have all been added, with its sorted hits part by part. */
  count(
    { cellTicks, maskedByLayer }: BuildingRules,
    { cells, words }: TimedHits,
    length: number,
    gaps?: Spans[],
  ): void {
    const { hitsOfLayer } = this;
    const [firstTicks, lastTicks] = [this.firstPulses.sortedTicks(), this.lastPulses.sortedTicks()];
    let train = countUpTo(lastTicks, cells[0] * cellTicks - VETO_TICKS, this.lastPulses.length);
    for (let hit = 0; hit < length; hit++) {
      const cellStartTicks = cells[hit] * cellTicks;
      while (lastTicks[train] <= cellStartTicks - VETO_TICKS) train++;
      const ticks = cellStartTicks + ((words[HIT_WORDS * hit + HIT_TIME] - (cellStartTicks | 0)) | 0);
      let next = train;
      while (lastTicks[next] <= ticks - VETO_TICKS) next++;
      if (firstTicks[next] < ticks + VETO_TICKS) continue;
      const layer = words[HIT_WORDS * hit + HIT_TAG] & PLANE_BITS;
      if (gaps && overlaps(gaps[layer], cells[hit], cells[hit] + 1)) continue;
      if (!maskedByLayer[layer]?.has(words[HIT_WORDS * hit + HIT_PIXEL])) hitsOfLayer[layer]++;
    }
  }

  /** Ends the time slice. Returns its histograms, plane after plane. */
  take(rules: BuildingRules, firstCell: number, endCell: number, gaps?: Spans[]): Float64Array {
    const { cellTicks, planeToLayerBits, layouts } = rules;
    const { hitsOfLayer } = this;
    const exposureNsIn = (from: number, to: number): number =>
      this.quietTicks(Math.max(0, from) * cellTicks, to * cellTicks) / TICKS_PER_NS;
    const exposureNs = exposureNsIn(firstCell, endCell);
    const lostNs = gaps?.map((spans) => sumOverSpans(spans, exposureNsIn));
    const counts = new Float64Array(QUIET.size * (layouts.length - 1));
    for (let plane = 0; plane < layouts.length - 1; plane++) {
      const layer = plane ^ planeToLayerBits[plane];
      counts[QUIET.size * plane + QUIET.hits] = hitsOfLayer[layer];
      counts[QUIET.size * plane + QUIET.exposureNs] = exposureNs - (lostNs?.[layer] ?? 0);
    }
    hitsOfLayer.fill(0);
    this.firstPulses.clear();
    this.lastPulses.clear();
    return counts;
  }

  private quietTicks(fromTicks: number, toTicks: number): number {
    const { length } = this.lastPulses;
    const [firstTicks, lastTicks] = [this.firstPulses.sortedTicks(), this.lastPulses.sortedTicks()];
    let quiet = 0;
    let freeFrom = fromTicks;
    const first = countUpTo(lastTicks, fromTicks - VETO_TICKS, length);
    for (let train = first; train <= length && freeFrom < toTicks; train++) {
      const vetoFrom = firstTicks[train] - VETO_TICKS;
      if (vetoFrom > freeFrom) quiet += Math.min(toTicks, vetoFrom) - freeFrom;
      freeFrom = lastTicks[train] + VETO_TICKS;
    }
    return quiet;
  }
}
