// A compressed night: scans, roll-overs, spills and seeded faults on one engine. Usage: npm run soak -- [MINUTES [SEED]]
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Random } from '../../main/simulation/random.js';
import { CampaignFolder } from '../../main/campaign/store/campaign-folder.js';
import { collectAllGarbage } from '../../main/runtime/garbage.js';
import { openBackend } from '../../main/dataplane/backends/open-backend.js';
import { check, quarterMeans } from '../verdict.js';
import { auditRun } from './audit.js';
import { MISHAPS, Night } from './night.js';

/** From the second quarter of the night to the last. The first is left to the heaps to settle in. */
const MAX_GROWTH = 0.1;

const entriesOf = (folder: string): number => (existsSync(folder) ? readdirSync(folder).length : 0);

const GAUGES: Record<string, () => number> = {
  'resident memory in MB': () => process.memoryUsage.rss() / 1e6,
  "the control thread's heap in MB": () => process.memoryUsage().heapUsed / 1e6,
  'handles and timers': () => process.getActiveResourcesInfo().length,
  'open files (on Linux)': () => entriesOf('/proc/self/fd'),
  'threads (on Linux)': () => entriesOf('/proc/self/task'),
};

const [minutes = 30, seed = 1] = process.argv.slice(2).map(Number);
const gpu = await openBackend('gpu').catch(() => undefined);
gpu?.dispose();
if (!gpu) console.log('There is no GPU and no software driver, so none can be lost.');

const root = mkdtempSync(join(tmpdir(), 'beamdesk-soak-'));
const random = new Random(seed);
const night = new Night(random);
await night.begin(new CampaignFolder(root), gpu ? 'gpu' : 'cpu');
const samples = Object.values(GAUGES).map((): number[] => []);
let [audited, faulty] = [0, 0];
try {
  for (let episode = 0, endMs = Date.now() + 60_000 * minutes; Date.now() < endMs; episode++) {
    const mishap = MISHAPS[episode % MISHAPS.length];
    const work = random.uniform() < 0.5 ? 'scan' : 'rollOver';
    await night[work](mishap);
    const runs = (await night.engine.api.runs.list.query()).filter(({ run }) => run > audited).reverse();
    for (const { run } of runs) {
      const problems = await auditRun(night, root, (audited = run));
      if (problems.length > 0) check(false, `run ${run}: ${problems.join('; ')}`);
      faulty += Math.min(1, problems.length);
    }
    collectAllGarbage();
    Object.values(GAUGES).forEach((read, gauge) => samples[gauge].push(read()));
    console.log(`${work}, ${mishap}: ${runs.map(({ run, status }) => `${run} ${status}`).join(', ')}`);
  }
  check(faulty === 0, `${audited - faulty} of ${audited} runs add up and replay`);
  Object.keys(GAUGES).forEach((name, gauge) => {
    const means = quarterMeans(samples[gauge]);
    check(means[3] <= (1 + MAX_GROWTH) * means[1], `${name}, by quarter: ${means.join(', ')}`);
  });
} catch (error) {
  process.exitCode = 1;
  console.error(error);
} finally {
  await night.engine.close();
  if (process.exitCode) console.log(`The campaign is kept in ${root}.`);
  else rmSync(root, { recursive: true });
}
