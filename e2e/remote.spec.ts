import { expect } from '@playwright/test';
import { openView, stateOf, test, weakenBeam } from './engine.fixture.js';

test('a colleague watches a run, is told so, and moves a plot to a window of its own', async ({ page, engine }) => {
  const sharing = { interface: process.platform === 'darwin' ? '127.0.0.1' : '127.0.0.2', port: 0 };
  const { watch } = await engine.api.remote.share.mutate({ sharing });
  await weakenBeam(engine, '200Hz');
  await engine.api.control.command.mutate({ command: 'take-data' });
  await page.goto(`${watch.url}/#token=${watch.token}&view=monitoring`);
  await expect(stateOf(page)).toHaveText('Running');
  await expect(page.getByRole('status', { name: 'Access' })).toHaveText('Watching read-only');
  await expect(page.getByRole('button', { name: 'Stop run' })).toHaveCount(0);
  await expect(page.getByRole('link', { name: 'Setup editor' })).toHaveCount(0);
  await openView(page, 'Run control');
  for (const name of ['Stop run', 'Ramp down', 'Take control', 'Inject'])
    await expect(page.getByRole('button', { name })).toBeDisabled();
  await openView(page, 'Detector');
  await expect(page.getByRole('textbox', { name: /threshold/i }).first()).toBeDisabled();
  await openView(page, 'Monitoring');

  const plot = page.getByRole('figure').first();
  const title = await plot.getAttribute('aria-label');
  await plot.getByRole('button', { name: 'Export' }).click();
  const [detached] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByRole('menuitem', { name: 'Open in a window' }).click(),
  ]);
  await page.close();
  await expect(detached.getByRole('figure', { name: title }).locator('[data-fact]').first()).toHaveText(/[1-9]/);
  await expect(detached.getByRole('status').first()).toHaveText('SIMULATION · Run 1');
  expect(detached.url()).not.toContain('token');

  await engine.api.remote.share.mutate({ sharing: null });
  await expect(detached.getByRole('status').first()).toContainText('No connection');
});
