import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { publicEvents } from '../../pipelines/velo/velo.fixture.js';
import { sampleData } from '../../test-data.fixture.js';
import { validationOf } from './validation-sums.js';
import { VeloValidator } from './validation.js';

const asTracks = (lists) => ({ tracks: lists.map((hits) => ({ hits })) });

test("the peer's tracks give the peer's counts", (context) => {
  const peer = JSON.parse(readFileSync(sampleData(context, 'velo', 'minbias-peer-tracks.json'), 'utf8'));
  const validator = new VeloValidator();
  for (const { name, truth } of publicEvents(context, 'minbias')) validator.add(asTracks(peer[name]), truth);
  const { tracks, ghosts, categories } = validationOf(validator.histograms);
  expect([tracks, ghosts]).toEqual([2759, 273]);
  expect(categories[0]).toMatchObject({ particles: 2377, found: 2181, clones: 52 });
  expect(categories[1]).toMatchObject({ particles: 654, found: 640 });
});

test('a match needs more than 70 %, and an electron makes no ghost but counts in no category', () => {
  const from = (first, length) => Array.from({ length }, (_, hit) => first + hit);
  const particle = (pdgCode, hits) => ({
    pdgCode,
    hits,
    hasVelo: true,
    isLong: false,
    momentumMeV: 1000,
    ptMeV: 200,
    eta: 3,
  });
  const particles = [particle(211, from(0, 7)), particle(211, from(10, 8)), particle(-11, from(20, 3))];
  const validator = new VeloValidator();
  validator.add(asTracks([from(0, 10), [10, 11, 12, 99], from(14, 4), from(20, 3)]), { particles });
  const { ghosts, categories } = validationOf(validator.histograms);
  expect(ghosts).toBe(1);
  expect(categories[0]).toEqual({ name: 'VELO', particles: 2, found: 1, clones: 1, purity: 0.875 });
  expect(categories[1].purity).toBeNull();
});
