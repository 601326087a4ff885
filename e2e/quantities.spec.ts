import { expect, type Locator } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible, expectWholeNumbers, openView, test } from './engine.fixture.js';

test('every field shows a quantity as it was understood, and the engine gets that value', async ({ page, engine }) => {
  const { api } = engine;
  const field = (name: string): Locator => page.getByRole('main').locator(`input[aria-label="${name}"]`);
  const button = (name: string): Locator => page.getByRole('button', { name, exact: true });
  const enter = async (name: string, typed: string, understood: string): Promise<void> => {
    await field(name).clear();
    await field(name).pressSequentially(typed);
    await field(name).blur();
    await expect(field(name)).toHaveValue(understood);
  };
  const valueOf = async (path: string): Promise<unknown> =>
    (await api.parameters.list.query()).find((parameter) => parameter.path === path)?.value;
  await page.goto(engine.url);

  await test.step('Open files', async () => {
    await openView(page, 'Open files');
    const hitsPath = join(engine.folder, 'hits.csv');
    writeFileSync(hitsPath, 'time_ns,plane,column,row\n1,a,2,3\n');
    await page.getByRole('textbox', { name: 'Data files' }).fill(hitsPath);
    await page.getByRole('textbox', { name: 'Geometry' }).fill('missing.conf');
    await enter('Momentum', '1,234', '1,234');
    await expect(page.getByText('Write 1234 or 1.234')).toBeVisible();
    await button('Start analysis').click();
    await expect(page.getByText('The analysis did not start.')).toBeVisible();
    expect(await api.analysis.list.query()).toEqual([]);

    await enter('Time window', '1e3', '1000ns');
    await field('Momentum').fill('500MeV');
    await expect(page.getByRole('tooltip')).toHaveText('= 0.5 GeV');
    await field('Momentum').press('Enter');
    await expect(page.getByRole('alert').filter({ hasText: 'did not start' })).toContainText('missing.conf');
    expect((await api.analysis.get.query({ id: 1 })).request.settings).toMatchObject({
      momentumGeV: 0.5,
      timeWindowNs: 1000,
    });

    await enter('Beam rate', '2 khz', '2kHz');
    await enter('Duration', '1,5 s', '1.5s');
    await button('Start simulator').click();
    await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
    expect((await api.analysis.get.query({ id: 2 })).request.source).toMatchObject({ paceHz: 2000, particles: 3000 });
  });

  await test.step('Setup editor', async () => {
    const text = page.getByRole('textbox', { name: 'Setup as TOML' });
    await openView(page, 'Setup editor');
    await page.getByRole('region', { name: 'Geometry' }).getByRole('button', { name: /^dut/ }).click();
    await enter('position', '200um, 0mm, 80mm', '200um, 0mm, 80mm');
    await expect(text).toContainText('["200um", "0mm", "80mm"]');
    await enter('position', '0.2, 0, 80', '0.2mm, 0mm, 80mm');
    await expect(text).toContainText('["0.2mm", "0mm", "80mm"]');
    await enter('position', '0 0 80', '0mm, 0mm, 80mm');
    await expect(text).toContainText('["0mm", "0mm", "80mm"]');
  });

  await test.step('Detector', async () => {
    await openView(page, 'Detector');
    await enter('dut.threshold', '0,735 V', '0.735V');
    await enter('plane1.threshold', '739mv', '739mV');
    await button('Apply…').click();
    await button('Apply').click();
    await expect.poll(() => valueOf('dut.threshold')).toBe(0.735);
    expect(await valueOf('plane1.threshold')).toBe(0.739);

    await page.getByText('Masks', { exact: true }).click();
    await field('Column').fill('1e1');
    await button('Pick').click();
    await expect(field('Column')).toHaveValue('10');
    await expect(page.getByRole('status', { name: 'Mask changes' })).toContainText('40 to mask');
  });

  await test.step('Run control', async () => {
    await openView(page, 'Run control');
    await enter('or at events', '200 000', '200000');
    await expect.poll(() => valueOf('run.max_events')).toBe(200_000);
    await enter('or at events', '1,234', '1,234');
    await expect(page.getByText('Write 1234.')).toBeVisible();
    await button('Configure').click();
    await expect(page.getByRole('status', { name: 'State' })).toHaveText('Configured');
    await page.getByLabel('Fault', { exact: true }).selectOption('Knocked plane');
    await enter('Shift in x', '0,25 mm', '0.25mm');
    await button('Inject').click();
    await expect.poll(async () => (await api.control.snapshot.query()).faults).toMatchObject([{ xUm: 250, yUm: 0 }]);
    await button('Mend: Knocked plane on plane0').click();
    expect(await valueOf('run.max_events')).toBe(200_000);
  });

  await test.step('Scans', async () => {
    await openView(page, 'Scans');
    await enter('Parameter 1', 'dut.treshold', 'dut.treshold');
    await expect(page.getByText('no parameter dut.treshold. Try dut.threshold.')).toBeVisible();
    await expectAccessible(page);
    await enter('Parameter 1', 'dut.threshold', 'dut.threshold');
    await enter('Values 1', '0.70:0.72:0.01', '0.70V:0.72V:0.01V');
    await enter('Efficiency error', '0,5', '0.5%');
    await button('Start scan of 3 points').click();
    await expect(page.getByRole('banner')).toContainText('Scan 1');
    const { axes, request } = await api.scans.get.query({ id: 1 });
    expect([axes[0].values, request.end.precision]).toEqual([[0.7, 0.71, 0.72], 0.005]);
    await api.scans.abort.mutate({ id: 1, force: true });
    await expect.poll(async () => (await api.control.snapshot.query()).procedure).toBeNull();
  });

  await test.step('eight planes fit side by side', async () => {
    await api.control.command.mutate({ command: 'ramp-down', force: true });
    await api.setups.load.mutate({ source: { name: 'mupix10-telescope' }, force: true });
    await api.control.command.mutate({ command: 'configure' });
    await openView(page, 'Detector');
    await expect(page.locator('[data-read-back="plane7.threshold"]')).toHaveText('✓ 1.267 V');
    await enter('plane7.threshold', '1272.5 mV', '1272.5mV');
    await expect(field('plane7.threshold')).toBeInViewport({ ratio: 1 });
    await expectWholeNumbers(page);
  });
});
