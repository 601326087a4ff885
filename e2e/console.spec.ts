import { expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible, factOf, openView, stateOf, test } from './engine.fixture.js';

test('an analysis aligns, draws every group of plots, and fetches only those on screen', async ({ page, engine }) => {
  await engine.api.analysis.start.mutate({ source: { kind: 'simulation', particles: 5000 } });
  await page.goto(engine.url);
  await expect(stateOf(page)).toHaveText('Unconfigured');
  await page.evaluate(() => (location.hash = 'source=analysis/1'));
  await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
  const plots = page.getByRole('figure', { name: /unbiased/i });
  const offsetUm = async (): Promise<number> =>
    Math.hypot(await factOf(plots.nth(0), /mean$/i), await factOf(plots.nth(1), /mean$/i));
  await expect.poll(() => factOf(plots.nth(1), /^Entries$/)).toBeGreaterThan(500);
  expect(await offsetUm()).toBeGreaterThan(100);
  await expect(page.getByRole('main')).toContainText('Not aligned');
  await expect(page.getByText('Align first')).toHaveCount(7);

  await openView(page, 'Alignment');
  await page.getByRole('button', { name: 'Align', exact: true }).click();
  await expect(page.getByText('Converged.', { exact: true })).toBeVisible({ timeout: 180_000 });
  await expect.poll(offsetUm).toBeLessThan(3);
  await expect(page.getByRole('main')).toContainText(/Fitted and held.*Held for/);
  await expect(page.getByRole('main')).not.toContainText('Not aligned');
  await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');

  await expect(page.getByRole('main')).toContainText(/Analysis 2 .*, aligned/);

  await openView(page, 'Monitoring');
  await page.reload();
  const fetched = new Set<string | null>();
  page.on('request', (request) => fetched.add(new URL(request.url()).searchParams.get('id')));
  await expect(page.getByRole('figure').first()).toBeVisible();
  const groups = await page.getByRole('radiogroup', { name: 'Group' }).locator('label').all();
  expect(groups.length).toBeGreaterThanOrEqual(5);
  let offered = 0;
  for (const group of groups) {
    await group.click();
    const name = await group.textContent();
    const drawing = name === 'Events' ? 'polyline[data-chosen="true"]' : 'canvas';
    await expect(page.getByRole('figure').first().locator(drawing).first()).toBeVisible();
    if (name === 'Correlations') await expect(page.getByText('as the geometry says')).toHaveCount(6);
    offered += await page.getByRole('figure').count();
  }
  expect(fetched.size).toBeGreaterThanOrEqual(groups.length);
  expect(fetched.size).toBeLessThan(offered / 2);
});

test('a wrong token, a bad path and a silent engine are explained, and lose nothing', async ({ page, engine }) => {
  await page.goto(engine.url.replace(/token=.*/, 'token=mistyped'));
  await expect(page.getByRole('heading')).toHaveText('The engine refused this token');
  await page.getByLabel('URL or token').fill(engine.url);
  await page.getByRole('button', { name: 'Connect' }).click();
  await expect(stateOf(page)).toHaveText('Unconfigured');
  expect(page.url()).not.toContain('token');
  await expectAccessible(page);

  const geometryPath = join(engine.folder, '<b>missing.conf');
  const geometry = page.getByRole('textbox', { name: 'Geometry' });
  await openView(page, 'Open files');
  const hitsPath = join(engine.folder, 'hits.csv');
  await page.getByRole('textbox', { name: 'Data files' }).fill(hitsPath);
  await expect(page.getByRole('alert')).toContainText(hitsPath);
  writeFileSync(hitsPath, 'event,plane,column,row\n1,a,2,3\n');
  await page.getByRole('button', { name: 'Look again' }).click();
  await geometry.fill(geometryPath);
  await page.getByRole('button', { name: 'Start analysis' }).click();
  await expect(page.getByRole('alert')).toContainText(geometryPath);
  await page.reload();
  await expect(geometry).toHaveValue(geometryPath);

  // Windows cannot pause a process by a signal.
  if (process.platform === 'win32') return;
  engine.signal('SIGSTOP');
  await expect(stateOf(page)).toHaveText('Offline');
  await expect(page.getByRole('banner')).toContainText(/is [1-9]\d* s old/);
  await expect(page.getByRole('button', { name: 'Take data' })).toBeDisabled();
  engine.signal('SIGCONT');
  await expect(stateOf(page)).toHaveText('Unconfigured');
});
