import type { Axis, HistogramSpec } from '../../../common/histograms/histogram.js';
import { VELO_STATUSES } from '../../../common/velo/velo.js';
import { record } from '../../dataplane/layout.js';

export const HISTOGRAM = record(
  'status',
  'hits',
  'tracks',
  'trackHits',
  'eta',
  'phi',
  'vertices',
  'vertexZ',
  'vertexXy',
  'vertexTracks',
  'impactParameter',
);

const counts = (title: string, bins: number, step = 1): Axis => ({ title, bins, min: -0.5, max: bins * step - 0.5 });
const range = (title: string, unit: string | undefined, bins: number, min: number, max: number): Axis => ({
  title,
  ...(unit && { unit }),
  bins,
  min,
  max,
});

function spec(group: string, kind: string, title: string, x: Axis, y?: Axis): HistogramSpec {
  return { id: kind, kind, title, group, x, ...(y && { y }) };
}

/** In the order of `HISTOGRAM`. */
export const VELO_HISTOGRAMS: readonly HistogramSpec[] = [
  spec(
    'Events',
    'event-status',
    'Event status',
    counts('Complete (0); too many hits (1), tracks (2), vertices (3)', VELO_STATUSES.length),
  ),
  spec('Events', 'event-hits', 'Hits per event', counts('Hits', 120, 100)),
  spec('Events', 'event-tracks', 'Tracks per event', counts('Tracks', 150, 10)),
  spec('Tracks', 'track-hits', 'Hits per track', counts('Hits', 43)),
  spec('Tracks', 'track-eta', 'Track pseudorapidity', range('η', undefined, 120, -6, 6)),
  spec('Tracks', 'track-phi', 'Track azimuth', range('φ', 'rad', 64, -Math.PI, Math.PI)),
  spec('Vertices', 'event-vertices', 'Primary vertices per event', counts('Vertices', 33)),
  spec('Vertices', 'vertex-z', 'Primary vertex z', range('z', 'mm', 128, -256, 256)),
  spec(
    'Vertices',
    'vertex-xy',
    'Primary vertex x and y',
    range('x', 'mm', 100, -0.5, 0.5),
    range('y', 'mm', 100, -0.5, 0.5),
  ),
  spec('Vertices', 'vertex-tracks', 'Tracks per primary vertex', counts('Tracks', 100, 2)),
  spec('Vertices', 'impact-parameter', 'Impact parameter to the nearest vertex', range('Distance', 'µm', 200, 0, 2000)),
];
