import { expect, type Locator } from '@playwright/test';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible, expectWholeNumbers, factOf, openView, test } from './engine.fixture.js';

const RICH = { events: 20, radiusMm: 150, hits: 14 };
const VELO = { events: 3, tracks: 12, vertexZMm: 30, modules: [20, 22, 24, 26, 28] };

/** Unit vectors, evenly around a circle. */
const around = (count: number): number[][] =>
  Array.from({ length: count }, (_, at) => 0.3 + (2 * Math.PI * at) / count).map((angle) => [
    Math.cos(angle),
    Math.sin(angle),
  ]);

/** One ring in each event. */
function richCsv(): string {
  const rows = Array.from({ length: RICH.events }, (_, event) =>
    around(RICH.hits).map(([x, y]) => `${event},${event + RICH.radiusMm * x},${RICH.radiusMm * y}\n`),
  );
  return `event,x_mm,y_mm\n${rows.flat().join('')}`;
}

/** Straight tracks from one vertex. */
function veloJson(): string {
  const hits = VELO.modules.flatMap((module) => {
    const zMm = 12.5 * module;
    const radiusMm = 0.08 * (zMm - VELO.vertexZMm);
    return around(VELO.tracks).map(([x, y]) => [radiusMm * x, radiusMm * y, zMm]);
  });
  const starts = Array.from(
    { length: 53 },
    (_, module) => VELO.tracks * VELO.modules.filter((own) => own < module).length,
  );
  const [x, y, z] = [0, 1, 2].map((axis) => hits.map((hit) => hit[axis]));
  return JSON.stringify({ module_prefix_sum: starts, x, y, z });
}

test('RICH and VELO files open with their own views, and are there after a restart', async ({ page, engine }) => {
  const [richPath, veloFolder] = [join(engine.folder, 'rings.txt'), join(engine.folder, 'collisions')];
  writeFileSync(richPath, richCsv());
  mkdirSync(veloFolder);
  for (let event = 0; event < VELO.events; event++) writeFileSync(join(veloFolder, `${event}.json`), veloJson());

  const button = (name: string): Locator => page.getByRole('button', { name, exact: true });
  const plot = (name: string): Locator => page.getByRole('figure', { name });
  const dataViews = page.getByRole('navigation').getByRole('group', { name: 'Data' });
  const analyse = async (recognised: RegExp): Promise<void> => {
    await expect(page.getByRole('status', { name: 'Recognised' })).toHaveText(recognised);
    await expect(page.getByRole('main')).not.toContainText(/Geometry|Channel map|align first/);
    await button('Start analysis').click();
    await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
  };
  await page.goto(engine.url);

  await test.step('open them', async () => {
    await openView(page, 'Open files');
    await page.getByRole('textbox', { name: 'Data files' }).fill(richPath);
    await page.getByText('More settings').click();
    await page.getByLabel('Max radius').fill('180');
    await expectAccessible(page);
    await analyse(/RICH.*1 file/);

    await openView(page, 'Open files');
    await button('Choose the data files').click();
    await button('collisions').click();
    await button(`Choose all ${VELO.events} files`).click();
    await analyse(/VELO.*3 files/);
  });

  await page.goto('about:blank');
  await engine.stop();
  await engine.start(0);
  await page.goto(engine.url);

  await test.step('find the RICH again', async () => {
    await openView(page, 'Analyses');
    await expect(page.getByRole('row', { name: /rings\.txt/ })).toContainText(/Complete.*RICH.*max_radius = 180mm/);
    await expectWholeNumbers(page);
    await page.getByRole('link', { name: 'Open analysis 1' }).click();
    await openView(page, 'Rings');
    await expect(dataViews).not.toContainText(/Alignment|VELO/);
    await expect(page.getByRole('main')).toContainText('max_radius = 180mm');
    await expect.poll(() => factOf(plot('Ring radius'), /Entries/)).toBe(RICH.events);
    expect(Math.abs((await factOf(plot('Ring radius'), /Mean/)) - RICH.radiusMm)).toBeLessThan(2);

    await openView(page, 'Record');
    await expect(page.getByRole('row', { name: /^max_radius/ })).toContainText('180mm');
    await button('Export').click();
    await expect(page.getByRole('menu')).toContainText('Histograms as CSV');
    await expect(page.getByRole('menu')).not.toContainText('Geometry');
    await page.keyboard.press('Escape');
  });

  await test.step('find the VELO again', async () => {
    await openView(page, 'Analyses');
    await page.getByRole('link', { name: 'Open analysis 2' }).click();
    await openView(page, 'VELO');
    await expect(dataViews).not.toContainText(/Alignment|Rings/);
    await expect(page.locator('[data-figure="tracks"] dd')).toHaveText(String(VELO.events * VELO.tracks));
    await page.getByRole('radiogroup', { name: 'VELO plots' }).getByText('Vertices').click();
    await expect.poll(() => factOf(plot('Primary vertex z'), /Entries/)).toBe(VELO.events);
    expect(Math.abs((await factOf(plot('Primary vertex z'), /Mean/)) - VELO.vertexZMm)).toBeLessThan(3);
  });
});
