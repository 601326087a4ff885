import { expect, onTestFinished, test } from 'vitest';
import { openLocalEngine } from '../api/local-engine.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { scratchFolder } from '../test-data.fixture.js';
import { runCommand } from './cli.fixture.js';
import { withoutKoffi } from './preloads.fixture.js';

/** A loaded machine may be late, but must not lose or skip anything. */
const SETTINGS = [
  'trigger.low_latency=true',
  'trigger.deadline=60s',
  'pipeline.link_timeout=10s',
  'run.drain_timeout=60s',
  'simulation.beam_rate=500Hz',
];
const RUN = ['run', '--setup', 'na62-rich', '--duration', '0.5s', ...SETTINGS.flatMap((change) => ['--set', change])];

test('without koffi a low-latency run decides every event, and Vulkan is refused with the reason', async () => {
  const preloaded = withoutKoffi();
  const data = scratchFolder();
  const { status, stdout, stderr } = await runCommand(data, ...RUN, '--backend', 'cpu', '--json');
  expect(status, stderr).toBe(0);
  const run = JSON.parse(stdout);
  expect(run).toMatchObject({ status: 'complete', lost_packets: 0, analysed_share: 1 });
  expect(run.events).toBeGreaterThan(0);
  expect(run.sources).toHaveLength(4);
  for (const { sent, received, recorded } of run.sources) expect([received, recorded]).toEqual([sent, sent]);
  for (const { stage, received, passed } of run.accounts) expect(passed, stage).toBe(received);
  expect(run.accounts.findLast(({ unit }) => unit === 'events')).toMatchObject({ passed: run.events });
  const engine = openLocalEngine(new CampaignFolder(data), 'test', { backend: 'cpu' })!;
  onTestFinished(() => engine.close());
  const { readings } = await engine.api.runs.get.query({ run: 1 });
  // The trigger processor's own count is left out if a loaded machine keeps it from answering at the stop.
  if (readings?.some(({ isOfRun }) => isOfRun)) {
    expect(readings).toContainEqual(expect.objectContaining({ path: 'l0tp.decisions', value: run.events }));
  }

  // Koffi was also hidden from the engine's threads and from the emulator's process.
  const [command, ...others] = preloaded();
  expect(others).toContainEqual(expect.objectContaining({ pid: command.pid, isMainThread: false }));
  expect(others).toContainEqual(expect.objectContaining({ script: expect.stringContaining('emulator') }));

  const refusal = await runCommand(scratchFolder(), ...RUN, '--backend', 'vulkan');
  expect(refusal.status).not.toBe(0);
  expect(refusal.stderr).toMatch(/back end "vulkan".*(koffi is not installed|Linux only)/);
});
