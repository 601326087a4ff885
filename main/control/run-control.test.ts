import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buttonFor, COMMANDS, RUN_COMMANDS, RUN_STATES, STATES } from '../../common/runs/run-control.js';
import { packageRoot } from '../runtime/paths.js';
import { eventually } from './live-engine.fixture.js';
import { scriptedEngine } from './scripted-engine.fixture.js';

/** How each state is reached: commands that end, then one that is held at a device's step. */
const WAYS = {
  unconfigured: [[]],
  configuring: [[], 'configure', 'hv configure'],
  configured: [['configure']],
  'ramping-up': [['configure'], 'ramp-up', 'hv powerUp'],
  starting: [['configure'], 'start', 'readout start'],
  running: [['take-data']],
  stopping: [['take-data'], 'stop', 'readout stop'],
  'ramping-down': [['configure'], 'ramp-down', 'hv powerDown'],
  safe: [['ramp-down']],
  resetting: [['configure'], 'reset', 'hv disconnect'],
  error: [[]],
};

const manual = readFileSync(join(packageRoot, 'docs/run-control.md'), 'utf8');
const rowOf = (name, heading) =>
  manual
    .split(`## ${heading}\n`)[1]
    .split('\n')
    .find((line) => line.startsWith(`| \`${name}\``))
    .split('|')
    .slice(2, -1)
    .map((cell) => cell.trim());

test("the manual's tables are the code's", () => {
  for (const state of RUN_STATES) expect(rowOf(state, 'States')).toEqual([STATES[state].meaning]);
  for (const [name, { from, to, does }] of Object.entries(COMMANDS)) {
    expect(rowOf(name, 'Commands')).toEqual([from === RUN_STATES ? 'any' : from.join(', '), to, does]);
  }
});

describe.each(RUN_STATES)('in the state %s', (state) => {
  test.each(RUN_COMMANDS)('%s does what the table says', async (name) => {
    const { command, script, look } = await scriptedEngine();
    const [finished, held, step] = WAYS[state];
    for (const earlier of finished) await command(earlier);
    const release = step ? script.hold(step) : () => {};
    if (held) command(held).catch(() => {});
    if (held) await eventually(() => script.calls).toContain(step);
    if (state === 'error') {
      script.failOnce('hv configure');
      await command('configure').catch(() => {});
    }
    const before = look();
    expect(before.state).toBe(state);

    const { isAllowed, reason } = buttonFor(name, before, null);
    expect(isAllowed).toBe(COMMANDS[name].from.includes(state));
    const outcome = command(name).catch((error) => error.message);
    if (!isAllowed) expect([await outcome, look().state]).toEqual([reason, state]);
    release();
    if (!isAllowed) return;
    const { to } = COMMANDS[name];
    expect(await outcome).toMatchObject({ state: to, error: null });
    expect([script.isRunning, look().run?.isActive ?? false]).toEqual([to === 'running', to === 'running']);
  });
});

test('devices come up in order and go down in reverse; triggers stop before the file closes', async () => {
  const { command, script } = await scriptedEngine();
  await command('take-data');
  await command('ramp-down');
  expect(script.calls).toEqual([
    ...['lv configure', 'hv configure', 'readout configure'],
    ...['lv powerUp', 'readout verify', 'hv powerUp', 'readout verify'],
    ...['data startRun', 'readout start', 'readout stop', 'data stopRun', 'hv powerDown', 'lv powerDown'],
  ]);
});

test.each([
  ['hv configure', 'take-data', /hv could not be configured: no answer within 0.1 s/],
  ['hv powerUp', 'take-data', /hv could not ramp up: no progress within 0.1 s/],
  ['readout start', 'take-data', /readout could not start: no answer within 0.1 s/],
  ['readout stop', 'stop', /Run 1 has ended. readout could not stop: no answer within 0.1 s/],
])('a device that hangs in "%s" times out, and a reset mends it', async (step, name, message) => {
  const { command, script, look, runs } = await scriptedEngine({ 'run.device_timeout': '0.1s' });
  if (name === 'stop') await command('take-data');
  const release = script.hold(step);
  await expect(command(name)).rejects.toThrow(message);
  expect(look()).toMatchObject({ state: 'error', alarms: [{ code: 'run-control-error' }] });
  expect(runs().map(({ status }) => status)).toEqual(step.startsWith('readout') ? ['incomplete'] : []);
  release();
  await command('reset');
  expect((await command('take-data')).state).toBe('running');
});

