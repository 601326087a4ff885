import { expect, type Locator, type Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { expectAccessible, openView, test } from './engine.fixture.js';

const textOf = (page: Page): Locator => page.getByRole('textbox', { name: 'Setup as TOML' });
const draftOf = (page: Page): Locator => page.getByRole('status', { name: 'Draft' });
const button = (within: Page | Locator, name: string): Locator => within.getByRole('button', { name, exact: true });

async function enter(page: Page, label: string, text: string): Promise<void> {
  const field = page.getByRole('textbox', { name: label, exact: true });
  await field.fill(text);
  await field.press('Enter');
}

test('an edit: a typo is refused, the differences are shown, and the change is reverted', async ({ page, engine }) => {
  const openText = async (): Promise<string> => (await engine.api.setups.get.query()).setup.text;
  const original = await openText();
  const dialog = page.getByRole('dialog');
  await page.goto(engine.url);
  await openView(page, 'Setup editor');
  await expect(draftOf(page)).toHaveText('No changes');

  await textOf(page).press('Control+End');
  await page.keyboard.insertText('prot = 5029');
  const line = original.split('\n').length;
  await expect(page.getByRole('group', { name: 'Problems' })).toHaveText(new RegExp(`Line ${line}, .*Try port`));
  await expect(page.locator('.cm-lintRange-error')).toContainText(['prot']);
  await button(page, 'Review and save').click();
  await expect(button(dialog, 'Save')).toBeDisabled();
  await button(dialog, 'Cancel').click();
  await expectAccessible(page);
  await button(page, 'Undo').click();
  await expect(draftOf(page)).toHaveText('No changes');

  await page.getByRole('region', { name: 'Geometry' }).getByRole('button', { name: /^dut/ }).click();
  await enter(page, 'threshold', '7.2');
  await expect(page.getByText('7.2V is out of range')).toBeVisible();
  await enter(page, 'threshold', '720mV');
  await enter(page, 'position', '0, 0, 150');
  await expect(page.getByRole('region', { name: 'Geometry' })).toContainText('z 150 mm');

  // Somebody else changes the setup, and this browser forgets everything: the draft is still there, and takes it in.
  await engine.api.parameters.set.mutate({ changes: [{ path: 'hv.voltage', value: '-60V' }] });
  await engine.api.control.release.mutate();
  await expect(page.getByText('kept by the engine')).toBeVisible();
  await page.evaluate(() => localStorage.removeItem('beamdesk-draft'));
  await page.reload();
  await button(page, 'Resume').click();
  await button(page, 'Take in the changes').click();
  await button(page, 'Review and save').click();
  await expect(dialog.getByRole('row')).toHaveText([/Setting/, /dut.position.*150mm/, /dut.threshold0.73V0.72V/]);
  await button(dialog, 'Save').click();
  await expect(draftOf(page)).toHaveText('No changes');
  const saved = await openText();
  expect(saved.match(/#.*/g)).toEqual(original.match(/#.*/g));
  expect(saved).toMatch(/threshold = "720mV"[^]*voltage = "-60V"/);

  await expect(page.getByText('version 3, is open')).toBeVisible();
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(saved);

  await page.getByText('History', { exact: true }).click();
  await expect(page.getByRole('region', { name: 'Differences' })).toContainText('+ threshold = "720mV"');
  await page.getByRole('button', { name: /^Version 1/ }).click();
  await expectAccessible(page);
  await button(page, 'Revert to version 1').click();
  await button(dialog, 'Revert').click();
  await expect.poll(openText).toBe(original);

  await page.getByText('Edit', { exact: true }).click();
  const imported = { name: 'june.toml', mimeType: 'text/plain', buffer: Buffer.from(saved.replaceAll('\n', '\r\n')) };
  await page.locator('input[type=file]').setInputFiles(imported);
  await expect(page.getByText('the draft is from june.toml')).toBeVisible();
  await button(page, 'Add a part').click();
  await dialog.getByLabel('Kind').selectOption('planes/mupix7');
  await dialog.getByLabel('Name').fill('last');
  await button(dialog, 'Add').click();
  await expect(page.getByRole('region', { name: 'Geometry' })).toContainText('z 306 mm');
  await button(page, 'Lock expert settings').click();
  await expect(button(page, 'Remove last')).toBeDisabled();
  await button(page, 'Review and save').click();
  await button(dialog, 'Save').click();
  await expect(dialog).toContainText('has locked the expert settings');
});
