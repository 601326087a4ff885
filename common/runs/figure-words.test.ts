import { expect, test } from 'vitest';
import type { RunFigure } from './figures.js';
import { figureTitle, gapText } from './figure-words.js';

const figure = (id: string, value: number | null, unit = ''): RunFigure => ({ id, title: 'Charge', unit, value });

test('a fit that fails on data is told from a lack of data', () => {
  const figures = [figure('dut.charge_mean', 3), figure('dut.left.charge_mean', null)];
  expect(gapText(figures, 'dut.charge_mpv')).toBe('no fit');
  expect(gapText(figures, 'dut.left.charge_mpv')).toBe('no data');
  expect(gapText(figures, 'dut.efficiency')).toBe('no data');
});

test('only a charge without a calibration is called as read out', () => {
  expect(figureTitle(figure('dut.charge_mpv', 3))).toBe('Charge, as read out');
  expect(figureTitle(figure('dut.charge_mpv', 3, 'e'))).toBe('Charge');
});
