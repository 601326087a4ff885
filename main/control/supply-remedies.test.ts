import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { COMMANDS, RUN_COMMANDS } from '../../common/runs/run-control.js';
import { ScpiClient } from '../protocols/scpi/client.js';
import { parseSetup } from '../setup/load-setup.js';
import { openEmulators } from '../simulation/emulators/world.js';
import { eventually, liveEngine, QUICK_SETUP } from './live-engine.fixture.js';
import { hurryClock } from '../runtime/clock.fixture.js';

beforeEach(hurryClock);

const SETUP = QUICK_SETUP.replace('keithley-2450"', 'keithley-2410"\nterminals = "rear"');

async function engine() {
  const emulators = await openEmulators(parseSetup(SETUP));
  const rig = await liveEngine({ setup: SETUP, daq: { startEmulators: async () => emulators } });
  const alarm = async (code) => (await rig.snapshot()).alarms.find((one) => one.code === code && !one.clearedAtMs);
  return {
    ...rig,
    /** As from the instrument's front panel. */
    async tell(device, line) {
      const client = new ScpiClient({ host: '127.0.0.1', port: emulators.ports[device], timeoutS: 20, model: '' });
      onTestFinished(() => client.close());
      await client.connect();
      await client.exclusively((session) => session.write(line));
    },
    async alarmed(code) {
      await eventually(() => alarm(code)).toBeDefined();
      return alarm(code);
    },
    /** Gives the commands that the remedy names, in its order, and expects a run on a biased sensor. */
    async follow({ code, remedy }, mendCause) {
      const labels = new RegExp(RUN_COMMANDS.map((command) => COMMANDS[command].label).join('|'), 'gi');
      for (const [label] of remedy.matchAll(labels)) {
        await rig.command(
          RUN_COMMANDS.find((command) => COMMANDS[command].label.toLowerCase() === label.toLowerCase()),
        );
        await mendCause?.();
      }
      expect([(await rig.snapshot()).state, (await emulators.truth()).suppliesV.hv]).toEqual(['running', [-60]]);
      await eventually(() => alarm(code)).toBeUndefined();
    },
  };
}

const TRIPS = {
  'hv-trip': { cause: (rig) => rig.inject({ kind: 'hv-trip' }), mend: (rig) => rig.clear() },
  'lv-trip': { cause: (rig) => rig.tell('lv', 'INST:NSEL 1;:CURR 0.01'), mend: () => undefined },
};

test.each(Object.entries(TRIPS))('the remedy of %s works from running, configured and error', async (code, trip) => {
  const rig = await engine();
  await rig.command('take-data');
  for (const state of ['running', 'configured', 'error']) {
    if (state !== 'running') await rig.command('stop');
    await trip.cause(rig);
    await rig.alarmed(code);
    if (state === 'error') {
      // The limit that trips the low voltage would be written anew; one in the setup stays.
      if (code === 'lv-trip') await rig.set({ 'lv.compliance1': '10mA' });
      await expect(rig.command('ramp-up')).rejects.toThrow('current limit');
    }
    expect((await rig.snapshot()).state).toBe(state);
    await rig.follow(await rig.alarmed(code), async () => {
      await trip.mend(rig);
      if (state === 'error' && (await rig.snapshot()).state === 'safe') await rig.set({ 'lv.compliance1': '2A' });
    });
  }
});

test('a supply that is left to sweep alarms, lets no run start, and its remedy works', async () => {
  const rig = await engine();
  await rig.command('configure');
  await rig.command('ramp-up');
  await rig.tell('hv', ':SOUR:VOLT:STAR 0;STOP -500;MODE SWE;:TRIG:COUN 50');
  const alarm = await rig.alarmed('supply-unsafe');
  await expect(rig.command('start')).rejects.toThrow('hv is set to run a sweep');
  await expect(rig.command('take-data')).rejects.toThrow('is set to run a sweep');
  expect(await rig.snapshot()).toMatchObject({ state: 'error', run: null });
  await rig.follow(alarm);
});
