import { expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible, openView, test } from './engine.fixture.js';

const EVENTS = 400;
const PLANES = ['front', 'middle', 'dut', 'back'];

const GEOMETRY = PLANES.map(
  (name, at) =>
    `[${name}]\ntype = "demo"\nnumber_of_pixels = 64, 64\npixel_pitch = 50um, 50um\nposition = 0, 0, ${20 * at}mm\nrole = "${name === 'dut' ? 'dut' : 'none'}"\n`,
).join('\n');

/** One straight track in each event, at a place that does not repeat. */
const pixels = Array.from({ length: EVENTS }, (_, event) =>
  [12.9898, 78.233]
    .map((seed) => 4 + Math.floor(56 * Math.abs((43_758.5453 * Math.sin(seed * (event + 1))) % 1)))
    .join(','),
);

test('Open files says what the files hold, and a DUT that counts from 1 is found and put right', async ({
  page,
  engine,
}) => {
  const [geometry, telescope, dut] = ['telescope.geo', 'telescope.csv', 'dut.csv'].map((name) =>
    join(engine.folder, name),
  );
  const rows = pixels.flatMap((pixel, event) =>
    ['front', 'middle', 'back'].map((plane) => `${event},${plane},${pixel}\n`),
  );
  writeFileSync(geometry, GEOMETRY);
  writeFileSync(telescope, `event,plane,column,row\n${rows.join('')}`);
  writeFileSync(dut, `Spill,Col,Row\n${pixels.map((pixel, event) => `${event + 1},${pixel}\n`).join('')}`);
  const main = page.getByRole('main');
  const analyse = async (): Promise<void> => {
    await page.getByRole('button', { name: 'Start analysis' }).click();
    await expect(page.getByRole('status', { name: 'Progress' })).toHaveText('Complete');
  };
  await page.goto(engine.url);

  await openView(page, 'Open files');
  await page.getByRole('textbox', { name: 'Data files' }).fill(`${telescope}\n${dut}`);
  await expect(main).toContainText("--columns 'dut.csv:event=NAME'");
  await expect(main).toContainText(/telescope.csv: CSV, 400 events, 1\s200 hits/);
  await page.getByText("A table's own columns").click();
  await page.getByRole('textbox', { name: 'Columns' }).fill("--columns 'dut.csv:event=Spill'");
  await page.getByRole('textbox', { name: 'Geometry' }).fill(geometry);
  await expect(main).toContainText('dut.csv: CSV, 400 events, 400 hits');
  await expect(main).toContainText('Planes: front, middle, dut, back');
  await expectAccessible(page);
  await analyse();
  await expect(main.getByText(/dut is out of step with middle.*dut=-1/).first()).toBeInViewport();
  await expect(main.getByRole('alert')).toContainText('The alignment could not place dut, most likely for this reason');
  await expect(main.getByText('dut.csv is taken as the plane dut')).toBeInViewport();
  await expectAccessible(page);
  await openView(page, 'Analyses');
  await expect(main.getByRole('row', { name: /telescope.csv/ })).toContainText('out of step');

  await openView(page, 'Open files');
  await page.getByLabel('Mask hot pixels and align first').uncheck();
  await page.getByText('Event building and masks').click();
  await page.getByRole('textbox', { name: 'Trigger offsets' }).fill('dut=one');
  await page.getByRole('button', { name: 'Start analysis' }).click();
  await expect(main).toContainText(/did not start.*Trigger offsets: "one"/);
  await page.getByRole('textbox', { name: 'Trigger offsets' }).fill('dut=-1');
  await expectAccessible(page);
  await analyse();
  await expect(page.locator('body')).not.toContainText('out of step');
  await expect(main.getByRole('row', { name: /^dut/ })).toContainText(/100(\.0+)?\s%/);
});
