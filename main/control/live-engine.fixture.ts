import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { Acquisition } from './acquisition/acquisition.js';
import { serveCampaign } from '../api/serve-campaign.js';
import { connect } from '../api/served-campaign.fixture.js';
import { readPackets } from '../formats/raw/read-run.js';
import { openEmulators } from '../simulation/emulators/world.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { scratchFolder } from '../test-data.fixture.js';

export const IS_LONG = process.env.BEAMDESK_LONG === '1';

const plane = (name, zMm, role = undefined) => `[planes.${name}]
chip = "mupix7"
position = ["0mm", "0mm", "${zMm}mm"]
threshold = "0.730V"
${role ? `role = "${role}"\n` : ''}`;

/** Four MuPix7 planes in a weak beam, with ramps that take no time and a deadline that a loaded machine can keep. */
export const QUICK_SETUP = `name = "quick"
[pipeline]
kind = "telescope"
momentum = "4GeV"
[trigger]
deadline = "60s"
[run]
drain_timeout = "10s"
[simulation]
beam_rate = "1kHz"
${plane('plane0', 0, 'reference')}${plane('plane1', 40)}${plane('dut', 80, 'dut')}${plane('plane3', 120)}[devices.readout]
kind = "mupix-readout"
[devices.hv]
kind = "keithley-2450"
port = 5025
voltage = "-60V"
compliance = "10uA"
ramp_rate = "1000V/s"
ramp_step = "20V"
[devices.lv]
kind = "hmp4040"
port = 5026
voltage1 = "5V"
compliance1 = "2A"
ramp_rate = "100V/s"
command_gap = "0s"
`;

/** For tests that keep the engine's thread busy: its emulators share that thread, and then answer late. */
export const PATIENT_SUPPLIES = { 'lv.timeout': '60s', 'hv.timeout': '60s', 'run.device_timeout': '120s' };

export const changesOf = (values) => Object.entries(values).map(([path, value]) => ({ path, value: String(value) }));

export function setupFile(text = QUICK_SETUP) {
  const path = join(scratchFolder(), 'setup.toml');
  writeFileSync(path, text);
  return path;
}

/** Waits as long as a loaded machine may need. */
export const eventually = (read, timeout = 150_000) => expect.poll(read, { timeout, interval: 40 });

/** A run's packets as its raw file holds them; the header is read by the offsets of docs/firmware.md. */
export function storedPackets(root, { files }) {
  return Array.from(readPackets(join(root, files[0])), ({ bytes, arrivalMs }) => {
    const packet = Buffer.from(bytes);
    const [source, run, sequence] = [packet[3], packet.readUInt32LE(4), packet.readUInt32LE(8)];
    return { source, run, sequence, hits: packet.readUInt16LE(12), arrivalMs };
  });
}

const keptPaths = new Map();

/**
 * Starting a data path's threads is most of an engine's cost, so the MuPix telescopes of one test process use the same
 * ones in turn, as the runs of one engine do.
 */
async function openDataPath(links) {
  const open = () => Acquisition.open({ links, backend: 'cpu' });
  if (!links.every(({ format, port }) => format === 'mupix' && port === 0)) return open();
  const key = JSON.stringify(links);
  if (!keptPaths.has(key)) keptPaths.set(key, open());
  const path = await keptPaths.get(key);
  // A test that fails may leave a run going.
  const close = () => path.stopRun({ sent: {}, drainTimeoutMs: 0, reason: 'closed', isFaulty: true }).catch(() => {});
  return Object.assign(path, { close });
}

/**
 * A real engine, served on loopback, with its emulators in this process; closed when the test ends. `setup` is TOML, or
 * null to go on with the campaign's last; `changes` are parameters by path; `daq` replaces parts of the engine.
 * It runs on the real clock, unless the test has called `hurryClock`.
 */
export async function liveEngine({ setup = QUICK_SETUP, changes = {}, root = scratchFolder(), daq = {} } = {}) {
  const folder = new CampaignFolder(root);
  let emulators;
  const startEmulators = async (opened) => (emulators = await openEmulators(opened));
  const timing = { pollMs: 100, firstRetryMs: 10, longestRetryMs: 100 };
  const served = await serveCampaign(folder, {
    backend: 'cpu',
    daq: { startEmulators, openDataPath, timing, ...daq },
    // A driven clock would stand waiting for the threads that answer queries.
    isServed: !vi.isFakeTimers(),
  });
  let closed;
  const close = () => (closed ??= served.close());
  onTestFinished(close);
  const client = connect(served.address, 'shifter');
  const { api } = client;
  if (setup) await api.setups.load.mutate({ source: { name: setupFile(setup) }, changes: changesOf(changes) });

  const snapshot = () => api.control.snapshot.query();
  const command = (name, limits = undefined) => api.control.command.mutate({ command: name, limits });
  const lastRun = async () => api.runs.get.query({ run: (await snapshot()).run.number });
  return {
    ...{ folder, root, client, api, close, snapshot, command, lastRun },
    engine: served.engine,
    address: served.address,
    set: (values) => api.parameters.set.mutate({ changes: changesOf(values) }),
    inject: (fault) => api.control.inject.mutate({ fault }),
    clear: (fault = undefined) => api.control.clear.mutate({ fault }),
    /** What the emulators really did. */
    truth: (options = undefined) => emulators.truth(options),
    /** Those that hold now, as `code/subject`. */
    alarms: async () =>
      (await snapshot()).alarms
        .filter(({ clearedAtMs }) => clearedAtMs === null)
        .map(({ code, subject }) => (subject ? `${code}/${subject}` : code)),
    untilTracks: (tracks = 1) =>
      eventually(async () => (await snapshot()).acquisition?.summary?.tracks ?? 0).toBeGreaterThanOrEqual(tracks),
    /** Ends the run, and returns its record. */
    stop: () => command('stop').then(lastRun),
    /** A whole run; returns its record. */
    async takeRun(limits = { maxDurationS: 0.2 }) {
      await command('take-data', limits);
      await eventually(async () => (await snapshot()).state).toMatch(/configured|error/);
      return lastRun();
    },
  };
}
