import { expect, type Locator, type Page } from '@playwright/test';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DutResults, DutSummary } from '../common/planes/dut-summary.js';
import type { TrackingSummary } from '../common/planes/summary.js';
import { formatCount } from '../common/text/format.js';
import { expectAccessible, expectWholeNumbers, factOf, openView, type RunningEngine, test } from './engine.fixture.js';

const plane = (name: string, zMm: number, more = ''): string =>
  `[planes.${name}]\nchip = "mupix10"\nposition = ["0mm", "0mm", "${zMm}mm"]\n${more}\n`;

/** Few planes and a weak beam suit a busy computer. The planes stand where the setup says, so nothing needs aligning. */
const setupWith = (dutKeys: string): string => `name = "dut-test"
[pipeline]
kind = "telescope"
[trigger]
deadline = "60s"
[run]
drain_timeout = "30s"
[simulation]
beam_rate = "1kHz"
spot_x = "3mm"
spot_y = "3mm"
misalignment = "0um"
misrotation = "0mrad"
${plane('front', 0, 'role = "reference"')}${plane('middle', 30)}${plane('dut', 60, dutKeys)}${plane('back', 90)}
[devices.readout]
kind = "mupix-readout"
[devices.hv]
kind = "keithley-2450"
planes = ["dut"]
voltage = "-60V"
compliance = "10uA"
ramp_rate = "120V/s"
ramp_step = "10V"
`;

async function openSetup({ api, folder }: RunningEngine, dutKeys: string): Promise<void> {
  const path = join(folder, 'setup.toml');
  await writeFile(path, setupWith(dutKeys));
  await api.setups.load.mutate({ source: { name: path } });
}

const dutOf = (summary: TrackingSummary | null): DutSummary => summary!.planes.find(({ isDut }) => isDut)!.dut!;

async function downloaded(page: Page, control: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFile(await download.path(), 'utf8');
}

/** Reads a column of a CSV file by its name. */
function columnsOf(csv: string): (name: string) => string[] {
  const [header, ...rows] = csv
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  return (name) => rows.map((row) => row[header.indexOf(name)]);
}

test('a bias scan draws a rising curve of charge, and gives a report', async ({ page, engine }) => {
  await openSetup(engine, 'role = "dut"');
  const request = { vary: [{ path: 'hv.voltage', values: '-10V, -30V, -60V' }], end: { tracks: 1500 } };
  await engine.api.scans.add.mutate({ request });
  await page.goto(engine.url);
  await openView(page, 'Scans');

  const charge = page.getByRole('figure', { name: /^dut most probable charge/ });
  await expect.poll(() => factOf(charge, /Points/), { timeout: 180_000 }).toBe(3);
  await charge.getByRole('button', { name: 'Export' }).click();
  const drawn = columnsOf(await downloaded(page, page.getByRole('menuitem', { name: 'Save as CSV' })));
  const [biases, lows, highs] = ['hv.voltage (V)', 'low', 'high'].map((name) => drawn(name).map(Number));
  const [weak, middle, strong] = [-10, -30, -60].map((biasV) => biases.indexOf(biasV));
  expect(lows[middle]).toBeGreaterThan(highs[weak]);
  expect(lows[strong]).toBeGreaterThan(highs[middle]);
  const { acquisition } = await engine.api.runs.get.query({ run: 3 });
  expect([lows[strong], highs[strong]]).toEqual(
    acquisition!.figures.find(({ id }) => id === 'dut.charge_mpv')!.interval,
  );

  await page.getByRole('combobox', { name: 'Further plots' }).fill('y pointing');
  await page.getByRole('option', { name: 'dut pointing error y' }).click();
  await page.keyboard.press('Escape');
  await expect.poll(() => factOf(page.getByRole('figure', { name: /pointing.* y/ }), /Points/)).toBe(3);
  await expectWholeNumbers(page);
  await expectAccessible(page);

  await expect.poll(async () => (await engine.api.scans.get.query({ id: 1 })).status).toBe('complete');
  await page.getByRole('button', { name: 'Re-analyse…' }).click();
  await page.getByRole('button', { name: 'Start', exact: true }).click();
  await expect(page.getByText('All points are re-analysed (as recorded).')).toBeVisible({ timeout: 180_000 });
  await page.setContent(await downloaded(page, page.getByRole('button', { name: 'Report' })));
  await expect(page.getByRole('heading', { level: 1 })).toContainText(/Scan 1.*re-analysed/);
  await expect(page.locator('svg').filter({ hasText: 'most probable charge' }).first()).toBeVisible();
});

