import { expect, type Locator } from '@playwright/test';
import { openView, takeData, test, weakenBeam } from './engine.fixture.js';

test('a knocked plane is named and aligned again, and beam loss shows no efficiency', async ({ page, engine }) => {
  test.slow();
  const { control, alarms } = engine.api;
  const main = page.getByRole('main');
  const tile = (plane: string): Locator => page.getByRole('region', { name: `Plane ${plane}` });
  const press = (name: string): Promise<void> => page.getByRole('button', { name, exact: true }).click();
  const align = async (version: number): Promise<void> => {
    await press('Align');
    await expect(main).toContainText(`Version ${version}, from run 1, is not in use`, { timeout: 180_000 });
  };
  const accept = async (version: number): Promise<void> => {
    await press('Accept');
    await expect(main).toContainText(`Version ${version}, from run 1, is in use`);
  };
  // Two measurements of the planes, for the watchdog to compare with.
  const measured = async (): Promise<void> => {
    const efficiency = async (): Promise<unknown> => (await control.snapshot.query()).vitals.planes[2].efficiency;
    for (let count = 0; count < 2; count++) await expect.poll(efficiency).not.toEqual(await efficiency());
    await expect.poll(efficiency).not.toBeNull();
  };
  const asScript = async (action: Promise<unknown>): Promise<void> => {
    await action;
    await control.release.mutate();
  };
  await weakenBeam(engine, '1kHz');
  await takeData(page, engine);
  await openView(page, 'Alignment');
  await measured();
  await align(1);
  await accept(1);
  await measured();

  await asScript(control.inject.mutate({ fault: { kind: 'knocked-plane', plane: 'plane1' }, force: true }));
  await openView(page, 'Overview');
  await expect(page.getByRole('banner')).toContainText('Plane plane1 has moved by about');
  await expect(tile('plane1')).toContainText('Moved');
  await expect(main.getByText('In place', { exact: true })).toHaveCount(3);

  await openView(page, 'Alignment');
  await align(2);
  await expect(main).toContainText('as when a plane is knocked');
  await page.reload();
  await expect(main).toContainText('Version 1, from run 1, is in use. Version 2');
  await press('Show version 2');
  await accept(2);
  await openView(page, 'Overview');
  await expect(main.getByText('Centred', { exact: true })).toHaveCount(4);

  await asScript(control.inject.mutate({ fault: { kind: 'beam-loss' }, force: true }));
  await expect(tile('dut')).toContainText('No beam');
  await expect(tile('dut')).not.toContainText('%');
  // A loaded machine may raise others.
  const history = (await alarms.history.query()).filter(({ code }) => /drift|efficiency|tracks|silent/.test(code));
  expect(history).toMatchObject([{ code: 'alignment-drift', subject: 'plane1', clearedAtMs: expect.any(Number) }]);
});
