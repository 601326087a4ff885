import { expect, test } from 'vitest';
import { curvesOf, xAxisOf } from './scan-curves.js';
import { quantitiesOf } from './scan-quantities.js';
import { scanTable } from './scan-table.js';
import { proposeWorkingPoint } from './working-point.js';

const figure = (id, value, unit = '') => ({
  ...{ id, title: id, unit, value },
  interval: value === null ? undefined : [value - 1, value + 2],
});

const scanOf = (results, axis = { path: 'hv.voltage', unit: 'V', values: [-20, -50, -80] }) => ({
  ...{ plane: 'dut', mode: 'LIVE', request: { maxNoiseHz: 1 }, axes: [axis] },
  points: results.map((result, index) => ({
    values: [axis.values[index]],
    status: result ? 'done' : 'pending',
    result: result && {
      ...{ run: index + 1, flags: [], doubt: null, readBacks: [null], figures: [], noise: null },
      efficiency: { value: 0.9 + 0.04 * index, interval: [0.899 + 0.04 * index, 0.901 + 0.04 * index] },
      ...result,
    },
  })),
});

const cellsOf = ({ columns, rows }, name) => rows.map((row) => row[columns.indexOf(name)]);

test("the measured plane's figures lead where they have values, and empty ones are not offered", () => {
  const figures = [
    figure('other.charge_mpv', 7),
    figure('dut.residual_x_rms', 20),
    figure('dut.resolution_x', null),
    figure('dut.time_resolution', null),
    figure('dut.charge_mpv', 30),
    figure('dut.left.charge_mpv', 29),
  ];
  const quantities = quantitiesOf(scanOf([{ figures }, null, null]));
  expect(quantities.map(({ id, isLeading, group }) => [id, isLeading, group])).toEqual([
    ['efficiency', true, 'Scan'],
    ['run/dut.charge_mpv', true, 'Results of dut'],
    ['run/dut.residual_x_rms', true, 'Results of dut'],
    ['run/other.charge_mpv', false, 'Results of other'],
    ['run/dut.left.charge_mpv', false, 'Results of dut, left'],
  ]);
  expect(quantitiesOf(scanOf([null, null, null])).map(({ id }) => id)).toEqual(['efficiency', 'noise']);
});

test('curves and the table carry errors, units and marks', () => {
  const scan = scanOf([
    { figures: [figure('dut.charge_mpv', 1000, 'e')], flags: ['sampled'] },
    { figures: [figure('dut.charge_mpv', 1500, 'e')], doubt: 'Hits came too late.' },
    { figures: [figure('dut.charge_mpv', 2000, 'e')] },
  ]);
  const charge = quantitiesOf(scan)[1];
  expect([charge.heading, charge.caption]).toEqual(['dut.charge_mpv (e)', '68 % intervals · sampled: run 1']);
  expect(curvesOf(scan, charge)).toMatchObject([
    { points: [{ x: -20, y: 1000, interval: [999, 1002] }, { x: -80 }] },
    { label: 'doubtful', shape: 'points', points: [{ x: -50, y: 1500 }] },
  ]);
  const table = scanTable(scan);
  expect(cellsOf(table, 'run dut.charge_mpv [e]')).toEqual([1000, 1500, 2000]);
  expect(cellsOf(table, 'run dut.charge_mpv high [e]')).toEqual([1002, 1502, 2002]);
  expect(cellsOf(table, 'flags')).toEqual(['sampled', '', '']);
});

test('orientations that differ in one angle are drawn against that angle', () => {
  const titleAndPlaces = (...values) => {
    const scan = scanOf([{}, {}], { path: 'dut.orientation', unit: 'deg', values });
    return [xAxisOf(scan).title, curvesOf(scan, quantitiesOf(scan)[0])[0].points.map(({ x }) => x)];
  };
  expect(titleAndPlaces('[0deg, 0deg, 0deg]', '[0deg, 30deg, 0deg]')).toEqual(['dut.orientation.y (deg)', [0, 30]]);
  expect(titleAndPlaces('[5deg, 0deg, 0deg]', '[0deg, 30deg, 0deg]')[1]).toEqual([1, 2]);
  expect(titleAndPlaces('road', 'exhaustive')[1]).toEqual([1, 2]);
});

test('noise for each event has its own unit and its own limit', () => {
  const scan = scanOf(
    [1e-8, 2e-6, 1e-3].map((value) => ({ noise: { value, interval: [0, 1], exposureS: 5000, per: 'event' } })),
  );
  const { index, reason } = proposeWorkingPoint(scan);
  expect(index).toBe(1);
  expect(reason).toContain('1.0e-5 hits per pixel and event');
  expect(proposeWorkingPoint({ ...scan, request: { maxNoisePerEvent: 1e-7 } }).index).toBe(0);
  expect(quantitiesOf(scan)[1].y.title).toBe('Hits per pixel and event');
  const table = scanTable(scan);
  for (const name of ['noise_hz_per_pixel', 'noise_exposure_s'])
    expect(cellsOf(table, name)).toEqual([null, null, null]);
  expect(cellsOf(table, 'noise_per_pixel_and_event')).toEqual([1e-8, 2e-6, 1e-3]);
  expect(cellsOf(table, 'noise_exposure_events')).toEqual([5000, 5000, 5000]);
});
