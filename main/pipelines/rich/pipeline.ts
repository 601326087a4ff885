import { builtInChannelMap, type ChannelMap, focalPlanePositions } from '../../../common/rich/rich-lattice.js';
import type { RichSettings } from '../../../common/rich/rich.js';
import { InputError } from '../../../common/text/errors.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { maxInputWords, RichEventBuilder } from './building/builder.js';
import { richCpuKernel } from './cpu/kernel.js';
import { richGpuProgram } from './gpu-program.js';
import { RICH_HISTOGRAMS } from './histograms.js';
import { NO_POSITION_MM } from './layout.js';

export interface RichSetup {
  settings: RichSettings;
  /** By default the built-in lattice. */
  channelMap?: ChannelMap;
  /** Rings and masses come back for this many events of each batch, by default all; the rest get a decision word. */
  detailedEvents?: number;
  /** Finishes small batches sooner, at some cost in events a second. */
  isLowLatency?: boolean;
}

export function channelPositionsMm(channelMap: ChannelMap, settings: RichSettings): Float32Array {
  return focalPlanePositions(channelMap, settings).map((mm) => (Number.isNaN(mm) ? NO_POSITION_MM : mm));
}

export function checkRadii({ minRadiusMm, maxRadiusMm }: RichSettings): void {
  if (minRadiusMm < maxRadiusMm) return;
  throw new InputError('pipeline.min_radius', 'it is not below max_radius, so no ring fits', 'Widen the range');
}

/** Finds Cherenkov rings in NA62's RICH, and selects K⁺ → π⁻μ⁺μ⁺. */
export function richPipeline(setup: RichSetup): Pipeline {
  const { settings, channelMap = builtInChannelMap(), detailedEvents = Infinity, isLowLatency = false } = setup;
  const positionsMm = channelPositionsMm(channelMap, settings);
  return {
    name: 'rich',
    recipe: { module: 'main/pipelines/rich/pipeline.js', factory: 'richPipeline', parameters: [setup] },
    histograms: RICH_HISTOGRAMS,
    maxInputWords,
    createBuilder: () => new RichEventBuilder(detailedEvents),
    createCpuKernel: () => richCpuKernel(settings, positionsMm, detailedEvents),
    createGpuProgram: () => richGpuProgram(settings, positionsMm, detailedEvents, isLowLatency),
  };
}
