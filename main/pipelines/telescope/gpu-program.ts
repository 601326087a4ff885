import { MIN_TRACK_PLANES } from '../../../common/geometry/geometry.js';
import { PLANE_BITS } from '../../formats/hit-packet.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { GpuProgram } from '../../dataplane/pipeline.js';
import { CHECKSUM_STEPS } from './checksum.js';
import { PREDICTION } from './fit-tables.js';
import { CLUSTER, CUT, LAYER, SEARCH } from './gpu-layout.js';
import { HISTOGRAM, LAYER_HISTOGRAM } from './histograms.js';
import * as layout from './layout.js';
import type { TelescopeModel } from './model.js';

const SHADERS = ['conditions', 'frames', 'cluster', 'candidate', 'exhaustive', 'find', 'probe', 'correlate', 'track'];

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

function constants({ layers, referenceLayer, setup }: TelescopeModel): string {
  const { HEADER, HIT, FRAME, FRAME_KIND, TRACK, STEP, COUNTER, IN_GAPS } = layout;
  const records = { HEADER, HIT, FRAME, FRAME_KIND, TRACK, STEP, COUNTER, IN_GAPS, HISTOGRAM, LAYER_HISTOGRAM };
  return [
    ...Object.entries({ ...records, CHECKSUM_STEPS, CLUSTER, CUT, LAYER, SEARCH, PREDICTION }).map(([name, fields]) =>
      wgslConstants(name, fields),
    ),
    wgslConstants('', {
      layers: layers.length,
      referenceLayer,
      keepTracks: Number(setup.keepTracks ?? false),
      isExhaustive: Number(setup.settings.finder === 'exhaustive'),
      planeBits: PLANE_BITS,
      ticksPerNs: layout.TICKS_PER_NS,
      gapLayersShift: layout.GAP_LAYERS_SHIFT,
      shower: layout.SHOWER,
      checksumShift: layout.CHECKSUM_SHIFT,
      minTrackPlanes: MIN_TRACK_PLANES,
    }),
  ].join('');
}

function packConditions({ layers, searches, cuts, findTables, fitTables }: TelescopeModel): Uint32Array {
  const searchesAt = CUT.size + LAYER.size * layers.length;
  const blocks: (Uint32Array | Float64Array)[] = [];
  let end = searchesAt + SEARCH.size * searches.length;
  const append = (block: Uint32Array | Float64Array): number => {
    blocks.push(block);
    end += block.length;
    return end - block.length;
  };
  const tablesAt = end;
  const fitOffsetsAt = append(findTables.offsets);
  const findTablesAt = append(findTables.values);
  const fitTablesAt = fitTables === findTables ? findTablesAt : append(fitTables.values);
  const mapsAt = layers.map((layer) => [append(layer.masked), append(layer.unprobed)]);

  const words = new Uint32Array(end);
  const reals = new Float32Array(words.buffer);
  blocks.reduce((at, block) => {
    (block instanceof Float64Array ? reals : words).set(block, at);
    return at + block.length;
  }, tablesAt);
  for (const name of ['windowTicks', 'offTimeTicks', 'correlationTicks', 'maxWork'] as const) {
    words[CUT[name]] = cuts[name];
  }
  for (const name of ['showerCombinations', 'maxSlope', 'maxChi2PerNdf', 'roadChi2'] as const) {
    reals[CUT[name]] = cuts[name];
  }
  words[CUT.fitOffsetsAt] = fitOffsetsAt;
  words[CUT.findTablesAt] = findTablesAt;
  words[CUT.fitTablesAt] = fitTablesAt;

  layers.forEach((layer, index) => {
    const at = CUT.size + LAYER.size * index;
    const { rotation: r, plane } = layer;
    [LAYER.axisX, LAYER.axisY, LAYER.normal].forEach((field, axis) =>
      reals.set([r[axis], r[axis + 3], r[axis + 6]], at + field),
    );
    reals.set(layer.positionMm, at + LAYER.position);
    reals.set(plane.pitchMm, at + LAYER.pitch);
    reals.set(layer.sigmaMm, at + LAYER.sigma);
    reals.set(layer.lineWeight, at + LAYER.lineWeight);
    reals.set(layer.matchMm, at + LAYER.match);
    reals.set(layer.edgeMm, at + LAYER.edge);
    words.set([plane.columns, plane.rows], at + LAYER.pixels);
    words.set(layer.reach, at + LAYER.reach);
    [words[at + LAYER.maskedAt], words[at + LAYER.unprobedAt]] = mapsAt[index];
  });
  searches.forEach(({ layerSet, maxMissing }, index) => {
    words[searchesAt + SEARCH.size * index + SEARCH.layerSet] = layerSet;
    words[searchesAt + SEARCH.size * index + SEARCH.maxMissing] = maxMissing;
  });
  return words;
}
