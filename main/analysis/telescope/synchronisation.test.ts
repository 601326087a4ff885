import { describe, expect, it } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { clopperPearson } from '../../../common/statistics/clopper-pearson.js';
import { encodeEvent } from '../../formats/eudaq/event.js';
import { scratchFiles } from '../../formats/hit-files.fixture.js';
import type { Hit } from '../../formats/hit-packet.js';
import { openHitFiles } from '../../formats/open-hit-files.js';
import {
  DEGREE_RAD,
  hitsOf,
  reconstruct,
  simulate,
  telescope,
  withPlanes,
} from '../../pipelines/telescope/telescope.fixture.js';
import { Random } from '../../simulation/random.js';
import { stepReport } from './step-report.js';

const DUT = 2;
const EFFICIENCY = 0.9;
const geometry = telescope([{}, {}, { isDut: true }, {}, {}]);
const sensors = (dut = {}) =>
  geometry.planes.map(({ isDut }) => ({ noisePerEvent: 0.2, ...(isDut && { efficiency: EFFICIENCY, ...dut }) }));
const beam = { sizeMm: [2, 1], particlesPerEvent: 2 };
const run = hitsOf(simulate(geometry, { particles: 12_000, beam, sensors: sensors() }));

const csv = (hits: Hit[], clock = 'event') =>
  `plane,column,row,${clock}\n${hits.map(({ plane, column, row, time }) => `p${plane},${column},${row},${time}\n`).join('')}`;
const renumbered = (hits: Hit[], change) =>
  hits.flatMap((hit) => (change(hit.time) >= 0 ? { ...hit, time: change(hit.time) } : []));
const same = (time) => time;

function files(hits: Hit[], ofDut, ofTelescope = same, clock = 'event') {
  const part = (isDut, change) =>
    csv(
      renumbered(
        hits.filter(({ plane }) => (plane === DUT) === isDut),
        change,
      ),
      clock,
    );
  return scratchFiles(part(false, ofTelescope), part(true, ofDut));
}

async function analyse(paths, { resync = false, planes = geometry, ...building } = {}) {
  const source = await openHitFiles(paths, planes, { resync, building: buildingSchema.parse(building) });
  const packets = Array.from(source.packets(), ({ bytes }) => bytes.slice());
  source.close();
  const { summary } = await reconstruct({ geometry: planes, timing: source.timing, packets });
  const offsets = source.outOfStep.flatMap(({ stretches }) => stretches.map(({ offset }) => offset));
  return { ...source, notes: source.notes.join('\n'), offsets, efficiency: summary.planes[DUT].efficiency };
}

function expectTrue({ matched, total }, leastTracks) {
  const [low, high] = clopperPearson(matched, total, 0.997);
  expect(total).toBeGreaterThan(leastTracks);
  expect(low).toBeLessThan(EFFICIENCY + 0.005);
  expect(high).toBeGreaterThan(EFFICIENCY);
}

