import { binCentre, type HistogramSet } from '../../../../common/histograms/histogram.js';
import { builtInChannelMap } from '../../../../common/rich/rich-lattice.js';
import type { RichEventDisplay } from '../../../../common/rich/rich-live.js';
import { FLAG_TITLES, SELECTION_FLAGS } from '../../../../common/rich/rich.js';
import { type RunFigure, shareFigure } from '../../../../common/runs/figures.js';
import type { MonitoredPipeline } from '../../live-pipeline.js';
import { eventCount, EventReader } from '../building/event-reader.js';
import { ALL_EVENTS_BIN, conditionBin } from '../histograms.js';
import { NO_POSITION_MM } from '../layout.js';
import { channelPositionsMm, type RichSetup } from '../pipeline.js';
import { detailedResults } from '../results.js';

function meanOf(histograms: HistogramSet, id: string): number | null {
  const { spec, bins } = histograms.get(id);
  const entries = bins.reduce((sum, count) => sum + count, 0);
  return entries > 0 ? bins.reduce((sum, count, bin) => sum + count * binCentre(spec.x, bin), 0) / entries : null;
}

function richFigures(histograms: HistogramSet): RunFigure[] {
  const { bins } = histograms.get('conditions');
  const events = bins[ALL_EVENTS_BIN];
  return [
    { id: 'events', title: 'Events', unit: '', value: events },
    { id: 'hits_per_event', title: 'Hits per event', unit: '', value: meanOf(histograms, 'hits') },
    {
      id: 'unmapped_hits',
      title: 'Hits on channels that the map lacks',
      unit: '',
      value: histograms.get('ignored-hits').bins[0],
    },
    { id: 'rings_per_event', title: 'Rings per event', unit: '', value: meanOf(histograms, 'ring-counts') },
    { id: 'ring_radius', title: 'Mean ring radius', unit: 'mm', value: meanOf(histograms, 'radii') },
    // A stored run lacks the conditions that came after it.
    ...SELECTION_FLAGS.filter((_, bit) => conditionBin(bit) < bins.length).map((name, bit) =>
      shareFigure(`condition.${name}`, FLAG_TITLES[name], Math.min(bins[conditionBin(bit)], events), events),
    ),
  ];
}

/** The figures, and a display of the detailed events that have a ring. */
export function richMonitoring({
  settings,
  channelMap = builtInChannelMap(),
}: RichSetup): Pick<MonitoredPipeline, 'figures' | 'display'> {
  const positionsMm = channelPositionsMm(channelMap, settings);
  const reader = new EventReader(positionsMm);
  const pmtsMm = [...positionsMm].filter((mm) => mm !== NO_POSITION_MM).map(Math.round);
  function* display(input: Uint32Array, results: Uint32Array): Generator<RichEventDisplay> {
    for (const [event, result] of detailedResults(results, eventCount(input)).entries()) {
      if (result.rings.length === 0) continue;
      reader.open(input, event);
      const hitsMm = Array.from({ length: reader.hitCount }, (_, hit) => {
        reader.readHit(hit);
        return { channel: reader.channel, xMm: reader.xMm, yMm: reader.yMm };
      });
      const mapped = hitsMm.filter(({ xMm }) => xMm !== NO_POSITION_MM);
      yield { kind: 'rich', timestamp: reader.timestamp, hitsMm: mapped, pmtsMm, ...result };
    }
  }
  return { figures: richFigures, display };
}
