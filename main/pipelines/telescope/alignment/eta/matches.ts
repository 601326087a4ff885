import { withEta } from '../../../../../common/geometry/plane-constants.js';
import { HistogramFiller } from '../../../../dataplane/histogram-filler.js';
import { Probe } from '../../cpu/probe.js';
import { SHAPE } from '../../dut/layout.js';
import { TelescopeModel, type TelescopeSetup } from '../../model.js';
import { HIT_PACKET_INPUT } from '../../pipeline.js';
import { buildBatches, clusterBatches, visitTracks } from '../sample.js';
import type { AxisMatch } from './judge.js';

/** More would not change a curve. */
const ENOUGH_MATCHES = 100_000;

/** By each DUT's index in the geometry, its matches along x and y, with clusters that no earlier curve has moved. */
export function etaMatchesOf(setup: TelescopeSetup, packets: Iterable<Uint8Array>): Map<number, AxisMatch[][]> {
  const planes = setup.geometry.planes.map((plane) => withEta(plane, undefined));
  const model = new TelescopeModel({ ...setup, geometry: { ...setup.geometry, planes } });
  const duts = model.duts.map(({ layer }) => ({ layer, axes: [[], []] as AxisMatch[][] }));
  const isEnough = (): boolean => duts.every(({ axes }) => axes[0].length >= ENOUGH_MATCHES);
  const sample = clusterBatches(model, buildBatches(model, HIT_PACKET_INPUT, packets));
  const noHistograms = new HistogramFiller([], new Float64Array(0));
  visitTracks(model, sample, isEnough, (track, clusters, frame) => {
    const probe = new Probe(model, clusters);
    for (const { layer, axes } of duts) {
      // As an unconfirmed track, it is placed and matched, and fills nothing.
      probe.measure(track, frame, layer, false, noHistograms);
      const { cluster, isInside } = probe;
      // Outside the acceptance, an edge or a masked pixel cuts clusters short.
      if (cluster < 0 || !isInside) continue;
      const { pitchMm, columns, rows } = model.layers[layer].plane;
      const add = (axis: number, clusterMm: number, trackMm: number, pixels: number, width: number): void => {
        const place = clusterMm / pitchMm[axis] + (pixels - 1) / 2;
        const isTwoWide = clusters.shapes[clusters.shapeAt(cluster) + width] === 2;
        const centre = isTwoWide ? place - Math.floor(place) : undefined;
        axes[axis].push({ residual: (clusterMm - trackMm) / pitchMm[axis], centre });
      };
      add(0, clusters.xMm[cluster], track.xMm, columns, SHAPE.columns);
      add(1, clusters.yMm[cluster], track.yMm, rows, SHAPE.rows);
    }
  });
  return new Map(duts.map(({ layer, axes }) => [model.layers[layer].planeIndex, axes]));
}