describe('a DUT with a trigger counter of its own', () => {
  it('raises nothing in a clean run', async () => {
    const { outOfStep, notes, efficiency } = await analyse(files(run, same));
    expect([outOfStep, notes]).toEqual([[], '']);
    expectTrue(efficiency, 10_000);
  });

  it.each([1, -1, 1000, -1000, 3_000_000])(
    'is found %i ahead, counts no track until that is corrected',
    async (ahead) => {
      const paths = files(run, (event) => event + ahead);
      const found = await analyse(paths);
      expect(found.outOfStep).toEqual([
        {
          plane: 'p2',
          against: 'p1',
          unit: 'trigger',
          isCorrected: false,
          stretches: [{ from: null, to: null, offset: -ahead }],
        },
      ]);
      expect(found.efficiency.total).toBe(0);
      expect(stepReport(found.outOfStep).alarms[0].remedy).toContain(`--trigger-offset p2=${-ahead}`);
      expectTrue((await analyse(paths, { resync: true })).efficiency, 8000);
      const given = await analyse(paths, { triggerOffsets: { p2: -ahead } });
      expect(given.outOfStep).toEqual([]);
      expectTrue(given.efficiency, 8000);
    },
  );

  it.each([
    ['misses a trigger', (event) => (event < 3000 ? event : event === 3000 ? -1 : event - 1), same, [0, 1]],
    ['counts a false trigger', (event) => (event < 3000 ? event : event + 1), same, [0, -1]],
    [
      'slips and comes back',
      (event) => (event < 3000 || event > 3100 ? event : event < 3100 ? event + 1 : -1),
      same,
      [0, -1, 0],
    ],
    ['leaps', (event) => (event < 3000 ? event : event + 2 ** 20), same, [0, -(2 ** 20)]],
    ['leaps a little', (event) => (event < 3000 ? event : event + 500), same, [0, -500]],
    ['sees the telescope leap', same, (event) => (event < 3000 ? event : event + 100_000), [0, 100_000]],
  ])(
    '%s: the place is found, and the efficiency is right with and without correction',
    async (_, ofDut, ofTelescope, offsets) => {
      const paths = files(run, ofDut, ofTelescope);
      const found = await analyse(paths);
      expect(found.offsets).toEqual(offsets);
      expect(Math.abs(found.outOfStep[0].stretches[0].to - 3000)).toBeLessThan(10);
      expectTrue(found.efficiency, 4000);
      expectTrue((await analyse(paths, { resync: true })).efficiency, 10_000);
    },
  );

  it('follows a slip every hundred triggers', async () => {
    const { offsets, efficiency } = await analyse(
      files(run, (event) => event + Math.floor(event / 100)),
      { resync: true },
    );
    expect(offsets.slice(0, 50)).toEqual(Array.from({ length: 50 }, (_, slips) => 0 - slips));
    expectTrue(efficiency, 9000);
  });

  it.each([
    ['wraps', (event) => event % 1024, /wraps 5 times at 1024/],
    ['starts again', (event) => event % 2500, /starts again 2 times/],
  ])('is counted on when its counter %s', async (_, change, note) => {
    const { notes, efficiency } = await analyse(files(run, change), { resync: true });
    expect(notes).toMatch(note);
    expectTrue(efficiency, 10_000);
  });

  it('is found out of step inside a file of all planes too', async () => {
    const paths = scratchFiles(csv(run.map((hit) => ({ ...hit, time: hit.time + (hit.plane === DUT ? 7 : 0) }))));
    expect((await analyse(paths)).offsets).toEqual([-7]);
  });

  it('is not blamed for the triggers after its file ends', async () => {
    const { efficiency, notes } = await analyse(files(run, (event) => (event < 2000 ? event : -1)));
    expect(notes).toMatch(/p2 cover only the triggers \d to 199\d of/);
    expectTrue(efficiency, 3000);
  });

  it('is not blamed for one of its files that is missing', async () => {
    const [ofTelescope, early] = files(run, (event) => (event < 2000 ? event : -1));
    const [, late] = files(run, (event) => (event >= 4000 ? event : -1));
    const { efficiency, notes } = await analyse([ofTelescope, early, late]);
    expect(notes).toMatch(
      /^The data of p2 cover only the triggers \d to 199\d and the triggers 400\d to \d+ of [^\n]*$/,
    );
    expectTrue(efficiency, 6000);
  });

  it('gets no note for missing the first few particles', async () => {
    expect((await analyse(files(run, (event) => (event < 8 ? -1 : event)))).notes).toBe('');
  });

  it('says that two files have the same triggers', async () => {
    const { notes } = await analyse([...files(run, same), files(run, same)[1]]);
    expect(notes).toMatch(/both have hits of p2 for the triggers \d to/);
  });

  it('takes along a plane of its readout that is too quiet for a verdict', async () => {
    const planes = withPlanes(geometry, (_, at) => at === 3 && { isDut: true });
    const late = run
      .filter(({ plane, time }) => plane === DUT || (plane === 3 && time % 2000 === 0))
      .map((hit) => ({ ...hit, time: hit.time + 5 }));
    const paths = scratchFiles(csv(run.filter(({ plane }) => plane !== DUT && plane !== 3)), csv(late));
    expect((await analyse(paths, { planes })).offsets).toEqual([-5, -5]);
  });

  it('is found out of step after much noise at the beginning of the run', async () => {
    const conditions = { seed: 2, particles: 12_000, beam, sensors: sensors({ efficiency: 0, noisePerEvent: 2 }) };
    const isDead = ({ plane, time }) => plane === DUT && time < 3500;
    const hits = [...hitsOf(simulate(geometry, conditions)).filter(isDead), ...run.filter((hit) => !isDead(hit))];
    expect((await analyse(files(hits, (event) => event + 1))).offsets.at(-1)).toBe(-1);
  });

  it('leaves out a part in which its hits belong to no trigger', async () => {
    const mirrored = run.filter(({ plane }) => plane === DUT).toReversed();
    let next = 0;
    const scrambled = run.map((hit) =>
      hit.plane === DUT && hit.time >= 2000 && hit.time < 4000
        ? { ...mirrored[(next++ * 37) % mirrored.length], time: hit.time }
        : hit,
    );
    const { offsets, efficiency } = await analyse(files(scrambled, same));
    expect(offsets).toEqual([0, null, 0]);
    expectTrue(efficiency, 6000);
  });

  it('stays inefficient while it gives only noise', async () => {
    const noise = hitsOf(simulate(geometry, { seed: 2, particles: 12_000, beam, sensors: sensors({ efficiency: 0 }) }));
    const isDead = ({ plane, time }) => plane === DUT && time >= 3000;
    const { outOfStep, efficiency } = await analyse(
      files([...run.filter((hit) => !isDead(hit)), ...noise.filter(isDead)], same),
    );
    expect(outOfStep).toEqual([]);
    expect(efficiency.matched / efficiency.total).toBeCloseTo(EFFICIENCY / 2, 1);
    const never = await analyse(files(noise, same));
    expect([never.outOfStep, never.efficiency.total > 10_000]).toEqual([[], true]);
    expect(never.notes).toContain('p2 do not correlate');
  });

  it.each([Infinity, 3300])('is not out of step because it was moved, up to trigger %d', async (end) => {
    const moved = run.map((hit) =>
      hit.plane === DUT && hit.time > 3000 && hit.time < end ? { ...hit, column: (hit.column + 30) % 256 } : hit,
    );
    expect((await analyse(files(moved, same))).outOfStep).toEqual([]);
  });

  it.each([
    [
      'turned and shifted against the geometry',
      { orientationRad: [0, 180 * DEGREE_RAD, 91 * DEGREE_RAD], positionMm: [1, -0.7, 50] },
      {},
      2,
    ],
    ['small', { columns: 16, rows: 16 }, {}, 2],
    ['tilted against the geometry', { orientationRad: [0, 30 * DEGREE_RAD, 0] }, {}, 2],
    ['noisy, with hot pixels', {}, { noisePerEvent: 5, hotPixelCount: 5, efficiency: 0.5 }, 1],
    ['in a busy beam', {}, {}, 12],
  ])('is found 700 ahead when it is %s', async (_, change, response, particlesPerEvent) => {
    const truth = withPlanes(geometry, (plane) => plane.isDut && change);
    const hits = hitsOf(
      simulate(truth, {
        particles: 1500 * Math.max(8, particlesPerEvent),
        beam: { ...beam, particlesPerEvent },
        sensors: sensors(response),
      }),
    );
    const planes = withPlanes(geometry, (plane, at) => ({
      columns: truth.planes[at].columns,
      rows: truth.planes[at].rows,
    }));
    for (const ahead of [700, 0]) {
      const source = await openHitFiles(
        files(hits, (event) => event + ahead),
        planes,
      );
      source.close();
      expect(source.outOfStep.flatMap(({ stretches }) => stretches.map(({ offset }) => offset))).toEqual(
        ahead ? [-ahead] : [],
      );
    }
  });

  it('tells a slip from the particles that a slow telescope shows in two events', async () => {
    const echoes = run
      .filter(({ plane, time }) => plane !== DUT && time % 2 === 0)
      .map((hit) => ({ ...hit, time: hit.time + 1 }));
    const slow = [...run, ...echoes].sort((a, b) => a.time - b.time);
    expect((await analyse(files(slow, same))).offsets).toEqual([]);
    expect((await analyse(files(slow, (event) => event + 1))).offsets).toEqual([-1]);
    expect((await analyse(files(slow, (event) => (event < 3000 ? event : event + 1)))).offsets).toEqual([0, -1]);
  });

  it('names a long silence, and an offset that another outranks', async () => {
    const paths = files(run, (event) => (event > 2000 && event < 3000 ? -1 : event));
    const { notes } = await analyse(paths, { triggerOffsets: { p2: 0, '1.csv': 5 } });
    expect(notes).toMatch(/p2 has no hits between the triggers (2000|199\d) and 300\d/);
    expect(notes).toContain('--trigger-offset 1.csv has no effect');
  });

  it('refuses an offset for a name that nothing has, or for the other clock', async () => {
    const paths = files(run.slice(0, 100), same);
    await expect(analyse(paths, { triggerOffsets: { dut: 1 } })).rejects.toThrow(/dut: no plane, producer or file.*p2/);
    await expect(analyse(paths, { timeOffsetsNs: { '1.csv': 1 } })).rejects.toThrow('Give them a --trigger-offset');
  });
});

