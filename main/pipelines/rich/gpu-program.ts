import {
  SELECTION_FLAGS,
  MASS_GEV,
  MAX_HITS,
  MAX_RINGS,
  type RichSettings,
  type RingFinder,
} from '../../../common/rich/rich.js';
import { CHANNELS } from '../../../common/rich/rich-lattice.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { GpuProgram } from '../../dataplane/pipeline.js';
import { HEADER } from './building/batch-layout.js';
import { EVENT_CONSTANTS } from './building/event-reader.js';
import { ALL_EVENTS_BIN, HISTOGRAM } from './histograms.js';
import * as layout from './layout.js';
import * as tuning from './tuning.js';

const EVENTS = { word: HEADER.eventCount };

const FINDER_SHADERS: Record<RingFinder, string[]> = {
  likelihood: ['seeds', 'likelihood'],
  crawford: ['crawford'],
  almagest: ['almagest'],
  histogram: ['histogram'],
  'histogram-two-step': ['histogram'],
};

/**
 * An event has about as many hits as one subgroup has lanes, so that gives the most events a second. More lanes finish
 * a crowded event sooner, and a small batch lasts as long as its slowest event.
 */
const EVENT_SUBGROUPS = { throughput: 1, lowLatency: 4 };

export function richGpuProgram(
  settings: RichSettings,
  positionsMm: Float32Array,
  detailedEvents: number,
  isLowLatency: boolean,
): GpuProgram {
  const shaders = [
    'event',
    'hits',
    'circle',
    'mixture',
    'rings',
    'kinematic-fit',
    'masses',
    'select',
    ...FINDER_SHADERS[settings.finder],
  ];
  return {
    code: constants(settings, detailedEvents) + readShaders(...shaders.map((name) => `rich/${name}`)),
    conditions: new Uint32Array(positionsMm.buffer),
    workgroupSubgroups: EVENT_SUBGROUPS[isLowLatency ? 'lowLatency' : 'throughput'],
    passes: [
      { entryPoint: 'find_rings', invocations: [1, EVENTS] },
      { entryPoint: 'select_events', invocations: [EVENTS, MAX_RINGS] },
    ],
  };
}

/** Like `wgslConstants`, for f32. */
function wgslReals(prefix: string, values: Record<string, number>): string {
  return wgslConstants(prefix, values).replace(/ = (.*)u;/g, ': f32 = $1;');
}

function constants(settings: RichSettings, detailedEvents: number): string {
  const { FLAG, DECISION_SHIFT, RING, DETAIL, SPREAD, FOUND } = layout;
  const records = { FLAG, DECISION_SHIFT, RING, DETAIL, SPREAD, FOUND, HISTOGRAM, WORK: tuning.WORK };
  const numbers = Object.entries(settings).filter((entry): entry is [string, number] => typeof entry[1] === 'number');
  return [
    EVENT_CONSTANTS,
    ...Object.entries(records).map(([name, fields]) => wgslConstants(name, fields)),
    wgslConstants('', {
      channels: CHANNELS,
      noChannel: layout.NO_CHANNEL,
      maxHits: MAX_HITS,
      maxRings: MAX_RINGS,
      fittedRings: layout.FITTED_RINGS,
      hypotheses: layout.HYPOTHESES,
      allEventsBin: ALL_EVENTS_BIN,
      maxCandidates: tuning.MAX_CANDIDATES,
      fitSteps: tuning.FIT_STEPS,
      distanceBins: tuning.DISTANCE_BINS,
      isTwoStep: Number(settings.finder === 'histogram-two-step'),
      flagCount: SELECTION_FLAGS.length,
      detailedEvents: Math.min(detailedEvents, 2 ** 31),
      needsLevel0: Number(settings.trigger !== 'rings'),
      needsRings: Number(settings.trigger !== 'level0'),
      needsFit: Number(settings.selection === 'kinematic-fit'),
      needsMasses: Number(settings.selection === 'masses'),
      acceptsOverflow: Number(settings.overflow === 'accept'),
    }),
    wgslReals('', {
      noPositionMm: layout.NO_POSITION_MM,
      noValue: layout.NO_VALUE,
      minKeptHits: tuning.minKeptHits(settings),
      gainSteps: tuning.GAIN_STEPS,
      gridRadii: tuning.GRID_RADII,
      tieMm: tuning.TIE_MM,
      maxChi2: tuning.MAX_CHI2,
    }),
    wgslReals('TUNING', tuning.TUNING),
    wgslReals('MASS', MASS_GEV),
    `const EDGE_DIRECTIONS = array(${tuning.EDGE_DIRECTIONS.map(({ x, y }) => `vec2f(${x}, ${y})`).join(', ')});\n`,
    wgslReals('SET', Object.fromEntries(numbers.map(([key, value]) => [key.replace(/eV$/, 'ev'), value]))),
  ].join('');
}
