import { expect, type Locator, type Page } from '@playwright/test';
import { expectAccessible, openView, takeData, test, weakenBeam } from './engine.fixture.js';

const button = (within: Page | Locator, name: string): Locator => within.getByRole('button', { name, exact: true });
const readBackOf = (page: Page, path: string): Locator => page.locator(`[data-read-back="${path}"]`);

async function apply(page: Page): Promise<void> {
  await button(page, 'Apply…').click();
  await button(page.getByRole('dialog'), 'Apply').click();
}

test('thresholds, bias and masks are changed during a run, and read back', async ({ page, engine }) => {
  const field = (name: string): Locator => page.getByRole('textbox', { name, exact: true });
  await weakenBeam(engine, '200Hz');
  await takeData(page, engine);
  await openView(page, 'Detector');
  await expect(readBackOf(page, 'dut.threshold')).toHaveText('✓ 0.73 V');

  await field('threshold of all planes').fill('0.72');
  await field('dut.threshold').fill('735mV');
  await field('dut.threshold').press('Enter');
  await page.reload();
  await expect(page.getByRole('status', { name: 'Changes' })).toHaveText('4 changes not applied');
  // 0.8 V − 0.735 V, in steps of 0.125 mV.
  await expect(page.locator('[data-height="dut"]')).toHaveText('65 mV (lower than 70)code 5880');
  await expectAccessible(page);
  await apply(page);
  await expect(readBackOf(page, 'dut.threshold')).toHaveText('✓ 0.735 V');
  await expect(readBackOf(page, 'plane3.threshold')).toHaveText('✓ 0.72 V');

  await page.getByText('Supplies and devices').click();
  await field('hv.voltage').fill('-200');
  await apply(page);
  await expect(page.getByRole('dialog')).toContainText('Nothing was changed');
  await button(page.getByRole('dialog'), 'Cancel').click();
  await expect(page.getByText('Give -90V to 0V')).toBeVisible();
  await field('hv.voltage').fill('-70');
  await apply(page);
  await expect(readBackOf(page, 'hv.voltage')).toHaveText(/^−(70|69\.9\d?|70\.0\d) Vverified/);

  await page.getByText('Masks', { exact: true }).click();
  await page.getByText('Chip mask', { exact: true }).click();
  const map = page.getByRole('figure', { name: /dut · Hit map/ }).locator('.u-over');
  const pick = async (column: number, row: number): Promise<void> => {
    // Hovering waits until a map that has just appeared has its final size.
    await map.hover();
    const { width, height } = (await map.boundingBox())!;
    await map.click({ position: { x: (width * (column + 0.5)) / 32, y: height * (1 - (row + 0.5) / 40) } });
  };
  await pick(3, 30);
  await pick(20, 5);
  await expect(page.getByRole('status', { name: 'Mask changes' })).toContainText('2 to mask');
  await button(page, 'Step back').click();
  await field('Reason').fill('<b>noisy</b>');
  await button(page, 'Apply mask').click();
  const chipMask = async (): Promise<number[]> => (await engine.api.setups.get.query()).setup.planes[2].chipMask;
  await expect.poll(chipMask).toEqual([30 * 32 + 3]);
  const history = page.getByRole('region', { name: 'Mask history' });
  await expect(history).toContainText('1 masked (chip) <b>noisy</b>Shifter');
  await expectAccessible(page);
  await button(history, 'Undo').click();
  await button(page.getByRole('dialog'), 'Undo').click();
  await expect.poll(chipMask).toEqual([]);
});