describe('a DUT with a clock of its own', () => {
  const timed = hitsOf(
    simulate(geometry, {
      timing: 'triggerless',
      particles: 6000,
      beam: { sizeMm: [2, 1], rateHz: 50_000 },
      sensors: sensors(),
    }),
  );

  it.each([0, 5000, -3e6, 7e12])('is found %d ns ahead of a telescope without triggers', async (aheadNs) => {
    const paths = files(
      timed,
      (timeNs) => timeNs + 1e7 + aheadNs,
      (timeNs) => timeNs + 1e7,
      'time_ns',
    );
    const found = await analyse(paths);
    expect(found.offsets.map((offset) => Math.abs(offset + aheadNs) < 15)).toEqual(aheadNs ? [true] : []);
    if (aheadNs) expect(found.efficiency.total).toBe(0);
    expectTrue((await analyse(paths, { resync: true })).efficiency, 5000);
    expectTrue((await analyse(paths, { timeOffsetsNs: { '1.csv': -aheadNs } })).efficiency, 5000);
  });

  it.each([0, 6e7])('is found late by about the time window, from %d ns on', async (fromNs) => {
    const random = new Random(1);
    const late = (timeNs) => (timeNs < fromNs ? timeNs : timeNs + 98 + 8 * random.gaussian());
    const paths = files(timed, late, same, 'time_ns');
    const { offsets, efficiency } = await analyse(paths, { resync: true });
    expect(offsets.map((offset) => 0 - Math.round(offset / 25))).toEqual(fromNs ? [0, 4] : [4]);
    expectTrue(efficiency, 5000);
  });

  it('is not out of step for a time resolution wider than the window', async () => {
    const random = new Random(1);
    const paths = files(
      timed,
      (timeNs) => timeNs + 1e4 + 150 * random.gaussian(),
      (timeNs) => timeNs + 1e4,
      'time_ns',
    );
    expect((await analyse(paths)).outOfStep).toEqual([]);
  });

  function withTriggerUnit(aheadNs, ofTelescope = same) {
    const timeNsOf = (event) => 1e6 + 100_000 * event + ((event * event * 7919) % 60_000);
    const triggers = Array.from({ length: run.at(-1).time + 1 }, (_, trigger) => {
      const beginNs = BigInt(timeNsOf(trigger));
      return encodeEvent({
        description: 'TluRawDataEvent',
        trigger,
        timeNs: [beginNs, beginNs + 25n],
        tags: { TRIGGER: '000011' },
      });
    });
    const ofDut = renumbered(
      run.filter(({ plane }) => plane === DUT),
      (event) => timeNsOf(event) + 200 + aheadNs,
    );
    return scratchFiles(
      csv(
        renumbered(
          run.filter(({ plane }) => plane !== DUT),
          ofTelescope,
        ),
      ),
      csv(ofDut, 'time_ns'),
      Buffer.concat(triggers),
    );
  }

  it('shows a telescope that slips against the trigger unit', async () => {
    const paths = withTriggerUnit(0, (event) => (event < 3000 ? event : event + 1));
    const found = await analyse(paths);
    expect(found.offsets).toEqual([0, 1]);
    expectTrue(found.efficiency, 4000);
    expectTrue((await analyse(paths, { resync: true })).efficiency, 10_000);
    const given = await analyse(
      withTriggerUnit(0, (event) => event + 1),
      { triggerOffsets: { p2: 1 } },
    );
    expect(given.outOfStep).toEqual([]);
    expectTrue(given.efficiency, 10_000);
  });

  it.each([0, 40_000])('joins a triggered telescope through the trigger times, from %d ns ahead', async (aheadNs) => {
    const paths = withTriggerUnit(aheadNs);
    await expect(analyse(paths.slice(0, 2))).rejects.toThrow('no file says when the triggers came');
    const found = await analyse(paths);
    expect([found.timing, found.offsets]).toEqual(['triggered', aheadNs ? [-aheadNs - 200] : []]);
    if (aheadNs) expect(found.efficiency.total).toBe(0);
    expectTrue((await analyse(paths, { resync: true })).efficiency, 10_000);
  });
});

it('finds a slip in a run so long that only some of its triggers are followed', async () => {
  const [first, second] = [[0, 1], [DUT]].map((planes) => run.filter(({ plane }) => planes.includes(plane)));
  const length = run.at(-1).time + 1;
  // Each repeat is shifted, or the offsets of whole repeats would fit too.
  const repeated = (hits, change) =>
    Array.from({ length: 52 }, (_, repeat) =>
      hits
        .map(
          ({ plane, column, row, time }) =>
            `p${plane},${(column + 40 * repeat) % 256},${row},${change(time + repeat * length)}\n`,
        )
        .join(''),
    ).join('');
  const header = 'plane,column,row,event\n';
  const slipping = (event) => (event < 200_000 ? event : event + 1);
  const source = await openHitFiles(
    scratchFiles(header + repeated(first, same), header + repeated(second, slipping)),
    geometry,
  );
  source.close();
  const [before, after, ...others] = source.outOfStep[0].stretches;
  expect([before.offset, after.offset, others]).toEqual([0, -1, []]);
  expect([200_000 - before.to, after.from - 200_000]).toSatisfy((margins) =>
    margins.every((margin) => margin >= 0 && margin < 40),
  );
});