test('low voltage stays on if the bias cannot be taken down, but a failed stop keeps nothing up', async () => {
  const { command, script } = await scriptedEngine();
  await command('take-data');
  script.failOnce('readout stop');
  script.failOnce('hv powerDown');
  await expect(command('ramp-down')).rejects.toThrow(/hv could not ramp down/);
  expect(script.calls).not.toContain('lv powerDown');
  expect((await command('ramp-down')).state).toBe('safe');
});

test('a refused start gives every reason, and uses no run number', async () => {
  const { command, script, look } = await scriptedEngine();
  await command('configure');
  Object.assign(script, { objections: { hv: ['The bias is off.'] }, freeB: 1e6 });
  await expect(command('start')).rejects.toThrow(/The bias is off\. The disk has 1 MB free/);
  expect(look().state).toBe('configured');
  Object.assign(script, { objections: {}, freeB: 1e12 });
  expect((await command('start')).run.number).toBe(1);
});

test.each([
  ['time', { maxDurationS: 0.05 }, {}],
  ['events', { maxEvents: 500 }, { events: 500 }],
  ['size', { maxSizeB: 2000 }, { bytes: 2000 }],
])('a run ends by %s', async (endReason, limits, counts) => {
  const { command, script, look, runs } = await scriptedEngine();
  await command('take-data', limits);
  Object.assign(script, counts);
  await eventually(() => look().state).toBe('configured');
  expect(runs()).toMatchObject([{ run: 1, status: 'complete', endReason }]);
});

test("runs roll over by the setup's limits until a stop, also one that comes between two runs", async () => {
  const { command, script, look, runs } = await scriptedEngine({ 'run.max_duration': '20ms', 'run.roll_over': true });
  await command('take-data');
  await eventually(() => runs().length).toBeGreaterThan(2);
  const release = script.hold('readout stop');
  await eventually(() => look().state).toBe('stopping');
  const taken = runs().length;
  const stopped = command('stop');
  release();
  expect((await stopped).state).toBe('configured');
  expect(runs().map(({ status }) => status)).toEqual(new Array(taken).fill('complete'));
});

test('a stop while a roll-over starts the next run ends that run in good order', async () => {
  const { command, script, runs } = await scriptedEngine();
  await command('take-data', { maxEvents: 1, rollOver: true });
  const release = script.hold('readout start');
  script.events = 1;
  await eventually(() => script.calls.filter((call) => call === 'readout start')).toHaveLength(2);
  const stopped = command('stop');
  release();
  expect((await stopped).state).toBe('configured');
  expect(runs()).toMatchObject([
    { run: 2, status: 'complete', endReason: 'hand' },
    { run: 1, status: 'complete', endReason: 'events' },
  ]);
});

test('a limit that is set during a run holds for that run and for those that roll over', async () => {
  const { command, script, set, look, runs } = await scriptedEngine();
  await command('take-data');
  await set('run.roll_over', 'true');
  await set('run.max_duration', '20ms');
  await eventually(() => runs().length).toBeGreaterThan(1);
  await set('run.roll_over', 'false');
  await eventually(() => look().state).toBe('configured');
  expect([runs().at(-1).endReason, script.isRunning]).toEqual(['time', false]);
});

test('a roll-over stops at the disk reserve, with an alarm', async () => {
  const { command, script, look, runs } = await scriptedEngine();
  await command('take-data', { maxEvents: 1, rollOver: true });
  Object.assign(script, { freeB: 0, events: 1 });
  await eventually(() => look().error).toMatch(/The next run cannot start. The disk has 0 MB/);
  expect(runs()).toMatchObject([{ run: 1, status: 'complete' }]);
});

