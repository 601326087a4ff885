import { expect, type Locator, type Page } from '@playwright/test';
import { readFile } from 'node:fs/promises';
import { expectAccessible, factOf, openView, test } from './engine.fixture.js';

const button = (page: Page, name: string): Locator => page.getByRole('button', { name, exact: true });

async function type(page: Page, label: string, text: string): Promise<void> {
  const field = page.locator(`input[aria-label="${label}"]`);
  await field.fill(text);
  await field.blur();
}

test('a nested scan is built in the form, grows point by point, and is exported', async ({ page, engine }) => {
  await page.goto(engine.url);
  await openView(page, 'Scans');
  await type(page, 'Parameter 1', 'hv.voltage');
  await type(page, 'Values 1', '-20V, -120V');
  await button(page, 'Nest another parameter').click();
  await type(page, 'Parameter 2', 'dut.threshold');
  await type(page, 'Values 2', '0.70V:0.74V:40mV');
  await type(page, 'Time with beam', '0.3');
  await button(page, 'Start scan of 4 points').click();
  await expect(page.getByRole('alert').filter({ hasText: 'Nothing was started' })).toContainText('beyond the 90 V');

  // Without beam the scan stands still, so that each stage of the curves can be seen.
  await engine.api.control.command.mutate({ command: 'configure', force: true });
  await engine.api.control.inject.mutate({ fault: { kind: 'beam-loss' } });
  await engine.api.control.release.mutate();
  await type(page, 'Values 1', '-20V, -85V');
  await button(page, 'Start scan of 4 points').click();
  await expect(page.getByRole('banner')).toContainText(/Scan 1 · Point 1 of 4\s*Waiting for beam/);
  const [efficiency, noise] = [/Efficiency of dut/, /Noise of dut/].map((name) => page.getByRole('figure', { name }));
  await expect(efficiency).toContainText('No point has been taken yet');
  await engine.api.control.clear.mutate({ force: true });
  await engine.api.control.release.mutate();
  const seen = new Set<number>();
  await expect
    .poll(async () => seen.add(await factOf(efficiency, /Points/)).has(4), { intervals: [50], timeout: 120_000 })
    .toBe(true);
  expect([1, 2, 3].some((points) => seen.has(points))).toBe(true);
  expect(await factOf(noise, /Points/)).toBe(4);
  await expect(efficiency).toContainText(/hv\.voltage = -20V.*hv\.voltage = -85V/);
  await expect(page.getByText(/Proposed working point: hv\.voltage = -85V/)).toBeVisible();
  await expectAccessible(page);

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  const [header, ...rows] = (await readFile(await download.path(), 'utf8'))
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  const column = (name: string): number[] => rows.map((row) => Number(row[header.indexOf(name)]));
  expect([column('hv.voltage [V]'), column('dut.threshold read back [V]'), column('run')]).toEqual([
    [-20, -20, -85, -85],
    [0.7, 0.74, 0.7, 0.74],
    [1, 2, 3, 4],
  ]);
  expect(column('efficiency')[0]).toBeLessThan(column('efficiency')[3]);
});

test('a mask is previewed and accepted, and any pixel shows its S-curve', async ({ page, engine }) => {
  await engine.api.control.command.mutate({ command: 'configure' });
  await engine.api.control.inject.mutate({ fault: { kind: 'hot-pixel', plane: 'dut', column: 3, row: 17 } });
  await engine.api.control.release.mutate();
  await page.goto(engine.url);
  await openView(page, 'Tuning');
  await type(page, 'Duration', '0.3');
  await button(page, 'Start tuning').click();
  await expect(page.getByRole('row', { name: /^3, 17/ })).toContainText('yes');
  await type(page, 'Rate limit', '100');
  await button(page, 'Accept mask').click();
  await expect(button(page, 'Roll back')).toBeVisible();
  expect((await engine.api.setups.get.query()).setup.planes[2].chipMask).toEqual([17 * 32 + 3]);

  await page.getByLabel('Kind of tuning').selectOption('S-curves');
  await type(page, 'Pulses per step', '10');
  await type(page, 'Steps', '12');
  await button(page, 'Start tuning').click();
  const map = page.getByRole('figure', { name: /Threshold map/ }).locator('.u-over');
  const curve = page.getByRole('figure', { name: /S-curve of column 20, row 5/ });
  // A map that has just appeared may still grow between being measured and being clicked.
  await expect(async () => {
    const { width, height } = (await map.boundingBox())!;
    await map.click({ position: { x: (width * 20.5) / 32, y: height * (1 - 5.5 / 40) } });
    await expect(curve).toBeVisible({ timeout: 2000 });
  }).toPass({ timeout: 60_000 });
  await expect.poll(() => factOf(curve, /Points/)).toBe(12);
  // 70 mV at the comparator, and 0.4 V there for a volt of injection.
  expect(Math.abs((await factOf(curve, /Threshold/)) - 175)).toBeLessThan(60);
  await expectAccessible(page);
});
