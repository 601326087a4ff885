import type { RunFigure } from '../../../common/runs/figures.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { fastVeloSettingsSchema, pixelVeloSettingsSchema, type VeloResult } from '../../../common/velo/velo.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { overEventLink } from '../event-link-builder.js';
import type { Comparison, LivePipeline } from '../live-pipeline.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { displayedEvent, pixelView, stripView, type HitView } from './display.js';
import { STATUS } from './layout.js';
import { pixelVeloPipeline } from './pixels/pipeline.js';
import { veloEventCount, veloResult } from './results.js';
import { fastVeloPipeline } from './strips/pipeline.js';

const PARTS = { simulation: 'main/simulation/velo/declaration.js' };
const KEY_FIGURES = {
  runColumns: ['events', 'tracks', 'vertices-per-event'],
  trendedFigures: ['tracks-per-event', 'vertices-per-event'],
};

export const pixelVeloDefinition: PipelineDefinition<typeof pixelVeloSettingsSchema> = {
  kind: 'velo',
  title: 'Pixel VELO',
  schema: pixelVeloSettingsSchema,
  linkFormats: ['events'],
  parts: PARTS,
  ...KEY_FIGURES,
  create: (settings) => live(pixelVeloPipeline(settings), pixelView),
};

export const fastVeloDefinition: PipelineDefinition<typeof fastVeloSettingsSchema> = {
  kind: 'fast-velo',
  title: 'Strip VELO',
  schema: fastVeloSettingsSchema,
  linkFormats: ['events'],
  parts: PARTS,
  ...KEY_FIGURES,
  create: (settings) => live(fastVeloPipeline(settings), stripView),
};

function live(pipeline: Pipeline, view: HitView): LivePipeline {
  return {
    ...overEventLink(pipeline),
    figures,
    compare,
    display: (input, results) => displayedEvent(input, results, view),
  };
}

/** Tracks that only one of two results has. */
export function differingTracks(one: VeloResult, other: VeloResult): number {
  const own = new Set(one.tracks.map(({ hits }) => hits.join()));
  const shared = other.tracks.filter(({ hits }) => own.has(hits.join())).length;
  return Math.max(one.tracks.length, other.tracks.length) - shared;
}

/** Among hundreds of tracks one may well lie at a cut's edge, so an event differs only if several do. */
function compare(input: Uint32Array, results: Uint32Array, expected: Uint32Array): Comparison {
  const comparison = { compared: veloEventCount(input), differing: 0 };
  for (let event = 0; event < comparison.compared; event++) {
    const [one, other] = [veloResult(input, results, event), veloResult(input, expected, event)];
    const tracksDiffer = differingTracks(one, other) > 3 + 0.02 * other.tracks.length;
    if (tracksDiffer || Math.abs(one.vertices.length - other.vertices.length) > 1) comparison.differing++;
  }
  return comparison;
}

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
