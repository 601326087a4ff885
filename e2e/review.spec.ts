import { expect, type Page } from '@playwright/test';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { EngineClient } from '../main/api/client.js';
import { expectAccessible, factOf, openView, type RunningEngine, test } from './engine.fixture.js';

const COMMENT = '=1+1 <img src=x onerror=alert(1)>';

const plane = (name: string, zMm: number, role?: string): string =>
  `[planes.${name}]\nchip = "mupix7"\nposition = ["0mm", "0mm", "${zMm}mm"]\n${role ? `role = "${role}"\n` : ''}`;

const SETUP = `name = "review"
[pipeline]
kind = "telescope"
momentum = "4GeV"
[trigger]
deadline = "60s"
[run]
drain_timeout = "10s"
[simulation]
beam_rate = "2kHz"
${plane('plane0', 0, 'reference')}${plane('plane1', 40)}${plane('dut', 80, 'dut')}${plane('plane3', 120)}
[devices.readout]
kind = "mupix-readout"
`;

/** A run at each threshold; returns their numbers of tracks. */
async function takeRuns({ url, folder }: RunningEngine, thresholds: string[]): Promise<number[]> {
  const client = new EngineClient({ url: new URL(url).origin, token: url.split('token=')[1], pid: 0 });
  const { api } = client;
  writeFileSync(join(folder, 'setup.toml'), SETUP);
  await api.setups.load.mutate({ source: { name: join(folder, 'setup.toml') } });
  const tracks = async (): Promise<number> => (await api.control.snapshot.query()).acquisition?.summary?.tracks ?? 0;
  for (const value of thresholds) {
    await api.parameters.set.mutate({ changes: [{ path: 'dut.threshold', value }] });
    await api.control.command.mutate({ command: 'take-data' });
    await expect.poll(tracks).toBeGreaterThan(200);
    await api.control.command.mutate({ command: 'stop' });
  }
  const runs = await api.runs.list.query();
  client.close();
  return runs.reverse().map((run) => run.tracks ?? NaN);
}

async function downloaded(page: Page, item: string): Promise<Buffer> {
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: item }).click();
  return readFileSync(await (await download).path());
}

async function pick(page: Page, label: string, option: string): Promise<void> {
  await page.getByRole('combobox', { name: label, exact: true }).fill(option);
  await page.getByRole('option', { name: option }).first().click();
}

