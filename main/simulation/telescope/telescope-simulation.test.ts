import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unpackHits } from '../../formats/hit-packet.js';
import { demoSimulation, demoTelescope } from './demo-telescope.js';
import { mean, rms, testGeometry } from './simulation.fixture.js';
import { TelescopeSimulation, type ParticleTruth, type TelescopeSimulationOptions } from './telescope-simulation.js';

function read(source: TelescopeSimulation) {
  return Array.from(source.packets(), ({ bytes }) => ({
    hits: unpackHits(bytes),
    watermark: new DataView(bytes.buffer, bytes.byteOffset).getFloat64(8, true),
  }));
}

function simulate(options: Partial<TelescopeSimulationOptions>) {
  const truths: ParticleTruth[] = [];
  const source = new TelescopeSimulation({
    geometry: testGeometry(),
    timing: 'triggerless',
    seed: 1,
    particles: 10_000,
    momentumGeV: 5,
    onParticle: (truth) => truths.push(truth),
    ...options,
  });
  const packets = read(source);
  return { source, truths, packets, hits: packets.flatMap((packet) => packet.hits) };
}

test('a source replays alike, and another seed differs', () => {
  const demo = (seed: number) => demoSimulation({ seed, particles: 500, momentumGeV: 5 }).source;
  const source = demo(1);
  const first = read(source);
  expect(read(source)).toEqual(first);
  expect(read(demo(2))).not.toEqual(first);
});

test('no hit is earlier than a watermark before it, or out of order by more than the disorder', () => {
  const [upTo, timing] = [fc.nat, fc.constantFrom('triggered' as const, 'triggerless' as const)];
  fc.assert(
    fc.property(timing, upTo(), upTo(1e6), upTo(500), upTo(4000), (timing, seed, disorderNs, timeJitterNs, delayNs) => {
      const sensors = [
        { timeJitterNs, timeWalkNs: delayNs },
        { timeDelayNs: delayNs - 2000, delayPerRowNs: (250 - timeJitterNs) / 10 },
        { noiseRateHz: 1e6, noisePerEvent: 1 },
      ];
      const { packets } = simulate({ timing, seed, disorderNs, sensors, particles: 3000, beam: { rateHz: 1e6 } });
      let [promised, latest, violations] = [0, 0, 0];
      for (const { hits, watermark } of packets) {
        for (const { time } of hits) {
          if (time < promised || time < latest - disorderNs) violations++;
          latest = Math.max(latest, time);
        }
        expect(watermark).toBeGreaterThanOrEqual(Math.max(promised, latest - disorderNs));
        promised = watermark;
      }
      expect(packets.length).toBeGreaterThan(2);
      expect([violations, promised]).toEqual([0, Infinity]);
    }),
    { numRuns: 20, seed: 1 },
  );
});

test('disorder reorders the hits and changes none', () => {
  const [ordered, disordered] = [0, 1e6].map((disorderNs) =>
    simulate({ disorderNs, particles: 2000 }).hits.map((hit) => JSON.stringify(hit)),
  );
  expect(disordered.join()).not.toBe(ordered.join());
  expect(disordered.sort()).toEqual(ordered.sort());
});

test('the beam has its spot, divergence and rate', () => {
  const { truths } = simulate({ beam: { centreMm: [1, 0], sizeMm: [3, 2], profile: 'flat', rateHz: 1e6 } });
  expect(rms(truths.map((truth) => truth.crossings[0].globalMm[0] - 1)) / Math.sqrt(3)).toBeCloseTo(1, 1);
  expect(rms(truths.map((truth) => truth.slope[1])) / 0.001).toBeCloseTo(1, 1);
  const gapsNs = truths.slice(1).map((truth, index) => truth.time - truths[index].time);
  expect(mean(gapsNs) / 1000).toBeCloseTo(1, 1);
  expect(mean(gapsNs.map((gapNs) => Number(gapNs > 1000)))).toBeCloseTo(1 / Math.E, 1);
});

test('events hold a fixed or a Poisson number of particles', () => {
  const events = (multiplicity: 'fixed' | 'poisson') =>
    simulate({ timing: 'triggered', beam: { particlesPerEvent: 2, multiplicity } }).truths.map((truth) => truth.time);
  expect(events('fixed').slice(0, 5)).toEqual([0, 0, 1, 1, 2]);
  expect(new Set(events('poisson')).size / 5000).toBeCloseTo(1 - Math.exp(-2), 1);
});

test('efficiency holds whatever the threshold, and the pixel under a detected particle fires', () => {
  const sensors = [{}, { efficiency: 0.8, thresholdElectrons: 1e6 }, {}];
  const { truths, hits } = simulate({ timing: 'triggered', sensors });
  const detected = truths.filter((truth) => truth.crossings[1].detected);
  expect(Math.abs(detected.length - 8000)).toBeLessThan(3 * 40);
  expect(hits.filter((hit) => hit.plane === 1).map((hit) => [hit.time, hit.column, hit.row])).toEqual(
    detected.map(({ time, crossings }) => {
      const [xMm, yMm] = crossings[1].localMm;
      return [time, Math.round(xMm / 0.05 + 199.5), Math.round(yMm / 0.05 + 99.5)];
    }),
  );
});

