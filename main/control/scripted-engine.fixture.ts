import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import pino from 'pino';
import { onTestFinished } from 'vitest';
import { DEVICE_KINDS } from '../devices/kinds.js';
import { parseSetup } from '../setup/load-setup.js';
import { hurryClock } from '../runtime/clock.fixture.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { connectionTo } from '../campaign/store/connection.js';
import { MIGRATIONS } from '../campaign/store/migrations.js';
import { scratchFolder } from '../test-data.fixture.js';
import { Daq } from './daq.js';
import { changesOf, QUICK_SETUP } from './live-engine.fixture.js';
import { withChanges } from './setup-control.js';

const SETUP = parseSetup(QUICK_SETUP.replace(/\[simulation\]\n.*\n/, ''));

/** Notes each step, such as `hv configure`, and holds or fails it when told to. */
class Script {
  calls = [];
  objections = {};
  conditions = {};
  /** The last that each device was given. */
  setups = {};
  isRunning = false;
  freeB = 1e12;
  events = 0;
  bytes = 0;
  held = new Map();
  failing = new Set();

  hold(step) {
    const gate = new AbortController();
    this.held.set(step, gate);
    return () => gate.abort();
  }

  failOnce(step) {
    this.failing.add(step);
  }

  async step(step, signal = undefined) {
    this.calls.push(step);
    const gate = this.held.get(step)?.signal;
    if (gate && !gate.aborted) await once(AbortSignal.any([gate, ...(signal ? [signal] : [])]), 'abort');
    if (this.failing.delete(step)) throw new Error('it was told to fail');
  }
}

function scriptedDevice(script, name) {
  const step = (what, signal) => script.step(`${name} ${what}`, signal);
  const given = (what) => (setup) => step(what).then(() => void (script.setups[name] = setup));
  const supply = { powerUp: (signal) => step('powerUp', signal), powerDown: (signal) => step('powerDown', signal) };
  const readout = {
    start: () => step('start').then(() => void (script.isRunning = true)),
    stop: () => step('stop').then(() => ((script.isRunning = false), {})),
  };
  const report = { identity: name, values: [], readings: [] };
  return {
    connect: async () => {},
    poll: async () => ({
      ...report,
      objections: script.objections[name] ?? [],
      conditions: script.conditions[name] ?? [],
    }),
    configure: given('configure'),
    apply: given('apply'),
    verify: () => step('verify').then(() => false),
    disconnect: () => step('disconnect'),
    ...(name === 'readout' ? readout : supply),
  };
}

function scriptedDataPath(script) {
  let run = 0;
  const status = () => ({
    ...{ run, elapsedS: 0, sources: [], malformedPackets: 0, summary: null, shadowCheck: null, conditions: [] },
    figures: [],
    recording: { isRecording: true, bytes: script.bytes, error: null, accounts: [] },
    trigger: { events: script.events, deadlineMisses: 0, accounts: [], latency: { total: {} } },
  });
  return {
    ...{ ports: {}, histograms: { specs: [], find() {} }, status, changeSetup() {}, note() {}, close: async () => {} },
    event: async () => null,
    async startRun(options) {
      await script.step('data startRun');
      writeFileSync(options.rawPath, '');
      run = options.run;
    },
    async stopRun({ isFaulty }) {
      await script.step('data stopRun');
      return { status: isFaulty ? 'incomplete' : 'complete', problems: [], final: status() };
    },
  };
}

/** Run control over devices and a data path that only follow a script: no socket, no thread. */
export async function scriptedEngine(changes = {}) {
  hurryClock();
  const script = new Script();
  const database = new Database(':memory:');
  for (const step of MIGRATIONS) database.exec(step);
  const owned = { ...connectionTo(database), isInPlace: async () => true, copyTo: (path) => database.backup(path) };
  const daq = new Daq(owned, new CampaignFolder(scratchFolder()), pino({ enabled: false }), {
    kinds: DEVICE_KINDS.map((kind) => ({ ...kind, create: ({ name }) => scriptedDevice(script, name) })),
    timing: { pollMs: 20 },
    openDataPath: async () => scriptedDataPath(script),
    freeB: () => script.freeB,
  });
  onTestFinished(async () => {
    for (const gate of script.held.values()) gate.abort();
    await daq.close();
    database.close();
  });
  const client = { id: 1, name: 'shifter' };
  const { operation, live, runs } = daq.services;
  await operation.load(client, { setup: withChanges(SETUP, changesOf(changes)) });
  return {
    script,
    command: (command, limits = undefined) => operation.command(client, { command, limits }),
    set: (path, value) => operation.set(client, { changes: [{ path, value }] }),
    look: () => live.look(),
    /** Newest first. */
    runs: () => Array.from({ length: live.look().lastRun?.number ?? 0 }, (_, at) => runs.get(at + 1)).reverse(),
    close: () => daq.close(),
  };
}
