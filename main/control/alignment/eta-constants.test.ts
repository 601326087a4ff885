import { expect, test } from 'vitest';
import { geometryOf } from '../../../common/setup/setup.js';
import { parseSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { SMALL_SETUP } from '../../setup/setup.fixture.js';
import { withAlignment, withoutAlignment } from './constants.js';
import { etaWarnings } from './eta-constants.js';

const setup = parseSetup(SMALL_SETUP);
const ETA = [Array.from({ length: 33 }, (_, knot) => 0.25 + knot / 64), []];
const dutOf = ({ planes }) => planes[3].geometry;

function reportWith(change, more = {}) {
  const before = geometryOf(setup);
  const after = { ...before, planes: before.planes.map((plane) => (plane.isDut ? { ...plane, ...change } : plane)) };
  return { before, after, ...more };
}

test('η is accepted and undone with its version, and a version without it takes it away', () => {
  const accepted = withAlignment(setup, reportWith({ eta: ETA, positionMm: [0.1, 0, 40] }));
  expect(dutOf(accepted)).toMatchObject({ eta: ETA, positionMm: [0.1, 0, 40] });
  expect(dutOf(withoutAlignment(accepted, setup, accepted))).toEqual(dutOf(setup));
  const replaced = withAlignment(accepted, reportWith({}));
  expect(dutOf(replaced).eta).toBeUndefined();
  expect(dutOf(withoutAlignment(replaced, accepted, replaced))).toEqual(dutOf(accepted));
});

test('a version with only η moves nothing, and is refused after a new calibration', () => {
  const report = reportWith({ eta: ETA }, { onlyEta: true });
  const moved = withParameter(setup, 'dut.position', '1mm,0mm,40mm');
  expect(dutOf(withAlignment(moved, report))).toEqual({ ...dutOf(moved), eta: ETA });
  const calibrated = withParameter(setup, 'dut.calibration', '{ gain = 2, offset = 9 }');
  expect(() => withAlignment(calibrated, report)).toThrow('its calibration has changed');
});

test('a change by hand that may spoil η is warned of', () => {
  const learnt = withAlignment(setup, reportWith({ eta: ETA }));
  const warningsOn = (path, value) => etaWarnings(learnt, withParameter(learnt, path, value));
  expect(warningsOn('dut.orientation', '0deg,5deg,0deg')).toEqual([expect.stringContaining('changed by 5.0°')]);
  expect(warningsOn('dut.threshold', '0.71V')).toEqual([expect.stringContaining('its threshold has changed')]);
  expect(warningsOn('dut.orientation', '0deg,0deg,90deg')).toEqual([]);
});
