import { expect } from '@playwright/test';
import { join } from 'node:path';
import { expectAccessible, openView, test } from './engine.fixture.js';

test('a failed analysis is removed from the list', async ({ page, engine }) => {
  await engine.api.analysis.start.mutate({ source: { kind: 'run', rawPath: join(engine.folder, 'missing.mcap') } });
  await page.goto(engine.url);
  await openView(page, 'Analyses');
  await page.getByRole('link', { name: 'Open analysis 1' }).click();
  await expect(page.getByText('The analysis failed.')).toBeVisible();
  await openView(page, 'Analyses');
  const remove = page.getByRole('button', { name: 'Remove analysis 1' });
  await expect(remove).toBeVisible();
  await expectAccessible(page);
  await remove.click();
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByText('No analyses yet')).toBeVisible();
  expect(page.url()).not.toContain('analysis/1');
});
