import { expect } from '@playwright/test';
import {
  command,
  expectAccessible,
  expectWholeNumbers,
  factOf,
  openView,
  stateOf,
  takeData,
  test,
} from './engine.fixture.js';

test.use({ preset: 'na62-rich' });

test('a RICH run shows rings, accept rates and the latency from outside', async ({ page, engine }) => {
  await takeData(page, engine);
  await openView(page, 'Rings');
  await expect(page.getByRole('region', { name: 'Ring display' })).toContainText(/(Accepted|Rejected): \d+ hits/);
  await expect(page.locator('.ring-display .ring').first()).toBeVisible();
  // A plot is fetched only while it is on the screen.
  await page.getByRole('figure', { name: 'Ring radius' }).scrollIntoViewIfNeeded();
  await expect.poll(() => factOf(page.getByRole('figure', { name: 'Ring radius' }), /Mean/)).toBeGreaterThan(140);
  await expect(page.getByRole('row', { name: /^Enough rings/ })).toContainText(/\d\.\d\d.*Hz/);
  await expect(page.getByRole('row', { name: /^Median/ })).toContainText(/\d.*s.*\d.*s/);
  await page.getByRole('banner').getByRole('button', { name: 'CPU Why no GPU?' }).click();
  await expect(page.getByRole('dialog')).toContainText('Why not a GPU? The back end "cpu" was asked for.');
  await command(page, 'Stop run');
  await expect(stateOf(page)).toHaveText('Configured');
  await openView(page, 'Runs');
  await expect(page.getByRole('columnheader', { name: 'Accepted [%]' })).toBeVisible();
  await page.getByRole('link', { name: 'Open run 1' }).click();
  await openView(page, 'Rings');
  await expect(page.getByText('STORED SIMULATION')).toBeVisible();
  await expect(page.getByRole('row', { name: /^Median/ })).toContainText(/\d.*s.*\d.*s/);
  await expect(page.getByRole('columnheader', { name: 'Emulator lag' })).toBeVisible();
  await page.getByRole('button', { name: 'Previous event' }).click();
  await expect(page.getByRole('region', { name: 'Ring display' })).toContainText(/Sample event (\d) of \1/);
  await expectAccessible(page);
  await expectWholeNumbers(page);
  // The widest that a ring's place and radius get.
  await page
    .locator('.ring-display tbody td')
    .evaluateAll((cells) => cells.forEach((cell) => (cell.textContent = '−1888.8')));
  await expectWholeNumbers(page);
});
