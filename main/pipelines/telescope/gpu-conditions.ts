import { timeRangeNs } from './dut/model.js';
import { CUT, DUT, LAYER, SEARCH } from './gpu-layout.js';
import type { TelescopeModel } from './model.js';

type Block = Uint32Array | Float32Array | Float64Array;

/** The model as `shaders/telescope/conditions.wgsl` reads it. A -1 becomes its `NONE`. */
export function packConditions(model: TelescopeModel): Uint32Array {
  const { layers, searches, duts, cuts, findTables, fitTables } = model;
  const searchesAt = CUT.size + LAYER.size * layers.length;
  const dutsAt = searchesAt + SEARCH.size * searches.length;
  const blocks: Block[] = [];
  let end = dutsAt + DUT.size * duts.length;
  const append = (block: Block | null | undefined): number => {
    if (!block?.length) return 0;
    blocks.push(block);
    end += block.length;
    return end - block.length;
  };
  const tablesAt = end;
  const fitOffsetsAt = append(findTables.offsets);
  const findTablesAt = append(findTables.values);
  const fitTablesAt = fitTables === findTables ? findTablesAt : append(fitTables.values);
  // In the order of the fields from `LAYER.maskedAt` on.
  const layerBlocksAt = layers.map(({ masked, unprobed, residualArea, eta, calibration }) =>
    [masked, unprobed, residualArea, ...eta, calibration?.coefficients].map(append),
  );
  const dutMapsAt = duts.map(({ watch, regions }) => [watch.watched, ...regions].map(append));

  const words = new Uint32Array(end);
  const reals = new Float32Array(words.buffer);
  blocks.reduce((at, block) => {
    (block instanceof Uint32Array ? words : reals).set(block, at);
    return at + block.length;
  }, tablesAt);
  for (const name of ['timeBits', 'windowTicks', 'offTimeTicks', 'correlationTicks', 'maxWork'] as const) {
    words[CUT[name]] = cuts[name];
  }
  for (const name of ['showerCombinations', 'maxSlope', 'maxChi2PerNdf', 'roadChi2'] as const) {
    reals[CUT[name]] = cuts[name];
  }
  words[CUT.requiredLayer] = model.requiredLayer;
  words[CUT.inPixelCell] = model.setup.settings.inPixelCell;
  reals[CUT.timeRangeNs] = timeRangeNs(model.setup.settings);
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
    words.set(layerBlocksAt[index], at + LAYER.maskedAt);
    words[at + LAYER.calibrationStride] = layer.calibration?.stride ?? 0;
    words[at + LAYER.isSurrogate] = Number(layer.calibration?.isSurrogate ?? false);
    words[at + LAYER.dut] = duts.findIndex((dut) => dut.layer === index);
  });
  searches.forEach(({ layerSet, maxMissing }, index) => {
    words[searchesAt + SEARCH.size * index + SEARCH.layerSet] = layerSet;
    words[searchesAt + SEARCH.size * index + SEARCH.maxMissing] = maxMissing;
  });
  duts.forEach(({ layer, histogramsAt, watch }, index) => {
    const at = dutsAt + DUT.size * index;
    const [watchedAt, ...regionsAt] = dutMapsAt[index];
    words[at + DUT.layer] = layer;
    words[at + DUT.histogramsAt] = histogramsAt;
    words[at + DUT.regions] = regionsAt.length;
    words[at + DUT.watchedAt] = watchedAt;
    words.set(regionsAt, at + DUT.regionsAt);
    words.set(watch.witnesses, at + DUT.witnesses);
    reals.set(watch.tolerancesMm, at + DUT.tolerances);
    words.set(watch.corner, at + DUT.corner);
    words.set(watch.span, at + DUT.span);
  });
  return words;
}
