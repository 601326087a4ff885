import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { needsAttention } from '../../../common/alarms/alarms.js';
import { planeSchema } from '../../../common/geometry/geometry.js';
import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import { alarmSettingsSchema, recordingSettingsSchema } from '../../../common/setup/setup.js';
import { telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { COUNTER } from '../../pipelines/telescope/layout.js';
import { TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import { Random } from '../../simulation/random.js';
import { connectionTo } from '../../campaign/store/connection.js';
import { SUPERVISION_SCHEMA } from '../../campaign/store/supervision-schema.js';
import { Supervision } from './supervision.js';

const NAMES = ['a', 'b', 'c', 'd'];
const STEP_MS = 500;

/** A DAQ made of counters, on a clock of its own. Tests change `world` and let time pass. */
function shift() {
  const database = connectionTo(new Database(':memory:').exec(SUPERVISION_SCHEMA));
  const supervision = new Supervision(database);
  const planes = NAMES.map((name, index) => ({
    geometry: planeSchema.parse({ name, columns: 32, rows: 40, pitchMm: [0.1, 0.1], positionMm: [0, 0, 50 * index] }),
    chip: 'chip',
    chipMask: [77],
  }));
  const settings = telescopeSettingsSchema.parse({});
  const geometry = { planes: planes.map((plane) => plane.geometry), scatterers: [] };
  const specs = new TelescopePipeline({ geometry, settings, timing: 'triggerless' }).histograms;
  const histograms = new HistogramSet(specs, new Float64Array(histogramOffsets(specs).length));
  const random = new Random(5);
  const world = {
    setup: {
      planes,
      chips: { chip: { thresholdPolarity: 'negative' } },
      pipeline: { kind: 'telescope', settings },
      devices: [],
      alarms: alarmSettingsSchema.parse({}),
      recording: recordingSettingsSchema.parse({}),
      trigger: {},
    },
    beamHz: 1000,
    silent: undefined,
    efficiency: 0.99,
    firing: undefined,
    isConnected: true,
    diskFreeB: 1e12,
    nowMs: Date.now(),
  };
  const acquisition = {
    run: 7,
    elapsedS: 0,
    sources: NAMES.map((source) => ({ source, hits: 0, lost: 0, unrecorded: 0, duplicates: 0 })),
    malformedPackets: 0,
    recording: { bytes: 0, error: null },
    trigger: { events: 0, deadlineMisses: 0, accounts: [], latency: { total: {} } },
    summary: { tracks: 0, planes: [] },
    figures: [],
    conditions: [],
  };
  function step() {
    const particles = random.poisson((world.beamHz * STEP_MS) / 1000);
    world.nowMs += STEP_MS;
    acquisition.elapsedS += STEP_MS / 1000;
    acquisition.recording.bytes += 1e6;
    acquisition.trigger.events += particles;
    if (!world.silent) acquisition.summary.tracks += particles;
    for (const source of acquisition.sources) if (source.source !== world.silent) source.hits += particles;
    const [counters, residuals] = ['counters/c', 'residual-x/c'].map((id) => histograms.get(id));
    for (let track = 0; track < particles; track++) {
      counters.bins[COUNTER.probes]++;
      if (random.uniform() > world.efficiency) continue;
      counters.bins[COUNTER.matched]++;
      counters.bins[COUNTER.hits]++;
      const { min, max, bins } = residuals.spec.x;
      residuals.bins[Math.floor(((40 * random.gaussian() - min) / (max - min)) * bins)]++;
      histograms.get('hit-map/c').bins[random.integer(32 * 40)]++;
    }
    if (world.firing) histograms.get(world.firing.map).bins[world.firing.pixel] += 500;
    const readings = [
      { path: 'readout.rate', title: 'Rate', unit: 'Hz', value: world.beamHz, role: 'coincidence-rate' },
    ];
    const { isConnected } = world;
    const devices = [
      { name: 'readout', isConnected, linkError: isConnected ? null : 'timeout', readings, conditions: [] },
    ];
    return supervision.observe({ ...world, devices, acquisition: structuredClone(acquisition), histograms });
  }
  const pass = (seconds) => Array.from({ length: (1000 * seconds) / STEP_MS }, step).at(-1);
  const holding = (status) =>
    status.alarms.filter((alarm) => alarm.clearedAtMs === null).map((a) => [a.code, a.subject]);
  return { database, supervision, world, acquisition, pass, holdingAfter: (seconds) => holding(pass(seconds)) };
}

describe('the watchdog', () => {
  test('raises nothing in twenty minutes of a healthy run, and measures its rates', () => {
    const { pass, supervision, world } = shift();
    const { vitals } = pass(1200);
    expect(supervision.alarmHistory.during(0, world.nowMs, 10)).toEqual([]);
    expect(vitals.beam).toBe('on');
    expect(vitals.trackRateHz / 1000).toBeCloseTo(1, 0.7);
    expect(vitals.disk.fullInS).toBeCloseTo(1e12 / 2e6);
  });

  test('names a silent plane within 5 s, once', () => {
    const { world, pass, holdingAfter } = shift();
    pass(5);
    world.silent = 'b';
    expect(holdingAfter(4)).toEqual([['silent-plane', 'b']]);
    expect(holdingAfter(20)).toEqual([['silent-plane', 'b']]);
    world.silent = undefined;
    expect(holdingAfter(1)).toEqual([]);
  });

  test('a silent plane that is mended is not then called inefficient', () => {
    const { world, pass, holdingAfter } = shift();
    pass(10);
    Object.assign(world, { silent: 'c', efficiency: 0 });
    expect(holdingAfter(9)).toEqual([['silent-plane', 'c']]);
    Object.assign(world, { silent: undefined, efficiency: 0.99 });
    for (let second = 0; second < 8; second++) expect(holdingAfter(1)).toEqual([]);
  });

  test('names a plane that fell silent while the link was lost', () => {
    const { world, pass, holdingAfter } = shift();
    pass(30);
    Object.assign(world, { isConnected: false, silent: 'b' });
    pass(2);
    world.isConnected = true;
    expect(holdingAfter(3)).toEqual([['silent-plane', 'b']]);
  });

  test('reads "no beam" when everything is quiet, and stays calm when the beam returns', () => {
    const { world, pass } = shift();
    pass(5);
    world.beamHz = 0;
    const { vitals } = pass(30);
    expect([vitals.beam, vitals.planes[0].text]).toEqual(['off', 'no beam']);
    world.beamHz = 1000;
    expect(pass(12).alarms).toEqual([]);
  });

  test.each([
    [{ efficiency: 0.8 }, 'efficiency-drop', 'c'],
    [{ firing: { map: 'hit-map/c', pixel: 100 } }, 'noisy-pixels', 'c'],
    [{ firing: { map: 'masked-hit-map/c', pixel: 77 } }, 'mask-failed', 'c'],
    [{ isConnected: false }, 'link-lost', 'readout'],
    [{ diskFreeB: 1e9 }, 'disk-space', undefined],
  ])('notices %j', (fault, code, subject) => {
    const { world, holdingAfter } = shift();
    expect(holdingAfter(10)).toEqual([]);
    Object.assign(world, fault);
    expect(holdingAfter(5)).toEqual([[code, subject]]);
  });

  test("takes a fall in efficiency after an operator's change as meant", () => {
    const { world, pass } = shift();
    pass(10);
    world.setup = { ...world.setup, planes: world.setup.planes.map((plane) => ({ ...plane, thresholdV: 0.6 })) };
    world.efficiency = 0.5;
    expect(pass(10).alarms).toEqual([]);
  });

  test('alarms on lost packets and late events for a while, but not on a packet that was overtaken', () => {
    const { acquisition, pass, holdingAfter } = shift();
    pass(2);
    acquisition.sources[0].lost = 1;
    pass(0.5);
    acquisition.sources[0].lost = 0;
    expect(pass(2).alarms).toEqual([]);
    acquisition.sources[0].lost = 1;
    acquisition.trigger.deadlineMisses = 100;
    expect(holdingAfter(1)).toEqual([
      ['packet-loss', 'a'],
      ['deadline-misses', undefined],
    ]);
    expect(holdingAfter(11)).toEqual([]);
  });

  test('names low latency as the cause of late events on a software GPU', () => {
    const { acquisition, pass, world } = shift();
    world.setup.trigger.lowLatency = true;
    acquisition.trigger.backend = { software: true };
    pass(2);
    acquisition.trigger.deadlineMisses = 100;
    expect(pass(1).alarms).toMatchObject([{ remedy: expect.stringContaining('trigger.low_latency') }]);
  });

  test('tells packets that keep overtaking each other from lost ones', () => {
    const { acquisition, pass } = shift();
    const codesWith = (lost) =>
      Array.from({ length: 8 }, (_, step) => {
        Object.assign(acquisition.sources[0], {
          lost: lost(step),
          overtaken: (acquisition.sources[0].overtaken ?? 0) + 5,
        });
        return pass(0.5).alarms.map(({ code }) => code);
      }).at(-1);
    pass(2);
    expect(codesWith(() => 3)).toEqual([]);
    expect(codesWith((step) => 3 + 2 * step)).toEqual(['packet-loss']);
  });
});

describe('an alarm', () => {
  test('stays on screen until it has cleared and been acknowledged, also over a restart', () => {
    const { world, pass, database } = shift();
    world.isConnected = false;
    const [{ id, sinceMs }] = pass(1).alarms;
    world.isConnected = true;
    pass(1);
    const restarted = new Supervision(database);
    expect(restarted.alarms.current(world.nowMs)).toMatchObject([{ id, sinceMs, run: 7, clearedAtMs: sinceMs + 1000 }]);
    restarted.alarms.acknowledge(id, "O'Neil", world.nowMs);
    expect(restarted.alarms.current(world.nowMs)).toEqual([]);
    expect(restarted.log.list({ search: "o'neil", limit: 5 })).toHaveLength(1);
  });

  test('stays shelved when it comes back, until the shelf expires', () => {
    const { world, pass, supervision } = shift();
    world.isConnected = false;
    supervision.alarms.shelve(pass(1).alarms[0].id, 'night shift', 60_000, world.nowMs);
    world.isConnected = true;
    pass(1);
    world.isConnected = false;
    expect(needsAttention(pass(1).alarms[0], world.nowMs)).toBe(false);
    expect(needsAttention(pass(60).alarms[0], world.nowMs)).toBe(true);
  });
});

test('a trend keeps a brief excursion however coarsely it is read', () => {
  const { world, pass, supervision } = shift();
  const startMs = world.nowMs;
  pass(100);
  world.beamHz = 5000;
  pass(2);
  world.beamHz = 1000;
  pass(100);
  const trend = supervision.trends.read('readout.rate', startMs, world.nowMs, 4);
  expect(trend.atMs).toHaveLength(4);
  expect([Math.min(...trend.min), Math.max(...trend.max)]).toEqual([1000, 5000]);
});
