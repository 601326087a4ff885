import { CONDITIONS, MAX_HITS, MAX_RINGS, type RichSettings } from '../../../common/rich.js';
import { CHANNELS } from '../../../common/rich-lattice.js';
import { WORKGROUP_SIZE } from '../../trigger/gpu/lane.js';
import { readShaders, wgslConstants } from '../../trigger/layout.js';
import type { GpuProgram } from '../../trigger/pipeline.js';
import { EVENT_CONSTANTS, eventCount } from './building/event-reader.js';
import { HISTOGRAM } from './histograms.js';
import * as layout from './layout.js';

/** WebGPU allows 65,535 workgroups along an axis, so events fill rows of this many. */
const ROW_EVENTS = 32_768;

export function richGpuProgram(settings: RichSettings, positionsMm: Float32Array, detailedEvents: number): GpuProgram {
  const shaders = ['event', 'hits', 'circle', 'rings', 'crawford', 'select'];
  return {
    code: constants(settings, detailedEvents) + readShaders(...shaders.map((name) => `rich/${name}`)),
    conditions: new Uint32Array(positionsMm.buffer),
    passes: [
      {
        entryPoint: 'find_rings',
        invocations: (input) => {
          const events = eventCount(input);
          return [WORKGROUP_SIZE * Math.min(events, ROW_EVENTS), Math.ceil(events / ROW_EVENTS)];
        },
      },
      { entryPoint: 'select_events', invocations: (input) => [eventCount(input), 1] },
    ],
  };
}

/** Like `wgslConstants`, for f32. */
function wgslReals(prefix: string, values: Record<string, number>): string {
  return wgslConstants(prefix, values).replace(/ = (.*)u;/g, ': f32 = $1;');
}

function constants(settings: RichSettings, detailedEvents: number): string {
  const { CONDITION, DECISION_SHIFT, RING, DETAIL, SPREAD, FOUND } = layout;
  const records = { CONDITION, DECISION_SHIFT, RING, DETAIL, SPREAD, FOUND, HISTOGRAM };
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
      conditionCount: CONDITIONS.length,
      rowEvents: ROW_EVENTS,
      detailedEvents: Math.min(detailedEvents, 2 ** 31),
      needsLevel0: Number(settings.trigger !== 'rings'),
      needsRings: Number(settings.trigger !== 'level0'),
      needsFit: Number(settings.selection === 'kinematic-fit'),
      needsMasses: Number(settings.selection === 'masses'),
      acceptsOverflow: Number(settings.overflow === 'accept'),
    }),
    wgslReals('', { noPositionMm: layout.NO_POSITION_MM, noValue: layout.NO_VALUE }),
    wgslReals('SET', Object.fromEntries(numbers.map(([key, value]) => [key.replace(/eV$/, 'ev'), value]))),
  ].join('');
}
