import { formsTracks, type Geometry, NO_TRACKS_REASON, type Pair } from '../../../../common/geometry/geometry.js';
import { chargeOf } from '../../../formats/hit-packet.js';
import { eventColumn, type EventTable, planeColumn, realColumns, type TableColumn } from '../../event-table.js';
import { Clusterer } from '../cpu/clusterer.js';
import { Clusters } from '../cpu/clusters.js';
import { PREDICTION } from '../fit-tables.js';
import { countLayers } from '../layers.js';
import { HEADER, HIT, TICKS_PER_NS, TRACK } from '../layout.js';
import type { TelescopeModel } from '../model.js';
import type { TelescopePipeline } from '../pipeline.js';
import { type Crossing, CrossingReader } from './crossings.js';
import { CROSSING, CROSSING_FLAG, SHAPE } from '../dut/layout.js';

const wholeColumns = (type: TableColumn['type'], ...names: string[]): TableColumn[] =>
  names.map((name) => ({ name, type }));

/** The two tables are joined on these. */
const keyColumns = (geometry: Geometry): TableColumn[] => [
  eventColumn,
  planeColumn(geometry),
  { name: 'track', type: '<q' },
];

/** Regions of several DUTs that share a name share a column. */
const regionNames = ({ planes }: Geometry): string[] => [
  ...new Set(planes.flatMap(({ isDut, regions = [] }) => (isDut ? regions.map(({ name }) => name) : []))),
];

const refusal: EventTable['refusal'] = ({ planes }) => {
  if (!planes.some(({ isDut }) => isDut)) return { problem: 'no plane is a DUT', remedy: 'Give one the role "dut"' };
  if (formsTracks(planes)) return undefined;
  return { problem: `there are no tracks, since ${NO_TRACKS_REASON}`, remedy: 'Export the hits instead' };
};

function columnsOf(geometry: Geometry): TableColumn[] {
  return [
    ...keyColumns(geometry),
    { name: 'time_ns', type: '<d' },
    ...realColumns('chi2'),
    ...wholeColumns('<i', 'ndf'),
    ...realColumns('slope_x', 'slope_y', 'x_mm', 'y_mm', 'column', 'row', 'in_pixel_x_um', 'in_pixel_y_um'),
    ...realColumns('error_x_um', 'error_y_um'),
    ...wholeColumns('<i', 'in_acceptance', 'matched'),
    ...realColumns('cluster_x_mm', 'cluster_y_mm', 'cluster_column', 'cluster_row', 'residual_x_um', 'residual_y_um'),
    ...wholeColumns('<i', 'size', 'width_x', 'width_y'),
    ...realColumns('charge', 'seed_charge', 'time_residual_ns'),
    ...wholeColumns('<i', ...regionNames(geometry).map((name) => `region_${name}`)),
  ];
}

function rowOf(model: TelescopeModel, crossing: Crossing, names: string[]): number[] {
  const { event, track, timeNs, layer, layerSet, trackFields, fields } = crossing;
  const { plane, planeIndex, sigmaMm } = model.layers[layer];
  const both = (of: (axis: number) => number): Pair => [of(0), of(1)];
  const inPixels = (localMm: Pair): Pair =>
    both((axis) => localMm[axis] / plane.pitchMm[axis] + ((axis === 0 ? plane.columns : plane.rows) - 1) / 2);
  const isMatched = crossing.has(CROSSING_FLAG.matched);
  const trackMm = both((axis) => fields[CROSSING.x + axis]);
  const clusterMm = both((axis) => (isMatched ? fields[CROSSING.clusterX + axis] : NaN));
  const pixels = inPixels(trackMm);
  const sigmasAt = model.fitTables.predictionAt(layerSet, layer) + PREDICTION.sigmaX;
  const shape = (field: number, otherwise: number): number => (isMatched ? fields[CROSSING.size + field] : otherwise);
  const isIn = (name: string): boolean => {
    const region = plane.regions?.findIndex((candidate) => candidate.name === name) ?? -1;
    return region >= 0 && crossing.has(CROSSING_FLAG.firstRegion + region);
  };
  return [
    event,
    planeIndex,
    track,
    timeNs,
    trackFields[TRACK.chi2],
    2 * (countLayers(layerSet) - 2),
    trackFields[TRACK.slopeX],
    trackFields[TRACK.slopeY],
    ...trackMm,
    ...pixels,
    ...both((axis) => 1000 * (pixels[axis] - Math.floor(pixels[axis] + 0.5)) * plane.pitchMm[axis]),
    ...both((axis) => 1000 * Math.sqrt(Math.max(0, model.fitTables.values[sigmasAt + axis] ** 2 - sigmaMm[axis] ** 2))),
    Number(crossing.has(CROSSING_FLAG.inAcceptance)),
    Number(isMatched),
    ...clusterMm,
    ...inPixels(clusterMm),
    ...both((axis) => 1000 * (clusterMm[axis] - trackMm[axis])),
    shape(SHAPE.pixels, 0),
    shape(SHAPE.columns, 0),
    shape(SHAPE.rows, 0),
    shape(SHAPE.charge, NaN),
    shape(SHAPE.seedCharge, NaN),
    crossing.has(CROSSING_FLAG.timed) ? fields[CROSSING.timeResidual] : NaN,
    ...names.map((name) => Number(isIn(name))),
  ];
}

