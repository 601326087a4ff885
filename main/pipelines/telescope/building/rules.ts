import type { HitWordLayout } from '../../../../common/setup/chip.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { TICKS_PER_NS } from '../layout.js';
import type { TelescopeModel } from '../model.js';

/**
 * In ns or events: 2^52 from a first one that may itself be large. Whole nanoseconds are exact in a float64 up to here,
 * and with them the starts of cells and frames. A hit's time from its frame's start is then exact too.
 */
const MAX_TIME = 1.5 * 2 ** 52;

/** A cell is one time window long, rounded up to whole nanoseconds, or one event. */
export function cellTicksOf({ setup, cuts }: TelescopeModel): number {
  return setup.timing === 'triggered' ? 1 : TICKS_PER_NS * Math.ceil(cuts.windowTicks / TICKS_PER_NS);
}

/** A MuPix readout, whose packets stay packed until their frames are built. */
export interface Readout {
  /** By source: the planes, then the scintillators. */
  layouts: HitWordLayout[];
  /** By plane, the bins of the time-reference histograms, if they are wanted. */
  referenceBins?: Float64Array[];
  /** Likewise, of the quiet-hit histograms. They need the time reference. */
  quietBins?: Float64Array[];
  /** Those of `GAP_TIME_HISTOGRAM`. */
  gapTimeBins?: Float64Array;
}

/** All that building frames needs to know, as plain data that can be sent to a thread. */
export interface BuildingRules {
  ticksPerUnit: number;
  /** Hits lie from minus this up to but not at this. */
  maxTicks: number;
  cellTicks: number;
  /** Hits this many cells apart may belong to one track. */
  joiningCells: number;
  showerHits: number;
  /** By plane index. A plane that does not exist has no last pixel, so one test refuses its hits too. */
  lastPixel: Int32Array;
  planeToLayerBits: Int32Array;
  offsetTicks: Float64Array;
  leastOffsetTicks: number;
  /** In triggered data, what is added to the times of each plane's hits within their event. */
  fineOffsetsNs: number[] | null;
  layouts: HitWordLayout[];
  hasTimeReference: boolean;
  /** Pixels as hits carry them; null for a layer without a mask. */
  maskedByLayer: (Set<number> | null)[];
}

export function buildingRules(model: TelescopeModel, readout: Readout | undefined): BuildingRules {
  const isTimed = model.setup.timing === 'triggerless';
  const lastPixel = new Int32Array(PLANE_BITS + 1).fill(-1);
  const planeToLayerBits = new Int32Array(PLANE_BITS + 1);
  const offsetTicks = new Float64Array(PLANE_BITS + 1);
  model.layers.forEach(({ plane, planeIndex }, layer) => {
    lastPixel[planeIndex] = ((plane.columns - 1) << 16) | (plane.rows - 1);
    planeToLayerBits[planeIndex] = planeIndex ^ layer;
    offsetTicks[planeIndex] = isTimed ? Math.round(plane.timeOffsetNs * TICKS_PER_NS) : 0;
  });
  return {
    ticksPerUnit: isTimed ? TICKS_PER_NS : 1,
    maxTicks: MAX_TIME * (isTimed ? TICKS_PER_NS : 1),
    cellTicks: cellTicksOf(model),
    joiningCells: isTimed ? 1 : 0,
    showerHits: model.setup.settings.showerHits,
    lastPixel,
    planeToLayerBits,
    offsetTicks,
    leastOffsetTicks: Math.min(...offsetTicks.subarray(0, model.layers.length)),
    fineOffsetsNs: isTimed ? null : model.setup.geometry.planes.map(({ timeOffsetNs }) => timeOffsetNs),
    layouts: readout?.layouts ?? [],
    hasTimeReference: readout?.referenceBins !== undefined,
    maskedByLayer: model.layers.map(({ plane: { maskedPixels, columns } }) =>
      readout?.quietBins && maskedPixels.length > 0
        ? new Set(maskedPixels.map((pixel) => ((pixel % columns) << 16) | Math.floor(pixel / columns)))
        : null,
    ),
  };
}
