import type { TelescopeSettings } from '../../../../common/telescope/telescope.js';
import { InputError } from '../../../../common/text/errors.js';
import { suggestion } from '../../../formats/toml/problems.js';
import { layerHistograms } from '../histogram-order.js';
import type { Layer } from '../layers.js';
import { type PixelMap, regionMap } from '../pixel-maps.js';
import type { TrackModel } from '../track-model.js';
import { AREA_HISTOGRAM, DUT_HISTOGRAM } from './layout.js';
import { type MappedLayer, type Watch, watchOf } from './watch.js';

/** The window of a slow telescope is far too wide for the timing of a fast reference. */
const REFERENCE_RANGE_NS = 500;

export const timeRangeNs = ({ timeRangeNs: given, timeWindowNs, require }: TelescopeSettings): number =>
  given ?? (require ? Math.min(timeWindowNs, REFERENCE_RANGE_NS) : timeWindowNs);

/** A device under test that tracks probe. */
export class Dut {
  private regionMaps: PixelMap[] | undefined;
  private fakeHitWatch: Watch | undefined;

  /** Add a `DUT_HISTOGRAM` to `histogramsAt`. */
  constructor(
    readonly layer: number,
    readonly histogramsAt: number,
    private readonly layers: MappedLayer[],
    private readonly brokenLines: TrackModel,
  ) {}

  // An alignment makes many models, and needs none of these maps.
  get regions(): PixelMap[] {
    const { plane } = this.layers[this.layer];
    return (this.regionMaps ??= (plane.regions ?? []).map(({ corners }) => regionMap(plane, corners)));
  }

  get watch(): Watch {
    return (this.fakeHitWatch ??= watchOf(this.layers, this.layer, this.brokenLines));
  }
}

export function dutsOf(layers: MappedLayer[], brokenLines: TrackModel): Dut[] {
  let histogramsAt = layerHistograms(layers.length);
  return layers.flatMap(({ plane }, layer) => {
    if (!plane.isDut) return [];
    const dut = new Dut(layer, histogramsAt, layers, brokenLines);
    histogramsAt += DUT_HISTOGRAM.size + AREA_HISTOGRAM.size * (1 + (plane.regions?.length ?? 0));
    return dut;
  });
}

/** -1 if none is required. */
export function requiredLayerOf(layers: Layer[], name: string | undefined): number {
  if (!name) return -1;
  const names = layers.map(({ plane }) => plane.name);
  if (!names.includes(name)) throw new InputError('require', `there is no plane "${name}"`, suggestion(name, names));
  if (layers.some(({ plane }) => plane.isDut && plane.name !== name)) return names.indexOf(name);
  const remedy = 'Name the timing reference, and give the role "dut" to both it and the device under test';
  throw new InputError('require', `there is no DUT beside "${name}" whose tracks it could select`, remedy);
}
