import { describe, expect, test } from 'vitest';
import { KaonGenerator } from '../../simulation/na62/generator.js';
import { circleHits, reconstruct } from './rich.fixture.js';

describe.each(['cpu', 'gpu'] as const)('on the %s', (kind) => {
  test("Crawford's fit finds an exact circle, and generated single rings", async () => {
    const generator = new KaonGenerator({ seed: 1 });
    const tracks = Array.from({ length: 100 }, () => generator.next('signal', 'accepted').tracks[1]);
    const events = [{ positionsMm: circleHits(-40, 25, 150, 9) }, ...tracks];
    const { results, bins } = await reconstruct(kind, events, { finder: 'crawford' }, { batchEvents: 37 });
    const [exact, ...rings] = results.map((result) => result.rings[0]);
    expect(exact).toEqual({
      xMm: expect.closeTo(-40),
      yMm: expect.closeTo(25),
      radiusMm: expect.closeTo(150),
      hits: 9,
    });
    const matches = tracks.filter(({ ring }, event) => Math.abs(ring.radiusMm - rings[event]?.radiusMm) < 10);
    expect(matches.length).toBeGreaterThan(95);
    expect(bins('channels').reduce((a, b) => a + b)).toBe(tracks.flatMap((track) => track.channels).length);
  });
});
