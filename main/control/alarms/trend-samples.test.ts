import { expect, test } from 'vitest';
import { TrendSampler } from './trend-samples.js';

const VITALS = { trackRateHz: null, planes: [] };
const reading = (path, more = {}) => ({ path, title: path, unit: '', value: 5, ...more });
const DEVICES = [
  { isConnected: true, readings: [reading('l0tp.decisions', { isOfRun: true }), reading('hv.current')] },
];

function richRun(run, elapsedS, events, acceptedPercent, conditions = []) {
  const total = { count: events, p50Ms: events && 1, p99Ms: events && 3 };
  const figures = [
    { id: 'events', value: events },
    { id: 'condition.accepted', title: 'Accepted', unit: '%', value: acceptedPercent },
  ];
  const trigger = { events, batches: events / 10, deadlineMisses: 0, ringFill: 0, latency: { total } };
  return { run, elapsedS, summary: null, figures, trigger, conditions };
}

/** The measured values by path, for each of a sequence of moments. */
function sampled(...acquisitions) {
  const sampler = new TrendSampler();
  return acquisitions.map((acquisition) => {
    const samples = sampler.samplesOf({ setup: { pipeline: { kind: 'rich' } }, devices: DEVICES, acquisition }, VITALS);
    return Object.fromEntries(samples.flatMap(({ path, value }) => (value === null ? [] : [[path, value]])));
  });
}

test("a pipeline's figure is trended over the latest events, and not at all without any", () => {
  const [first, second, third] = sampled(richRun(1, 2, 100, 10), richRun(1, 4, 400, 40), richRun(1, 6, 400, 40));
  expect(first['run.condition.accepted']).toBe(10);
  // 160 of 400 less 10 of 100.
  expect(second).toMatchObject({
    'run.condition.accepted': 50,
    'run.analysed_event_rate': 150,
    'run.batch_events': 10,
  });
  expect(Object.keys(third)).not.toContain('run.condition.accepted');
  expect(third['run.analysed_event_rate']).toBe(0);
});

test('there is no latency before the first event, and no track rate without tracking', () => {
  const [, idle] = sampled(richRun(1, 2, 0, null), richRun(1, 4, 0, null));
  expect(Object.keys(idle).filter((path) => /latency|track/.test(path))).toEqual([]);
});

test('a dead reconstruction measures nothing', () => {
  const [, dead] = sampled(richRun(1, 2, 100, 10), richRun(1, 4, 100, 10, [{ code: 'reconstruction-dead' }]));
  expect(Object.keys(dead)).toEqual(['l0tp.decisions', 'hv.current']);
});

test("a device's sums of one run are trended neither after it nor into the next", () => {
  const moments = sampled(
    richRun(1, 2, 10, 0),
    richRun(1, 4, 20, 0),
    null,
    richRun(2, 1, 0, null),
    richRun(2, 3, 10, 0),
  );
  expect(moments.map((values) => 'l0tp.decisions' in values)).toEqual([false, true, false, false, true]);
  expect(moments.map((values) => values['hv.current'])).toEqual([5, 5, 5, 5, 5]);
});
