// Writes a small campaign with this version, and what the API answers about it, to main/campaign/store/releases/VERSION.zip.
// Run it once for each release: every later version has to open all of these, and give the same answers.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { buildEngine, root } from './build.js';

await buildEngine();
const { openLocalEngine } = await import('../dist/main/api/local-engine.js');
const { CampaignFolder } = await import('../dist/main/campaign/store/campaign-folder.js');
const { softwareVersion } = await import('../dist/main/runtime/version.js');

const target = join(root, 'main/campaign/store/releases', `${softwareVersion}.zip`);
if (existsSync(target)) throw new Error(`${target} is of a release, and must stay as it is. Raise the version first.`);
const folder = mkdtempSync(join(tmpdir(), 'campaign-'));

for (const line of [
  'run --setup mupix-desy --set simulation.beam_rate=1kHz --duration 0.5s',
  'scan --vary dut.threshold=0.72V,0.73V --duration 0.2s',
  'tune noise --duration 0.2s',
  'reanalyze 1 --set time_window=80ns',
  'tag 1 good',
  'note Cable of plane1 reseated',
  'run --setup na62-rich --set simulation.beam_rate=200Hz --duration 0.3s',
  'run --setup na62-chod --set simulation.beam_rate=200Hz --duration 0.2s',
  'run --setup eudet-telescope --duration 0.2s',
  'run --setup lhcb-velo --set simulation.beam_rate=2Hz --duration 0.6s',
]) {
  const words = [join(root, 'dist/main/cli/main.js'), ...line.split(' '), '--data', folder, '--backend', 'cpu'];
  execFileSync(process.execPath, words, { stdio: ['ignore', 'ignore', 'inherit'] });
}

const engine = openLocalEngine(new CampaignFolder(folder), 'release', {});
const answers = [];
async function ask(route, input) {
  const [router, procedure] = route.split('.');
  const answer = await engine.api[router][procedure].query(input);
  answers.push({ route, input, answer });
  return answer;
}
for (const { run } of await ask('runs.list')) {
  await ask('runs.get', { run });
  await ask('runs.histograms', { run });
}
for (const { version } of await ask('setups.list')) await ask('setups.get', { version });
for (const router of ['scans', 'tunings'])
  for (const { id } of await ask(`${router}.list`)) await ask(`${router}.get`, { id });
for (const route of ['logbook.list', 'trends.series']) await ask(route);
await engine.close();

const files = ['campaign.sqlite', 'last-run-number', ...readdirSync(join(folder, 'raw')).map((name) => `raw/${name}`)];
const contents = Object.fromEntries(files.map((file) => [file, readFileSync(join(folder, file))]));
mkdirSync(join(target, '..'), { recursive: true });
writeFileSync(target, zipSync({ ...contents, 'answers.json': Buffer.from(JSON.stringify(answers)) }, { level: 9 }));
rmSync(folder, { recursive: true });
