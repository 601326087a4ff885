import { expect, test } from 'vitest';
import { geometryOf } from '../../../common/setup/setup.js';
import { withGeometry } from '../../setup/edit-planes.js';
import { asMounted } from '../../simulation/mounting.js';
import { presetWith } from '../alarms/simulated-shift.fixture.js';
import { withAlignment, withoutAlignment } from './constants.js';

const DUT = 2;
const stated = presetWith();
const zOf = (setup) => setup.planes[DUT].geometry.positionMm[2];

function withDutMoved(setup, byMm) {
  const geometry = geometryOf(setup);
  const dut = geometry.planes[DUT];
  const change = { positionMm: dut.positionMm.with(2, zOf(setup) + byMm), orientationRad: [0, 0.1, 0] };
  return { ...geometry, planes: geometry.planes.with(DUT, { ...dut, ...change }) };
}

const fitOf = (setup, byMm) => ({ before: geometryOf(setup), after: withDutMoved(setup, byMm) });

test("a DUT's fitted z and tilt are accepted and undone, and the emulated plane stays where it is", () => {
  const aligned = withAlignment(stated, fitOf(stated, 1.5));
  expect(zOf(aligned)).toBe(zOf(stated) + 1.5);
  expect(aligned.planes[DUT].geometry.orientationRad[1]).toBeCloseTo(0.1, 6);
  const [is, was] = [aligned, stated].map(({ planes }) => asMounted(planes[DUT]));
  expect(is.positionMm).toEqual(was.positionMm);
  expect(is.orientationRad[1]).toBeCloseTo(was.orientationRad[1], 6);
  expect(withoutAlignment(aligned, stated, aligned).planes).toEqual(stated.planes);
});

test('an earlier alignment is accepted after later ones have moved z, but not after an edit of z', () => {
  const first = fitOf(stated, 1);
  const once = withAlignment(stated, first);
  const second = fitOf(once, 0.5);
  const twice = withAlignment(once, second, [second, first]);
  expect(zOf(withAlignment(twice, first, [second, first]))).toBe(zOf(once));
  const edited = withGeometry(twice, withDutMoved(twice, 5));
  expect(() => withAlignment(edited, first, [second, first])).toThrow('Align on a new run');
});

test('a DUT that a fit could not place keeps the constants that it has now', () => {
  const first = fitOf(stated, 1);
  const aligned = withAlignment(stated, first);
  const planes = stated.planes.map((_, plane) => (plane === DUT ? { unplacedReason: 'It has no hits.' } : {}));
  const silent = { before: geometryOf(stated), after: geometryOf(stated), planes };
  expect(withAlignment(aligned, silent, [silent, first]).planes[DUT]).toEqual(aligned.planes[DUT]);
});
