// Takes a simulated run, aligns it, and photographs the console.
//   node scripts/screenshots.js                               the README's picture, docs/console.png
//   node scripts/screenshots.js --all DIR [--size 3840x2160]  every view in both themes
import { chromium } from '@playwright/test';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { buildEngine, buildPage, root } from './build.js';
import { findChromium } from './chromium.js';

const TRACKS = { toAlign: 15_000, toShow: 60_000 };
const WAIT_LIMIT_MS = 180_000;
const DRAWING_MS = 1200;

const { values: options } = parseArgs({
  options: { all: { type: 'string' }, size: { type: 'string' }, setup: { type: 'string', default: 'mupix-desy' } },
});
const [width, height] = (options.size ?? (options.all ? '1366x768' : '1600x940')).split('x').map(Number);

async function until(what, holds) {
  for (const startMs = Date.now(); !(await holds()); await sleep(250)) {
    if (Date.now() - startMs > WAIT_LIMIT_MS) throw new Error(`Gave up waiting for ${what}`);
  }
}

async function takeAlignedRun(api) {
  const status = async () => (await api.control.snapshot.query()).acquisition;
  await api.setups.load.mutate({ source: { name: options.setup } });
  await api.control.command.mutate({ command: 'take-data' });
  await until('events', async () => (await status())?.trigger?.events > 0);
  if ((await status()).summary) {
    await until('tracks', async () => (await status()).summary.tracks > TRACKS.toAlign);
    await api.alignment.start.mutate();
    await until('the alignment', async () => (await api.alignment.status.query()).latest !== null);
    await api.control.command.mutate({ command: 'stop' });
    await api.alignment.accept.mutate({ version: 1 });
    await api.logbook.add.mutate({ text: 'Aligned on run 1. The residuals are centred.', run: 1 });
    await api.control.command.mutate({ command: 'start' });
  }
  await api.control.release.mutate();
}

async function shootEveryView(page, folder) {
  const links = page.getByRole('navigation').getByRole('link');
  await links.getByText('Overview').waitFor();
  await sleep(DRAWING_MS);
  for (const link of await links.all()) {
    await link.click();
    const view = new URLSearchParams(new URL(page.url()).hash.slice(1)).get('view');
    for (const [theme, next] of [
      ['dark', 'Light theme'],
      ['light', 'Dark theme'],
    ]) {
      await sleep(DRAWING_MS);
      await page.screenshot({ path: join(folder, `${view}-${theme}.png`) });
      await page.getByRole('button', { name: next }).click();
    }
  }
}

async function shootOverview(page, api) {
  const snapshot = () => api.control.snapshot.query();
  // A click lets the page play sounds, and so takes the warning off its speaker.
  await page.getByRole('heading', { level: 1 }).click();
  await until('tracks', async () => (await snapshot()).acquisition.summary.tracks > TRACKS.toShow);
  await until('a calm moment', async () => (await snapshot()).alarms.every(({ clearedAtMs }) => clearedAtMs));
  await api.alarms.acknowledge.mutate({ ids: (await snapshot()).alarms.map(({ id }) => id), by: 'Shifter' });
  await sleep(DRAWING_MS);
  await page.screenshot({ path: join(root, 'docs/console.png') });
}

await buildEngine();
await buildPage();
const { serveCampaign } = await import('../dist/main/api/serve-campaign.js');
const { EngineClient } = await import('../dist/main/api/client.js');
const { CampaignFolder } = await import('../dist/main/campaign/store/campaign-folder.js');
const { consoleUrl } = await import('../dist/common/api/engine-address.js');

const campaign = mkdtempSync(join(tmpdir(), 'beamdesk-screenshots-'));
const served = await serveCampaign(new CampaignFolder(campaign), {});
const client = new EngineClient(served.address, 'Shifter');
let browser;
try {
  browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-background-networking'] });
  const page = await browser.newPage({ viewport: { width, height } });
  await takeAlignedRun(client.api);
  await page.goto(consoleUrl(served.address));
  await (options.all ? shootEveryView(page, options.all) : shootOverview(page, client.api));
} finally {
  await browser?.close();
  client.close();
  await served.close();
  rmSync(campaign, { recursive: true, force: true });
}
