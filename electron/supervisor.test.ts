import { expect, test, vi } from 'vitest';
import { Supervisor } from './supervisor.js';

const ENGINE = { url: 'http://127.0.0.1:4000', token: 't', pid: 1, campaign_folder: '/campaign' };
const RESTING = { state: 'configured', run: null, procedure: null, alarms: [], atMs: 1 };
const RUNNING = { ...RESTING, state: 'running', run: { number: 7, isActive: true } };

async function supervised(state, ...answers) {
  const engines = { start: vi.fn(async () => ENGINE), look: vi.fn(async () => state), shutDown: vi.fn(async () => {}) };
  const desktop = {
    chooseCampaign: vi.fn(async () => '/other'),
    show: vi.fn(),
    notify: vi.fn(),
    keepAwake: vi.fn(),
    ask: vi.fn(async () => answers.shift()),
  };
  const supervisor = new Supervisor(engines, desktop);
  await supervisor.open({});
  const see = async (...states) => {
    for (const next of states) {
      engines.look.mockResolvedValue(next);
      await supervisor.check();
    }
  };
  return { supervisor, see, ...engines, ...desktop };
}

test('the computer stays awake through a run, a silence, and the gaps of a scan', async () => {
  const { see, keepAwake } = await supervised(RESTING);
  await see(RESTING, RUNNING, 'silent', { ...RESTING, procedure: {} }, RUNNING);
  expect(keepAwake.mock.calls).toEqual([[true]]);
  await see(RESTING);
  expect(keepAwake).toHaveBeenLastCalledWith(false);
});

test('an alarm notifies once', async () => {
  const { see, notify } = await supervised(RESTING);
  const alarms = [{ id: 1, what: 'Silent', remedy: 'Look', severity: 'error', clearedAtMs: null, acknowledged: null }];
  await see({ ...RUNNING, alarms }, { ...RUNNING, alarms }, RUNNING);
  expect(notify.mock.calls).toEqual([['Silent', 'Look', true]]);
});

test.each([
  [RESTING, undefined, true, 0],
  [RUNNING, 'Leave It Running', true, 0],
  [RUNNING, 'Stop It and the Engine', true, 1],
  [RUNNING, 'Cancel', false, 0],
])('leaving while $state, with the answer $1', async (state, answer, mayLeave, shutDowns) => {
  const { supervisor, ask, shutDown } = await supervised(state, answer);
  expect(await supervisor.mayLeave()).toBe(mayLeave);
  expect(ask.mock.calls.map(([{ message }]) => message)).toEqual(answer ? ['Run 7 is being taken.'] : []);
  expect(shutDown).toHaveBeenCalledTimes(shutDowns);
});

test('an idle engine that holds the devices is left without a word only on quitting', async () => {
  const connected = { ...RESTING, devices: [{ isConnected: true }] };
  const { supervisor, shutDown } = await supervised(connected, 'Cancel', 'Stop It and the Engine');
  expect([await supervisor.mayLeave(), await supervisor.mayLeave(true)]).toEqual([true, false]);
  expect(await supervisor.mayLeave(true)).toBe(true);
  expect(shutDown).toHaveBeenCalledOnce();
});

test('a crashed engine is started again three times; then a person is asked, once', async () => {
  const { see, start, ask, show, notify } = await supervised(RUNNING, 'Not Now');
  await see('crashed', 'crashed', 'crashed');
  expect(start).toHaveBeenLastCalledWith({ campaign: '/campaign', port: 4000 });
  expect([show, notify, ask].map(({ mock }) => mock.calls.length)).toEqual([4, 3, 0]);
  await see('crashed', 'crashed');
  expect([start, ask].map(({ mock }) => mock.calls.length)).toEqual([4, 1]);
});

test('an engine that was shut down is not started unasked, and a failed start gives its reason', async () => {
  const { see, start, ask, show } = await supervised(RESTING, 'Start It', 'Start It');
  start.mockRejectedValueOnce(new Error('The disk is full'));
  await see('ended');
  expect(ask.mock.calls.map(([{ detail }]) => detail)).toEqual([
    'It was shut down from elsewhere.',
    'The disk is full',
  ]);
  expect(show).toHaveBeenCalledTimes(2);
});

test('a first campaign that does not open gives its reason, and can be left for another', async () => {
  const { supervisor, start, ask } = await supervised(RESTING, 'Open Another…', 'Quit');
  start.mockRejectedValueOnce(new Error('Written by a newer release'));
  expect(await supervisor.openFirst({ campaign: '/newer', port: 4000 })).toBe(true);
  expect(ask.mock.calls).toMatchObject([[{ detail: 'Written by a newer release' }]]);
  expect(start).toHaveBeenLastCalledWith({ campaign: '/other', port: 4000 });

  start.mockRejectedValueOnce(new Error('The disk is read-only'));
  expect(await supervisor.openFirst({})).toBe(false);
});

test('stopping the engine during a run needs a yes, and is not taken for a crash', async () => {
  const { supervisor, see, start, shutDown } = await supervised(RUNNING, 'Cancel', 'Stop the Engine');
  await see(RUNNING);
  expect([await supervisor.stopEngine(), await supervisor.stopEngine()]).toEqual([false, true]);
  await see('crashed');
  expect([start, shutDown].map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
});
