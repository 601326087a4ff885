import { expect, test } from 'vitest';
import { misalignmentAlarm } from './misalignment-alarm.js';

const plane = (name: string, meanUm: number) => ({
  name,
  isDut: name === 'dut',
  clusters: 1000,
  residual: { meanUm: [meanUm, 0], rmsUm: [10, 10] },
  efficiency: { matchUm: [180, 180], total: 1000, matched: 990, accidental: 0 },
});

test.each([
  ['no plane is out of step', [], 0, 'not-aligned'],
  ['the DUT is out of step, and the telescope stands right', ['dut'], 0, undefined],
  ['the DUT is out of step, and the telescope is off too', ['dut'], 20, 'not-aligned'],
])('a failed alignment where %s', (_, strangers, offUm, code) => {
  const snapshot = {
    alignment: { status: 'failed' },
    settings: {},
    summary: { tracks: 1000, planes: [plane('front', offUm), plane('dut', 50)] },
    outOfStep: strangers.map((name) => ({ plane: name, isCorrected: false })),
  };
  expect(misalignmentAlarm(snapshot, 0)?.code).toBe(code);
});
