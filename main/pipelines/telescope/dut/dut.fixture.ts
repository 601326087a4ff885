import type { Geometry, Pair, Plane } from '../../../../common/geometry/geometry.js';
import { readWhole } from '../../../../common/histograms/whole-histogram.js';
import type { SensorResponse } from '../../../simulation/telescope/sensor-response.js';
import {
  type Conditions,
  type Data,
  type Outcome,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from '../telescope.fixture.js';
import { dutPixelTable, dutTable } from '../tables/dut-tables.js';

export const DUT = 3;

/** A hybrid sensor whose threshold costs it next to no charge. */
export const HYBRID: Partial<SensorResponse> = {
  readout: 'analogue',
  thicknessMm: 0.15,
  signalElectrons: 11_000,
  diffusionMm: 0.004,
  thresholdElectrons: 400,
};

const TRACKER = { columns: 1152, rows: 576, pitchMm: [0.0184, 0.0184] } satisfies Partial<Plane>;

/** Two arms of three fine planes around a DUT of 128 x 64 pixels of 50 um, and any further DUTs behind them. */
export function bench(dut: Partial<Plane> = {}, ...behind: Partial<Plane>[]): Geometry {
  const small = { columns: 128, rows: 64, isDut: true };
  // Planes exactly in line would put residuals on the edges of bins.
  const tracker = (at: number): Partial<Plane> => ({ ...TRACKER, orientationRad: [0, 0, 0.003 * at] });
  const planes = [...[0, 1, 2].map(tracker), { ...small, name: 'dut', ...dut }, ...[3, 4, 5].map(tracker)];
  return telescope([...planes, ...behind.map((plane) => ({ ...small, ...plane }))]);
}

export function beam(
  geometry: Geometry,
  dut: Partial<SensorResponse>,
  conditions: Conditions = {},
  trackers: Partial<SensorResponse> = {},
) {
  const sensors = geometry.planes.map(({ isDut }) => (isDut ? dut : trackers));
  return simulate(geometry, { particles: 8000, beam: { sizeMm: [1.5, 0.7] }, sensors, ...conditions });
}

export const withDut = <Given extends Data>(data: Given, change: Partial<Plane>): Given => ({
  ...data,
  geometry: withPlanes(data.geometry, (_, at) => at === DUT && change),
});

export const rectangle = (left: number, bottom: number, right: number, top: number): Pair[] => [
  [left, bottom],
  [right, bottom],
  [right, top],
  [left, top],
];

export type Row = Record<string, number>;

/** With the rows of both tables. */
export async function analyse(data: Data, options: Parameters<typeof reconstruct>[1] = {}) {
  const [rows, pixels]: Row[][] = [[], []];
  const outcome = await reconstruct(data, {
    ...options,
    read(pipeline) {
      const readers = [dutTable, dutPixelTable].map((table, at) => {
        const columns = table.columns({ ...data, settings: {} });
        const add = (row: readonly number[]): unknown =>
          [rows, pixels][at].push(Object.fromEntries(columns.map(({ name }, column) => [name, row[column]])));
        return table.createReader(pipeline, add);
      });
      return (input, results) => readers.forEach((read) => read(input, results));
    },
  });
  const plane = outcome.summary.planes[DUT];
  return { ...outcome, rows, pixels, plane, dut: plane.dut! };
}

/** A histogram as users see it, with the ratio of each bin. */
export async function shown({ histograms }: Outcome, id: string) {
  const whole = (await readWhole((wanted) => histograms.find(wanted), id))!;
  return { ...whole, ratios: Array.from(whole.bins, (count, bin) => count / (whole.denominator?.[bin] ?? 1)) };
}

export const mean = (values: number[]): number => values.reduce((all, value) => all + value) / values.length;
export const rms = (values: number[]): number => Math.sqrt(mean(values.map((value) => value ** 2)) - mean(values) ** 2);