test('no run rolls over while a supply is in an unsafe state', async () => {
  const { command, script, look } = await scriptedEngine();
  await command('take-data', { maxEvents: 1, rollOver: true });
  script.conditions.hv = [{ code: 'supply-unsafe', severity: 'error', what: 'It sweeps.', remedy: 'Ramp down.' }];
  await eventually(() => look().alarms).toMatchObject([{ code: 'supply-unsafe' }]);
  script.events = 1;
  await eventually(() => look().error).toMatch(/The next run cannot start. It sweeps/);
});

test.each([
  ['a run whose file does not close', 'data stopRun', ['take-data'], undefined],
  ['a stop whose file does not close', 'data stopRun', ['take-data'], 'stop'],
  ['a start whose file does not open', 'data startRun', ['configure', 'ramp-up'], 'start'],
  ['a readout that does not stop', 'readout stop', ['take-data'], undefined],
])('the supplies go down without waiting for %s', async (_, step, finished, held) => {
  const { command, script, look, runs } = await scriptedEngine({ 'run.device_timeout': '600s' });
  for (const name of finished) await command(name);
  const release = script.hold(step);
  if (held) command(held).catch(() => {});
  if (held) await eventually(() => script.calls).toContain(step);
  const rampedDown = command('ramp-down');
  await eventually(() => script.calls).toContain('lv powerDown');
  release();
  expect((await rampedDown).state).toBe('safe');
  expect([script.isRunning, look().run?.isActive ?? false, runs()[0].status]).toEqual([
    false,
    false,
    held === 'start' ? 'incomplete' : 'complete',
  ]);
  expect((await command('take-data')).run.number).toBe(2);
});

test('changes that wait for their turn are refused once a ramp-down is behind them', async () => {
  const { command, script, set } = await scriptedEngine();
  await command('take-data');
  const release = script.hold('hv apply');
  const [first, second] = [set('hv.voltage', '-50V'), set('hv.voltage', '-80V')];
  await eventually(() => script.calls).toContain('hv apply');
  const rampedDown = command('ramp-down');
  release();
  await expect(second).rejects.toThrow('while the supplies ramp');
  await Promise.all([first, rampedDown]);
  expect(script.setups.hv.devices.find(({ name }) => name === 'hv').settings.voltageV).toBe(-50);
});

test('a change in Safe waits for a run that is still closing, and no ramp-down waits for that change', async () => {
  const { command, script, set, look, runs } = await scriptedEngine({ 'run.drain_timeout': '0.1s' });
  await command('take-data');
  const letClose = script.hold('data stopRun');
  expect([(await command('ramp-down')).state, look().run.isActive]).toEqual(['safe', true]);
  const safeAtMs = Date.now();
  const changed = set('dut.threshold', '0.72V');
  expect((await command('ramp-down')).state).toBe('safe');
  expect(script.calls).not.toContain('hv disconnect');
  letClose();
  await changed;
  expect(runs()).toMatchObject([{ status: 'complete', flags: [] }]);
  // The seconds of closing are no part of its length.
  expect(runs()[0].endedAtMs).toBeLessThan(safeAtMs);
});

test('a setting that a device refuses is stored nowhere, and the others get the old one back', async () => {
  const { command, script, set, look } = await scriptedEngine();
  await command('take-data');
  script.failOnce('readout apply');
  await expect(set('hv.voltage', '-50V')).rejects.toThrow(/readout/);
  expect(script.setups.hv.devices.find(({ name }) => name === 'hv').settings.voltageV).toBe(-60);
  expect(look()).toMatchObject({ state: 'running', setup: { version: 1 }, run: { flags: [] } });
});

test('closing the engine stores the run and touches no supply', async () => {
  const { command, script, runs, close } = await scriptedEngine();
  await command('take-data');
  await close();
  expect(runs()).toMatchObject([{ status: 'complete', endReason: 'shutdown' }]);
  expect(script.calls.filter((call) => call.endsWith('powerDown'))).toEqual([]);
  await expect(command('take-data')).rejects.toThrow('shutting down');
});
