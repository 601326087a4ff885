import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import type { VeloSettings } from '../../../common/velo/velo.js';
import type { MonitoredPipeline } from '../live-pipeline.js';
import { displayedEvents, pixelView, stripView } from './display.js';
import { STATUS } from './layout.js';
import { pixelVeloPipeline } from './pixels/pipeline.js';
import { fastVeloPipeline } from './strips/pipeline.js';

function figures(histograms: HistogramSet): RunFigure[] {
  const entries = (id: string): number => histograms.get(id).bins.reduce((sum, count) => sum + count, 0);
  const [events, tracks] = [entries('event-status'), entries('track-hits')];
  const flagged = events - histograms.get('event-status').bins[STATUS.ok];
  const perEvent = (count: number): number | null => (events > 0 ? count / entries('event-vertices') || 0 : null);
  const vertices = histograms.get('event-vertices').bins.reduce((sum, count, bin) => sum + count * bin, 0);
  return [
    { id: 'events', title: 'Events', unit: '', value: events },
    { id: 'tracks', title: 'Tracks', unit: '', value: tracks },
    { id: 'tracks-per-event', title: 'Tracks per event', unit: '', value: perEvent(tracks) },
    { id: 'vertices-per-event', title: 'Vertices per event', unit: '', value: perEvent(vertices) },
    { id: 'flagged-events', title: 'Events too large', unit: '', value: flagged },
  ];
}

const DETECTORS = {
  pixels: { create: pixelVeloPipeline, view: pixelView },
  strips: { create: fastVeloPipeline, view: stripView },
};

/** Either VELO on packets of whole events, with its figures and its display. */
export function monitoredVelo(sensors: keyof typeof DETECTORS, settings: VeloSettings): MonitoredPipeline {
  const { create, view } = DETECTORS[sensors];
  return {
    ...create(settings),
    recipe: { module: 'main/pipelines/velo/monitoring.js', factory: 'monitoredVelo', parameters: [sensors, settings] },
    figures,
    display: (input, results) => displayedEvents(input, results, view),
  };
}
