import { expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible, openView, takeData, test } from './engine.fixture.js';

const ONE_PLANE = `name = "lab"
[pipeline]
kind = "telescope"
[simulation]
beam_rate = "500Hz"
[planes.chip]
chip = "mupix7"
position = ["0mm", "0mm", "0mm"]
threshold = "0.730V"
[devices.readout]
kind = "mupix-readout"
[devices.hv]
kind = "keithley-2450"
voltage = "-85V"
ramp_rate = "200V/s"
ramp_step = "20V"
`;

test('a single plane shows its hits and clusters, and nothing that needs tracks', async ({ page, engine }) => {
  const path = join(engine.folder, 'lab.toml');
  writeFileSync(path, ONE_PLANE);
  await engine.api.setups.load.mutate({ source: { name: path } });
  await engine.api.control.release.mutate();
  await takeData(page, engine);

  const main = page.getByRole('main');
  await openView(page, 'Overview');
  await expect(page.getByRole('region', { name: 'Plane chip' })).toContainText(/Has hits.*Clusters[1-9]/);
  await expect(page.getByRole('figure', { name: 'Cluster size' })).toBeVisible();
  await expect(main).not.toContainText(/Efficiency|unaligned|Cut-flow/);
  await expectAccessible(page);

  await openView(page, 'Alignment');
  await expect(main).toContainText('Alignment needs tracks.');
});
