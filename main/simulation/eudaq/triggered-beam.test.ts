import { expect, test } from 'vitest';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { Random } from '../random.js';
import { TriggeredBeam } from './triggered-beam.js';

test("a plane's noise falls as a Gaussian of its threshold", () => {
  const besideBeam = withParameter(loadSetup('eudet-telescope'), 'simulation.beam_x', '50mm');
  const beam = new TriggeredBeam(besideBeam, [], new Random(1));
  const noise = Array.from({ length: 20_000 }, () => beam.shoot()[3]).flat();
  for (const threshold of [180, 300, 400, 600]) {
    const expected = 6000 * Math.exp((180 ** 2 - threshold ** 2) / (2 * 200 ** 2));
    const hits = noise.filter(({ electrons }) => electrons > threshold).length;
    expect(Math.abs(hits - expected)).toBeLessThan(3 * Math.sqrt(expected));
  }
});