test('hit times have their delay and jitter', () => {
  const sensors = [{ diffusionMm: 0, timeDelayNs: 40, timeJitterNs: 10 }, {}, {}];
  const { truths, hits } = simulate({ sensors, beam: { rateHz: 10, sizeMm: [1, 1], profile: 'flat' } });
  const latenessNs = hits.filter((hit) => hit.plane === 0).map((hit, index) => hit.time - truths[index].time);
  expect(mean(latenessNs)).toBeCloseTo(40, 0);
  expect(rms(latenessNs.map((ns) => ns - 40))).toBeCloseTo(10, 0);
});

test('each pixel is late by its time walk and its row', () => {
  const sensors = [
    { readout: 'analogue', timeWalkNs: 50, delayPerRowNs: 0.1 } as const,
    { efficiency: 0 },
    { efficiency: 0 },
  ];
  const { truths, hits } = simulate({ sensors, particles: 500, beam: { rateHz: 10 } });
  expect(hits.length).toBeGreaterThan(550);
  for (const { time, row, charge } of hits) {
    const particleNs = truths.findLast((truth) => truth.time < time)!.time;
    expect(time - particleNs).toBeCloseTo((50 * 180) / charge + 0.1 * row, 3);
  }
});

test("a ToT gives back the electrons through its pixel's calibration, to half a count", () => {
  const tot = { totGainElectrons: 50, totOffsetElectrons: 80, totGainSpreadElectrons: 5, totOffsetSpreadElectrons: 10 };
  const [analogue, counted] = (['analogue', 'tot'] as const).map((readout) =>
    simulate({ sensors: { ...tot, readout }, particles: 500 }),
  );
  const { gainsElectrons, offsetsElectrons } = counted.source.totCalibrations[1]!;
  expect(rms(Array.from(gainsElectrons, (gain) => gain - 50))).toBeCloseTo(5, 1);
  const missesCounts = counted.hits.flatMap(({ plane, column, row, charge }, index) => {
    const pixel = row * 400 + column;
    return plane === 1
      ? [(analogue.hits[index].charge - offsetsElectrons[pixel]) / gainsElectrons[pixel] - charge]
      : [];
  });
  expect(counted.hits.every(({ charge }) => Number.isInteger(charge))).toBe(true);
  expect(Math.max(...missesCounts.map(Math.abs))).toBeCloseTo(0.5, 1);
});

test('only slow planes see the particles that are out of time', () => {
  const sensors = [{ isSlow: true }, { efficiency: 0.99 }, { isSlow: true }];
  const { truths } = simulate({ timing: 'triggered', sensors, beam: { outOfTimePerEvent: 2 } });
  const shareSeen = (some: ParticleTruth[], plane: number) =>
    mean(some.map(({ crossings }) => Number(crossings[plane].detected)));
  const inTime = truths.filter(({ isInTime }) => isInTime);
  expect(inTime.map(({ time }) => time)).toEqual([...inTime.keys()]);
  expect([shareSeen(truths, 0), shareSeen(truths, 1), shareSeen(inTime, 1)]).toEqual(
    [1, 0.33, 0.99].map((share) => expect.closeTo(share, 2)),
  );
});

test.each(['triggered', 'triggerless'] as const)('noise and hot pixels fire at their %s rates', (timing) => {
  const rates = { noiseRateHz: 50_000, noisePerEvent: 0.5, hotPixelRateHz: 20_000, hotPixelPerEvent: 0.2 };
  const { source, hits } = simulate({ timing, sensors: { ...rates, efficiency: 0, hotPixelCount: 2 } });
  const pixels = hits.filter((hit) => hit.plane === 2).map((hit) => hit.row * 400 + hit.column);
  const hotCounts = source.hotPixels[2].map((hot) => pixels.filter((pixel) => pixel === hot).length / 2000);
  expect(hotCounts.map((ratio) => Math.abs(ratio - 1) < 0.1)).toEqual([true, true]);
  expect(pixels.length / 9000).toBeCloseTo(1, 1);
});

test('settings under which it would never end are refused', () => {
  expect(() => simulate({ beam: { rateHz: 0 } })).toThrow('rateHz must be positive');
  expect(() => simulate({ sensors: [{}] })).toThrow('1 sensor responses were given for 3 planes');
});

test("the demo's stated resolutions give pulls of width 1", () => {
  const { nominal, options } = demoTelescope();
  const sensors = (options.sensors as object[]).map((sensor) => ({ ...sensor, noisePerEvent: 0, hotPixelCount: 0 }));
  const { truths, hits } = simulate({ ...options, sensors, timing: 'triggered' });
  for (const index of [0, 3, 6]) {
    const { columns, pitchMm, resolutionMm } = nominal.planes[index];
    const sums = truths.map(() => ({ charge: 0, xMm: 0 }));
    for (const { time, charge, column } of hits.filter((hit) => hit.plane === index)) {
      sums[time].charge += charge;
      sums[time].xMm += charge * (column - (columns - 1) / 2) * pitchMm[0];
    }
    const missesMm = sums.flatMap(({ charge, xMm }, event) =>
      charge > 0 ? [xMm / charge - truths[event].crossings[index].localMm[0]] : [],
    );
    expect(rms(missesMm) / resolutionMm![0]).toBeCloseTo(1, 1);
  }
});