/** A row for each track and DUT. */
export const dutTable: EventTable = {
  title: 'Tracks at each DUT',
  refusal,
  columns: ({ geometry }) => columnsOf(geometry!),
  counts({ planes }, { geometry }) {
    const names = columnsOf(geometry!).map(({ name }) => name);
    const [plane, inAcceptance, matched] = ['plane', 'in_acceptance', 'matched'].map((name) => names.indexOf(name));
    return planes.flatMap(({ name, isDut, efficiency }, index) => {
      const counts = (row: readonly number[]): boolean => row[plane] === index && row[inAcceptance] === 1;
      if (!isDut) return [];
      return [
        { title: `tracks in the acceptance of ${name}`, stored: efficiency.total, includes: counts },
        {
          title: `matched tracks at ${name}`,
          stored: efficiency.matched,
          includes: (row) => counts(row) && row[matched] === 1,
        },
      ];
    });
  },
  createReader(pipeline, add) {
    const { model } = pipeline as TelescopePipeline;
    const reader = new CrossingReader(model);
    const names = regionNames(model.setup.geometry);
    return (input, results, current = pipeline) =>
      reader.read(input, results, (crossing) => add(rowOf((current as TelescopePipeline).model, crossing, names)));
  },
};

/** A row for each pixel of each matched cluster. The back ends keep no pixels, so each batch is clustered again here. */
export const dutPixelTable: EventTable = {
  title: 'Pixels of matched DUT clusters',
  refusal,
  columns: ({ geometry }) => [
    ...keyColumns(geometry!),
    ...wholeColumns('<i', 'column', 'row'),
    ...realColumns('charge', 'raw_charge', 'time_residual_ns'),
  ],
  createReader(pipeline, add) {
    let { model } = pipeline as TelescopePipeline;
    const reader = new CrossingReader(model);
    const placesOf = new Map<number, number[]>();
    const newClusterer = (): Clusterer =>
      new Clusterer(model, new Clusters(model.layers.length), (hit, places) => placesOf.set(hit, places));
    let clusterer = newClusterer();
    return (input, results, current = pipeline) => {
      if ((current as TelescopePipeline).model !== model) {
        ({ model } = current as TelescopePipeline);
        clusterer = newClusterer();
      }
      placesOf.clear();
      clusterer.run(input);
      reader.read(input, results, (crossing) => {
        if (!crossing.has(CROSSING_FLAG.matched)) return;
        const { event, track, layer, fields } = crossing;
        const { plane, planeIndex, calibration } = model.layers[layer];
        const firstHit = fields[CROSSING.firstHit];
        const clusterNs = crossing.has(CROSSING_FLAG.timed) ? fields[CROSSING.timeResidual] : NaN;
        for (const at of placesOf.get(firstHit) ?? []) {
          const [column, row] = [input[at + HIT.pixel] >>> 16, input[at + HIT.pixel] & 0xffff];
          const readOut = chargeOf(input[at + HIT.tag]);
          const charge = Math.max(0, calibration?.electrons(row * plane.columns + column, readOut) ?? readOut);
          const laterTicks = input[at + HIT.time] - input[HEADER.size + HIT.size * firstHit + HIT.time];
          add([event, planeIndex, track, column, row, charge, readOut, clusterNs + laterTicks / TICKS_PER_NS]);
        }
      });
    };
  },
};
