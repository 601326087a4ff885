import { ETA_KNOTS, MIN_TRACK_PLANES } from '../../../common/geometry/geometry.js';
import { SPECTRUM_BITS } from '../../../common/histograms/spectrum.js';
import { PLANE_BITS } from '../../formats/hit-packet.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { GpuProgram } from '../../dataplane/pipeline.js';
import { CHECKSUM_STEPS } from './checksum.js';
import * as dutLayout from './dut/layout.js';
import { WITNESSES } from './dut/watch.js';
import { PREDICTION } from './fit-tables.js';
import { packConditions } from './gpu-conditions.js';
import { CLUSTER, CUT, DUT, LAYER, SEARCH } from './gpu-layout.js';
import { HISTOGRAM, LAYER_HISTOGRAM } from './histogram-order.js';
import * as layout from './layout.js';
import type { TelescopeModel } from './model.js';

const SHADERS = [
  'conditions',
  'frames',
  'cluster',
  'candidate',
  'exhaustive',
  'find',
  'probe',
  'dut',
  'fake-hits',
  'correlate',
  'track',
];

export function telescopeGpuProgram(model: TelescopeModel): GpuProgram {
  const { HEADER } = layout;
  const ownFrames = { word: HEADER.frameCount, lessWord: HEADER.contextFrames };
  return {
    code: constants(model) + readShaders(...SHADERS.map((name) => `telescope/${name}`)),
    conditions: packConditions(model),
    passes: [
      { entryPoint: 'cluster_frames', invocations: [{ word: HEADER.frameCount }, model.layers.length] },
      { entryPoint: 'correlate_clusters', invocations: [{ word: HEADER.hitCount }, 1] },
      { entryPoint: 'track_frames', invocations: [ownFrames, model.searches.length] },
    ],
  };
}

function constants({ layers, duts, referenceLayer, setup }: TelescopeModel): string {
  const { HEADER, HIT, FRAME, FRAME_KIND, TRACK, STEP, COUNTER, IN_GAPS } = layout;
  const records = { HEADER, HIT, FRAME, FRAME_KIND, TRACK, STEP, COUNTER, IN_GAPS, HISTOGRAM, LAYER_HISTOGRAM };
  const { DUT_HISTOGRAM, AREA_HISTOGRAM, DUT_COUNTER, SHAPE, CROSSING, CROSSING_FLAG, SUM_STEPS } = dutLayout;
  const ofDuts = { DUT, DUT_HISTOGRAM, AREA_HISTOGRAM, DUT_COUNTER, SHAPE, CROSSING, CROSSING_FLAG, SUM_STEPS };
  return [
    wgslConstants('SPECTRUM', SPECTRUM_BITS),
    ...Object.entries({ ...records, ...ofDuts, CHECKSUM_STEPS, CLUSTER, CUT, LAYER, SEARCH, PREDICTION }).map(
      ([name, fields]) => wgslConstants(name, fields),
    ),
    wgslConstants('', {
      layers: layers.length,
      duts: duts.length,
      referenceLayer,
      keepTracks: Number(setup.keepTracks ?? false),
      isExhaustive: Number(setup.settings.finder === 'exhaustive'),
      planeBits: PLANE_BITS,
      ticksPerNs: layout.TICKS_PER_NS,
      gapLayersShift: layout.GAP_LAYERS_SHIFT,
      shower: layout.SHOWER,
      checksumShift: layout.CHECKSUM_SHIFT,
      minTrackPlanes: MIN_TRACK_PLANES,
      fineTimeZero: layout.FINE_TIME_ZERO,
      maxFineTimeNs: layout.MAX_FINE_TIME_NS,
      etaKnots: ETA_KNOTS,
      witnesses: WITNESSES,
      crossingWords: dutLayout.CROSSING_WORDS,
      maxSumSteps: dutLayout.MAX_SUM_STEPS,
      maxWidth: dutLayout.MAX_WIDTH,
      maxTracks: dutLayout.MAX_TRACKS,
    }),
  ].join('');
}
