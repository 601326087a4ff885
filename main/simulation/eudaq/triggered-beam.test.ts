import { expect, test } from 'vitest';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { Random } from '../random.js';
import { TriggeredBeam } from './triggered-beam.js';

test("a plane's noise falls as a Gaussian of its threshold", () => {
  const besideBeam = withParameter(loadSetup('eudet-telescope'), 'simulation.beam_x', '50mm');
  const beam = new TriggeredBeam(besideBeam, [], new Random(1));
  const noise = Array.from({ length: 20_000 }, () => beam.shoot()[3]).flat();
  const hitsPerTrigger = (threshold: number) => noise.filter(({ electrons }) => electrons > threshold).length / 20_000;
  expect([0, 300, 400, 600].map(hitsPerTrigger)).toEqual(
    [0.3, 0.146, 0.061, 0.005].map((hits) => expect.closeTo(hits, 2)),
  );
});
