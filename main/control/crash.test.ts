import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../api/served-campaign.fixture.js';
import { startCommand } from '../cli/cli.fixture.js';
import { readRunSummary } from '../formats/raw/read-run.js';
import { parseSetup } from '../setup/load-setup.js';
import { openEmulators } from '../simulation/emulators/world.js';
import { Random } from '../simulation/random.js';
import { rawFileOf } from '../campaign/store/run-numbers.js';
import { scratchFolder } from '../test-data.fixture.js';
import { changesOf, eventually, IS_LONG, QUICK_SETUP, setupFile, storedPackets } from './live-engine.fixture.js';

const KILLS = IS_LONG ? 50 : 3;
const MOMENTS = ['number reserved', 'run', 'stop', 'file created', 'run', 'start sent', 'stop'];
/** Of the board's 500 packets a second, 10 get through. */
const TRICKLE = { kind: 'lost-packets', share: 0.98 };

async function until(isTrue) {
  while (!isTrue()) await sleep(1);
}

async function startEngine(root) {
  const engine = startCommand(root, 'serve', '--json', '--backend', 'cpu');
  await eventually(() => engine.output.stdout).toContain('\n');
  return { ...engine, api: connect(JSON.parse(engine.output.stdout)).api };
}

/** Notes how many packets the board has delivered, by its own count, and when. */
function watchBoard(emulators) {
  const notes = [];
  const timer = setInterval(async () => {
    const { run, sources } = await emulators.truth();
    const packets = sources.reduce((sum, { packets, lostPackets }) => sum + packets - lostPackets, 0);
    notes.push({ atMs: performance.now(), run, packets });
  }, 20);
  onTestFinished(() => clearInterval(timer));
  return (run, untilMs) => notes.findLast((note) => note.run === run && note.atMs <= untilMs)?.packets ?? 0;
}

test(`Run number lost in a crash: kill -9 at ${KILLS} seeded moments`, { timeout: 3_600_000 }, async () => {
  const root = scratchFolder();
  const random = new Random(3);
  // The hardware outlives the engines.
  const emulators = await openEmulators(parseSetup(QUICK_SETUP));
  onTestFinished(() => emulators.close());
  const deliveredBy = watchBoard(emulators);
  const counter = join(root, 'last-run-number');
  const lastReserved = () => (existsSync(counter) ? Number(readFileSync(counter, 'utf8')) : 0);
  const digestOf = ({ files }) =>
    files.map((file) =>
      createHash('sha1')
        .update(readFileSync(join(root, file)))
        .digest('hex'),
    );
  const digests = new Map();

  let engine = await startEngine(root);
  const ports = Object.entries(emulators.ports).map(([name, port]) => [`${name}.port`, port]);
  const changes = changesOf({ 'simulation.external': true, 'run.drain_timeout': '50ms', ...Object.fromEntries(ports) });
  await engine.api.setups.load.mutate({ source: { name: setupFile() }, changes });

  for (let kill = 0; kill < KILLS; kill++) {
    const [moment, isTrickle] = [MOMENTS[kill % MOMENTS.length], kill % 2 === 1];
    const command = (name) => engine.api.control.command.mutate({ command: name });
    await command('configure');
    await command('ramp-up');
    await (isTrickle ? emulators.inject(TRICKLE) : emulators.clear());
    const usedBefore = Math.max(lastReserved(), (await emulators.truth()).run, ...digests.keys());
    const run = usedBefore + 1;
    const started = command('start');
    started.catch(() => {});
    if (moment === 'number reserved') await Promise.race([until(() => lastReserved() === run), started]);
    if (moment === 'file created') await Promise.race([until(() => existsSync(join(root, rawFileOf(run)))), started]);
    if (moment === 'run' || moment === 'stop') {
      expect((await started).run.number).toBe(run);
      await sleep(1100 + random.integer(600));
    }
    if (moment === 'stop') command('stop').catch(() => {});
    await sleep(random.integer(moment === 'stop' ? 250 : 12));
    const killedAtMs = performance.now();
    engine.child.kill('SIGKILL');
    await engine.ended;

    const place = `kill ${kill} (${moment})`;
    const database = new Database(join(root, 'campaign.sqlite'), { readonly: true });
    expect(database.pragma('integrity_check', { simple: true }), place).toBe('ok');
    database.close();
    engine = await startEngine(root);
    const runs = await engine.api.runs.list.query();
    for (const listing of runs) {
      expect(listing.status, place).not.toBe('running');
      if (digests.has(listing.run)) expect(digestOf(listing), place).toEqual(digests.get(listing.run));
      digests.set(listing.run, digestOf(listing));
    }
    const listing = runs.find((candidate) => candidate.run === run);
    // A run that has begun is in the catalogue. One that was killed as it started may not be.
    if (moment === 'run' || moment === 'stop') expect(listing, place).toBeDefined();
    if (listing && moment !== 'stop') {
      expect(listing.status, place).toBe('interrupted');
      const { lastRun, alarms } = await engine.api.control.snapshot.query();
      expect(lastRun, place).toEqual({ number: run, status: 'interrupted' });
      expect(alarms, place).toContainEqual(
        expect.objectContaining({ code: 'run-interrupted', subject: `run ${run}`, clearedAtMs: null }),
      );
    }
    const packets = listing?.files.length ? storedPackets(root, listing) : [];
    if (packets.length > 0) expect(readRunSummary(join(root, listing.files[0])).isClosed, place).toBe(true);
    expect(
      packets.filter((packet) => packet.run !== run),
      place,
    ).toEqual([]);
    expect(packets.length, place).toBeGreaterThanOrEqual(deliveredBy(run, killedAtMs - 1000));
    if (moment === 'run' && !isTrickle) expect(packets.length, place).toBeGreaterThan(0);
    // Neither the death of an engine nor the start of the next has moved the bias.
    expect((await emulators.truth()).suppliesV.hv, place).toEqual([-60]);
  }
  await engine.api.control.command.mutate({ command: 'configure' });
  const used = lastReserved();
  expect((await engine.api.control.command.mutate({ command: 'start' })).run.number).toBe(used + 1);
});
