import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { type SelectionFlag, SELECTION_FLAGS, type RichEventResult } from '../../../common/rich/rich.js';
import type { BackendIdentity } from '../../../common/runs/trigger.js';
import type { FileEvent } from '../../formats/na62/open-rich-file.js';
import type { RichSetup } from '../../pipelines/rich/pipeline.js';
import { reconstructEvents } from '../../pipelines/rich/reconstruct.js';
import type { Backend } from '../../dataplane/backends/backend.js';

export interface RichFileSummary {
  backend: BackendIdentity;
  events: number;
  /** As in the file, with those that are ignored. */
  hits: number;
  maxHits: number;
  ringHits: number;
  unmappedHits: number;
  repeatedHits: number;
  /** Events with 0, 1, 2 ... rings. */
  ringCounts: number[];
  /** Of events with one ring. */
  medianRadiusMm: number | null;
  conditions: Record<SelectionFlag, number>;
  /** Events whose ring count equals the stored one, is within one of it, or agrees if 3 and more count as one class. */
  storedRings: { equal: number; withinOne: number; equalUpToThree: number } | null;
}

function median(values: number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  return sorted.length === 0 ? null : (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Reconstructs a file's events in order, and sums them up. */
export async function analyzeRichEvents(
  events: Iterable<FileEvent>,
  setup: RichSetup & { backend: Backend },
  onEvent: (event: FileEvent, index: number, result: RichEventResult) => void,
): Promise<RichFileSummary> {
  const waiting = new Map<number, FileEvent>();
  const totals = { events: 0, hits: 0, maxHits: 0, ringHits: 0 };
  function* counted(): Generator<FileEvent, void> {
    for (const event of events) {
      const hits = 'channels' in event ? event.channels.length : event.positionsMm.length / 2;
      totals.hits += hits;
      totals.maxHits = Math.max(totals.maxHits, hits);
      waiting.set(totals.events++, event);
      yield event;
    }
  }

  const radiiMm: number[] = [];
  const stored = { equal: 0, withinOne: 0, equalUpToThree: 0 };
  let [decided, isLabelled] = [0, false];
  const { histograms, backend } = await reconstructEvents(counted(), setup, (result) => {
    const event = waiting.get(decided) as FileEvent;
    waiting.delete(decided);
    const [found, label] = [result.rings.length, event.storedRings ?? 0];
    for (const { hits } of result.rings) totals.ringHits += hits;
    if (found === 1) radiiMm.push(result.rings[0].radiusMm);
    isLabelled ||= label > 0;
    stored.equal += Number(found === label);
    stored.withinOne += Number(Math.abs(found - label) <= 1);
    stored.equalUpToThree += Number(Math.min(found, 3) === Math.min(label, 3));
    onEvent(event, decided++, result);
  });
  return {
    backend: backend.identity,
    ...totals,
    ...countsOf(histograms),
    medianRadiusMm: median(radiiMm),
    storedRings: isLabelled ? stored : null,
  };
}

function countsOf(
  histograms: HistogramSet,
): Pick<RichFileSummary, 'unmappedHits' | 'repeatedHits' | 'ringCounts' | 'conditions'> {
  const [unmappedHits, repeatedHits] = histograms.get('ignored-hits').bins;
  const { bins } = histograms.get('conditions');
  const conditions = Object.fromEntries(SELECTION_FLAGS.map((name, bin) => [name, bins[bin]])) as Record<
    SelectionFlag,
    number
  >;
  return { unmappedHits, repeatedHits, ringCounts: [...histograms.get('ring-counts').bins], conditions };
}
