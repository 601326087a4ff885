import { expect } from '@playwright/test';
import { command, expectAccessible, factOf, openView, takeData, test } from './engine.fixture.js';

test.use({ preset: 'lhcb-velo' });

test('a VELO run shows events, vertices and validation', async ({ page, engine }) => {
  await takeData(page, engine);
  await openView(page, 'VELO');
  const display = page.getByRole('region', { name: 'Event display' });
  await expect(display).toContainText(/tracks: [1-9]/);
  await expect(display.locator('.velo-vertex').first()).toBeVisible();
  await expectAccessible(page);

  await page.getByText('Vertices', { exact: true }).click();
  await expect
    .poll(() => factOf(page.getByRole('figure', { name: 'Primary vertex z' }), /Entries/))
    .toBeGreaterThan(10);

  await page.getByText('Validation', { exact: true }).click();
  const efficiency = page.locator('[data-figure="validation.long"] dd').first();
  await expect.poll(async () => parseFloat(await efficiency.innerText())).toBeGreaterThan(97);
  await command(page, 'Stop run');
});