test('a physicist finds, compares, re-analyses and exports runs', async ({ page, engine }) => {
  const tracks = await takeRuns(engine, ['0.72V', '0.74V']);
  const rows = page.getByRole('table', { name: 'Runs' }).locator('tbody tr');
  const tracksShown = async (column: number): Promise<number> => {
    const cell = page
      .getByRole('row', { name: /^Tracks/ })
      .getByRole('cell')
      .nth(column);
    return Number((await cell.textContent())?.replace(/\s/g, ''));
  };

  await test.step('find', async () => {
    await page.goto(engine.url);
    await openView(page, 'Runs');
    await expect(rows).toHaveCount(2);
    await page.getByLabel('Search runs').fill('dut.threshold<730mV');
    await expect(rows).toHaveCount(1);
    await page.getByRole('link', { name: 'Open run 1' }).click();
    await page.getByRole('button', { name: 'Good', exact: true }).click();
    await page.getByLabel('Comment').fill(COMMENT);
    await page.getByLabel('Comment').press('Enter');
    await openView(page, 'Runs');
    await page.getByLabel('Search runs').fill('good');
    await expect(rows).toContainText([COMMENT]);
    await page.getByLabel('Search runs').fill('dut.treshold>1');
    await expect(page.getByText('Try dut.threshold')).toBeVisible();
    await page.getByLabel('Search runs').clear();
    await page.getByLabel('Choose run 1').check();
    await page.getByLabel('Choose run 2').check();
    await expectAccessible(page);
  });

  await test.step('compare', async () => {
    await page.getByText('Plot results').click();
    await pick(page, 'Plot', 'dut efficiency');
    await pick(page, 'Against', 'dut.threshold');
    const result = page.getByRole('figure', { name: 'dut efficiency against dut.threshold' });
    await expect.poll(() => factOf(result, /Points/)).toBe(2);
    await result.getByRole('button', { name: 'Export' }).click();
    expect((await downloaded(page, 'Save as CSV')).toString()).toMatch(/,0\.72,.*run 1\n.*,0\.74,.*run 2\n/);

    await page.getByText('Compare (2)').click();
    await expect(page.getByRole('row', { name: /^dut.threshold/ })).toHaveText(/0\.72V.*0\.74V/);
    const overlay = page.getByRole('figure').first();
    await expect(overlay).toContainText('Run 2, scaled');
    await overlay.getByRole('application').press('+');
    await expect(overlay.getByRole('button', { name: 'Reset zoom' })).toBeEnabled();
    await expect(overlay.locator('output')).toContainText(/entries · Run 2/);
    expect([await tracksShown(0), await tracksShown(1)]).toEqual(tracks);
    await expectAccessible(page);
  });

  await test.step('re-analyse', async () => {
    await page.getByRole('link', { name: 'Run 1', exact: true }).click();
    await page.getByRole('button', { name: 'Re-analyse…' }).click();
    await page.getByLabel('max_chi2_per_ndf').fill('1');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Start', exact: true }).click();
    await expect(page.getByRole('columnheader', { name: 'Analysis 1' })).toBeVisible();
    expect(await tracksShown(0)).toBe(tracks[0]);
    expect(await tracksShown(1)).toBeLessThan(tracks[0]);
  });

  const files = await test.step('export', async () => {
    const exported = async (item: string): Promise<Buffer> => {
      await page.getByRole('button', { name: /^Export/ }).click();
      return downloaded(page, item);
    };
    const hits = await exported('Hits as CSV');
    expect((await exported('Tracks at each DUT as ROOT')).toString('latin1', 0, 4)).toBe('root');
    const geometry = Object.entries(unzipSync(await exported('Geometry and masks')));
    await openView(page, 'Runs');
    await page.getByText('Table', { exact: true }).click();
    expect((await exported('Table as CSV')).toString()).toContain(`,good,'${COMMENT},`);
    const file = (name: string, bytes: Uint8Array) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(bytes) });
    return [file('hits.csv', hits), ...geometry.map(([name, bytes]) => file(name, bytes))];
  });

  await test.step('open the exports as someone else would', async () => {
    await openView(page, 'Open files');
    await page.getByRole('button', { name: 'Choose the data files' }).click();
    await page.getByLabel('Files to upload').setInputFiles(files);
    const boxes = page.getByRole('dialog').getByRole('checkbox');
    await expect(boxes).toHaveCount(files.length);
    for (const box of await boxes.all()) await box.uncheck();
    await page.getByRole('checkbox', { name: /hits\.csv/ }).check();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Choose', exact: true }).click();
    await page.getByRole('button', { name: /^Choose the geometry/ }).click();
    await page.getByRole('radio', { name: /\.conf/ }).check();
    await page.getByRole('button', { name: 'Choose', exact: true }).click();
    await page.getByLabel('Momentum').fill('4');
    await page.getByLabel('Mask hot pixels and align first').uncheck();
    await page.getByRole('button', { name: 'Start analysis' }).click();
    await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
    await openView(page, 'Record');
    expect(await tracksShown(0)).toBe(tracks[0]);
  });

  await test.step("the analysis's report holds its tracks and its plots", async () => {
    const download = page.waitForEvent('download');
    await page.getByRole('button', { name: 'Report' }).click();
    const report = await page.context().newPage();
    await report.setContent(readFileSync(await (await download).path(), 'utf8'));
    await expect(report.getByRole('heading', { level: 1 })).toHaveText(/^Analysis \d+, REPLAY/);
    const count = await report.getByRole('row', { name: /^Tracks \d/ }).innerText();
    expect(Number(count.replace(/\D/g, ''))).toBe(tracks[0]);
    const plot = report.waitForEvent('download');
    await report.getByRole('link', { name: 'Save SVG' }).first().click();
    expect(readFileSync(await (await plot).path(), 'utf8')).toMatch(/^<svg.*REPLAY/s);
  });
});