test("the DUT view gives the engine's numbers, for a run, a region and a re-analysis", async ({ page, engine }) => {
  const { api } = engine;
  await openSetup(engine, 'role = "dut"\nregions = { left = "0-127,*" }');
  await api.control.command.mutate({ command: 'take-data' });
  await page.goto(engine.url);
  await openView(page, 'DUT');
  const sizes = page.getByRole('figure', { name: 'dut · Size of matched clusters' });
  await sizes.scrollIntoViewIfNeeded();
  await expect.poll(() => factOf(sizes, /Entries/), { timeout: 180_000 }).toBeGreaterThan(2000);
  await api.control.command.mutate({ command: 'stop' });
  const dut = dutOf((await api.runs.get.query({ run: 1 })).acquisition!.summary);

  const expectNumbers = async ({
    matched,
    total,
    charge,
    clusterSize,
    resolution,
    timing,
  }: DutResults): Promise<void> => {
    await expect(page.getByText(`${formatCount(matched)} of ${formatCount(total)} tracks matched`)).toBeVisible();
    const wanted = {
      Efficiency: (100 * matched) / total,
      'Most probable charge': charge!.cluster.fit!.mpv,
      'Cluster size': clusterSize!.value,
      'Intrinsic resolution x': resolution![0].intrinsicUm!.value,
      'Intrinsic resolution y': resolution![1].intrinsicUm!.value,
      'Time resolution, uncorrected': timing!.resolutionNs!.value,
      'Time resolution, walk corrected': timing!.correctedResolutionNs!.value,
    };
    for (const [title, value] of Object.entries(wanted)) {
      const [shown] = (await page.locator(`[data-number="${title}"]`).innerText()).split(' ');
      expect(shown, title).toBe(value.toFixed(shown.split('.')[1]?.length ?? 0));
    }
  };
  await expectNumbers(dut);
  await expect.poll(() => factOf(sizes, /Entries/)).toBe(dut.matched);
  await expectWholeNumbers(page);
  await expectAccessible(page);

  await page.getByRole('radiogroup', { name: 'Region' }).getByText('left').click();
  await page.evaluate(() => (location.hash = 'view=dut&source=run/1'));
  await page.reload();
  await expectNumbers(dut.regions[0]);
  const residuals = page.getByRole('figure', { name: 'dut, left · Residual x by cluster width' });
  await residuals.scrollIntoViewIfNeeded();
  await expect(residuals).toContainText(/All.*1 wide.*2 wide/);

  // The table holds all the data, and a busy computer may have analysed only a sample of them live.
  const { id } = await api.runs.queueReanalyses.mutate({ runs: [1] });
  await page.evaluate((source) => (location.hash = `view=dut&source=${source}`), `analysis/${id}`);
  await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
  await page.getByRole('radiogroup', { name: 'Region' }).getByText('Whole DUT').click();
  const replayed = dutOf((await api.analysis.get.query({ id: id! })).snapshot.summary);
  await expectNumbers(replayed);
  await page.getByRole('button', { name: 'Table of tracks' }).click();
  const column = columnsOf(await downloaded(page, page.getByRole('menuitem', { name: /CSV/ }).first()));
  const [accepted, matches] = ['in_acceptance', 'matched'].map(column);
  const counted = matches.filter((_, row) => accepted[row] === '1');
  expect([counted.filter((cell) => cell === '1').length, counted.length]).toEqual([replayed.matched, replayed.total]);

  await api.control.command.mutate({ command: 'ramp-down' });
  await openSetup(engine, '');
  await page.getByRole('link', { name: 'Back to live' }).click();
  await expect(page.getByRole('main')).toContainText('No plane is a device under test');
  await openView(page, 'Overview');
  await expect(page.getByRole('navigation').getByRole('link', { name: 'DUT' })).toHaveCount(0);
});
