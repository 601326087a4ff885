import { expect, type Locator, type Page } from '@playwright/test';
import { command, expectAccessible, openView, stateOf, test } from './engine.fixture.js';

const button = (page: Page, name: string): Locator => page.getByRole('button', { name, exact: true });
const compiled = (path: string) => import(new URL(`../dist/main/${path}.js`, import.meta.url).href);

test('in LIVE, Retake asks before it powers a sensor, and a simulated point cannot be used', async ({
  page,
  engine,
}) => {
  const { control, scans, setups } = engine.api;
  const { setup } = await setups.get.query();
  const hardware = await (await compiled('simulation/emulators/world')).openEmulators(setup);
  const biasV = async () => Math.abs((await hardware.truth()).suppliesV.hv[0]);
  const scan = async () => {
    const request = { vary: [{ path: 'dut.threshold', values: '0.72V' }], end: { tracks: 100 } };
    const { id } = await scans.add.mutate({ request, force: true });
    await expect.poll(async () => (await scans.get.query({ id })).status).toBe('complete');
  };
  try {
    await scan();
    const changes = Object.entries(hardware.ports).map(([name, port]) => ({ path: `${name}.port`, value: `${port}` }));
    await setups.load.mutate({ source: { text: setup.text.replace(/^\[simulation\][^[]*/m, '') }, changes });
    await page.goto(engine.url);
    await openView(page, 'Scans');
    await expect(page.getByText('It comes from a simulation')).toBeVisible();
    await expect(button(page, 'Use this point')).toHaveCount(0);

    await scan();
    await control.command.mutate({ command: 'ramp-down' });
    await control.release.mutate();
    await page.reload();
    await expect(page.getByText(/Complete · LIVE/)).toBeVisible();
    await button(page, 'Retake point 1').click();
    const question = page.getByRole('dialog', { name: 'Switch the detector on?' });
    await expect(question).toContainText(/hv.* off/);
    await question.getByRole('button', { name: 'Cancel' }).click();
    await expect(stateOf(page)).toHaveText('Safe');
    expect([await biasV(), (await scans.get.query({ id: 2 })).status]).toEqual([0, 'complete']);

    await button(page, 'Retake point 1').click();
    await question.getByRole('button', { name: 'Ramp up' }).click();
    await expect.poll(async () => (await scans.get.query({ id: 2 })).points[0].result.run).toBe(3);
    expect(await biasV()).toBe(85);
  } finally {
    await page.goto('about:blank');
    await engine.stop();
    await hardware.close();
  }
});

test('queued re-analyses outlast a reload, and after a crash the bar names the interrupted run', async ({
  page,
  engine,
}) => {
  const { control, analysis, runs } = engine.api;
  for (let run = 1; run <= 2; run++) {
    await control.command.mutate({ command: 'take-data', limits: { maxDurationS: 0.3 } });
    await expect.poll(async () => (await control.snapshot.query()).state).toBe('configured');
  }
  await control.release.mutate();
  await page.goto(engine.url);
  await openView(page, 'Runs');
  await page.getByRole('checkbox', { name: 'Choose all on this page' }).check();
  await button(page, 'Re-analyse…').click();
  await page.getByRole('dialog').getByLabel('time_window').fill('12 ns');
  // An analysis without end holds up the queue until the page has gone.
  await analysis.start.mutate({ source: { kind: 'simulation', particles: 1e9, paceHz: 100 } });
  await page.getByRole('dialog').getByRole('button', { name: 'Start' }).click();
  await expect.poll(async () => (await runs.reanalysisQueue.query()).waiting).toEqual([1, 2]);
  await page.reload();
  await expect(page.getByRole('button', { name: /Stop analysis.*2 waiting/ })).toBeVisible();
  await analysis.stop.mutate();
  await expect(page.getByText('Re-analysed 2 runs.')).toBeVisible();
  await page.getByRole('checkbox', { name: 'Results of the newest re-analysis' }).check();
  await expect(page.getByRole('link', { name: 'Analysis 3' })).toHaveAttribute('title', 'time_window = 12ns');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Analysis 3' }).click();
  await expect(page.getByText('REPLAY of a SIMULATION')).toBeVisible();

  await command(page, 'Take data');
  await expect(stateOf(page)).toHaveText('Running');
  await page.goto('about:blank');
  engine.signal('SIGKILL');
  await engine.stop();
  await engine.start(0);
  await page.goto(engine.url);
  await expect(page.getByRole('banner')).toContainText(/Run 3\s*Crashed/);
  await expect(page.getByRole('banner')).toContainText('The engine died during run 3');
  await engine.api.control.command.mutate({ command: 'ramp-down' });
  const { alarms } = await engine.api.control.snapshot.query();
  expect(alarms.filter(({ clearedAtMs }) => clearedAtMs === null)).toEqual([]);
});

test('beside a paused scan, Take data and Resume say which settings hold', async ({ page, engine }) => {
  const { control, parameters, scans } = engine.api;
  const request = { vary: [{ path: 'dut.threshold', values: '0.71V,0.72V' }], end: { tracks: 100 }, settleS: 2 };
  const { id } = await scans.add.mutate({ request });
  await expect.poll(async () => (await scans.get.query({ id })).points[0].status).toBe('done');
  await scans.pause.mutate({ id });
  await parameters.set.mutate({ changes: [{ path: 'hv.voltage', value: '-40V' }] });
  await control.release.mutate();
  await page.goto(engine.url);
  await openView(page, 'Scans');
  await button(page, 'Take data').click();
  await expect(page.getByRole('dialog')).toContainText('Scan 1 is paused');
  await button(page, 'Cancel').click();
  await button(page, 'Resume').click();
  await expect(page.getByRole('dialog')).toContainText(/with hv.voltage = -85V.*now has hv.voltage = -40V/);
  await page.getByRole('dialog').getByRole('button', { name: 'Resume' }).click();
  await expect(page.getByText('point 1 with hv.voltage = -85V; point 2 with hv.voltage = -40V')).toBeVisible();
});
