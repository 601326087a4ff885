import { expect, type Locator, type Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { factOf, openView, startSimulator, stateOf, test } from './engine.fixture.js';

const ENTRIES = /^Entries$/;
const MEAN = /mean$/i;
const WIDTH = /^(Fit σ|RMS)$/;

/** The overview and the alignment view both lead with the unbiased x and y residuals of the device under test. */
function residualsOf(page: Page): [Locator, Locator] {
  const plots = page.getByRole('figure', { name: /unbiased/i });
  return [plots.nth(0), plots.nth(1)];
}

async function filled(plot: Locator, entries: number): Promise<void> {
  await expect.poll(() => factOf(plot, ENTRIES)).toBeGreaterThan(entries);
}

async function exported(page: Page, plot: Locator, format: 'PNG' | 'SVG'): Promise<Buffer> {
  await plot.getByRole('button', { name: 'Export' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: `Save as ${format}` }).click();
  return readFileSync(await (await download).path());
}

test('residuals fill off-centre, and centre after alignment', async ({ page, engine }) => {
  await startSimulator(page, engine);
  await expect(page.getByRole('banner')).toContainText('SIMULATION');
  expect(page.url()).not.toContain('token');

  const [x, y] = residualsOf(page);
  const offsetUm = async (): Promise<number> => Math.hypot(await factOf(x, MEAN), await factOf(y, MEAN));
  await filled(x, 500);
  await filled(x, await factOf(x, ENTRIES));
  await filled(y, 500);
  expect(await offsetUm()).toBeGreaterThan(100);
  await expect(page.getByRole('main')).toContainText('Not aligned');
  await expect(page.getByText('Align first')).toHaveCount(7);
  const widthBeforeUm = await factOf(x, WIDTH);

  await openView(page, 'Alignment');
  await page.getByRole('button', { name: 'Align', exact: true }).click();
  await expect(page.getByText('Converged.', { exact: true })).toBeVisible({ timeout: 180_000 });
  await expect.poll(offsetUm).toBeLessThan(3);
  await filled(x, 2000);
  expect(await factOf(x, WIDTH)).toBeLessThan(widthBeforeUm);
  await expect(page.getByRole('region', { name: /^Constants/ }).getByRole('rowheader')).toHaveCount(7);

  await openView(page, 'Overview');
  await expect(page.getByText('Centred', { exact: true })).toHaveCount(7);
  await expect(page.getByRole('main')).not.toContainText('Not aligned');
  await openView(page, 'Trigger');
  await expect(page.getByText('Adds up').first()).toBeVisible();
  await expect(page.getByText('Off by')).toHaveCount(0);
});

test('a bad path shows the engine’s message and loses no input', async ({ page, engine }) => {
  const geometryPath = join(engine.folder, '<b>missing.conf');
  await page.goto(engine.url);
  await openView(page, 'Open files');
  await page.getByLabel('Geometry file').fill(geometryPath);
  await page.getByLabel('Hit files').fill(join(engine.folder, 'hits.csv'));
  await page.getByLabel('Momentum').fill('4.4');
  await page.getByRole('button', { name: 'Start replay' }).click();

  await expect(page.getByRole('alert')).toContainText(geometryPath);
  await expect(page.getByRole('button', { name: 'Start replay' })).toBeEnabled();
  await page.reload();
  await expect(page.getByLabel('Geometry file')).toHaveValue(geometryPath);
  await expect(page.getByLabel('Momentum')).toHaveValue('4.4');
});

test('a stored analysis reopens with its plots, which zoom, export and serve as a reference', async ({
  page,
  engine,
}) => {
  const [plot] = residualsOf(page);
  await startSimulator(page, engine);
  await filled(plot, 500);
  await page.getByRole('button', { name: 'Stop analysis' }).click();
  await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Stopped');
  await page.reload();
  await filled(plot, 500);
  const entries = await factOf(plot, ENTRIES);

  // With a second analysis running, the first can only come from the store.
  await openView(page, 'Open files');
  await page.getByRole('button', { name: 'Start simulator' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Overview');
  await page.getByLabel('Reference', { exact: true }).selectOption('analysis/1');
  await expect(plot).toContainText('Reference, scaled');
  await openView(page, 'Analyses');
  await page.getByRole('link', { name: 'Open analysis 1' }).click();
  await expect(page.getByText('Analysis 1: Stopped')).toBeVisible();
  await expect.poll(() => factOf(plot, ENTRIES)).toBe(entries);

  const box = (await plot.locator('.u-over').boundingBox())!;
  const detail = page.waitForResponse((response) => response.url().includes('xMin=') && response.ok());
  await page.mouse.move(box.x + 0.3 * box.width, box.y + box.height / 2);
  await expect(plot.locator('output')).toContainText(/µm: .* entries/);
  await page.mouse.down();
  await page.mouse.move(box.x + 0.6 * box.width, box.y + box.height / 2, { steps: 4 });
  await page.mouse.up();
  await detail;
  await plot.getByRole('button', { name: 'Reset zoom' }).click();
  await expect(plot.getByRole('button', { name: 'Reset zoom' })).toBeDisabled();

  expect((await exported(page, plot, 'SVG')).toString()).toContain('[µm]');
  expect((await exported(page, plot, 'PNG')).toString('latin1', 1, 4)).toBe('PNG');
});

test('every group of histograms draws, and only plots on screen are fetched', async ({ page, engine }) => {
  await startSimulator(page, engine);
  await filled(residualsOf(page)[0], 0);
  await openView(page, 'Monitoring');
  const fetched = new Set<string | null>();
  page.on('request', (request) => fetched.add(new URL(request.url()).searchParams.get('id')));

  const groups = await page.getByRole('radiogroup', { name: 'Group' }).locator('label').all();
  expect(groups.length).toBeGreaterThanOrEqual(5);
  let plots = 0;
  for (const group of groups) {
    await group.click();
    await expect(page.getByRole('figure').first().locator('canvas')).toBeVisible();
    plots += await page.getByRole('figure').count();
  }
  expect(fetched.size).toBeGreaterThanOrEqual(groups.length);
  expect(fetched.size).toBeLessThan(plots / 2);
});

test('a wrong token is explained, and the right one lets the user in', async ({ page, engine }) => {
  await page.goto(engine.url.replace(/token=.*/, 'token=mistyped'));
  await expect(page.getByRole('heading')).toHaveText('The engine refused this token');
  await page.getByLabel('URL or token').fill(engine.url);
  await page.getByRole('button', { name: 'Connect' }).click();
  await expect(stateOf(page)).toHaveText('Unconfigured');
});

test('a silent engine shows as lost, with the age of the values, and the page rejoins', async ({ page, engine }) => {
  test.skip(process.platform === 'win32', 'Windows cannot pause a process by a signal');
  await page.goto(engine.url);
  await expect(stateOf(page)).toHaveText('Unconfigured');
  engine.signal('SIGSTOP');
  await expect(stateOf(page)).toHaveText('Offline');
  await expect(page.getByRole('banner')).toContainText(/is [1-9]\d* s old/);
  await expect(page.getByRole('button', { name: 'Take data' })).toBeDisabled();
  engine.signal('SIGCONT');
  await expect(stateOf(page)).toHaveText('Unconfigured');
});
