import { expect, type Locator, type Page } from '@playwright/test';
import { readFileSync } from 'node:fs';
import type { ControlSnapshot } from '../common/runs/run-control.js';
import { command, expectAccessible, factOf, openView, stateOf, takeData, test } from './engine.fixture.js';

const NOTE = '=HYPERLINK("x") <img src=x onerror="document.title=1"><b>cable</b>';

const WARNING = `${'A long story. '.repeat(50)}Never go beyond -60 V.`;

const button = (within: Page | Locator, name: string): Locator => within.getByRole('button', { name, exact: true });
const residual = (page: Page, axis: string): Locator =>
  page.getByRole('figure', { name: `dut · Unbiased residual ${axis}`, exact: true });

async function downloaded(page: Page, label: string): Promise<string> {
  const download = page.waitForEvent('download');
  await button(page, label).click();
  return readFileSync(await (await download).path(), 'utf8');
}

test('a shifter configures, ramps, starts, aligns, meets a fault, stops and hands over', async ({ page, engine }) => {
  test.slow();
  const [bar, main] = [page.getByRole('banner'), page.getByRole('main')];
  const offsetUm = async (): Promise<number> =>
    Math.hypot(await factOf(residual(page, 'x'), /mean$/i), await factOf(residual(page, 'y'), /mean$/i));

  await test.step('configure, ramp and start', async () => {
    // A weak beam keeps the test light. Setting it leaves the script in control.
    await engine.api.parameters.set.mutate({ changes: [{ path: 'simulation.beam_rate', value: '1kHz' }] });
    await page.goto(engine.url);
    await expect(bar).toContainText('SIMULATION');
    await page.keyboard.press('c');
    await button(main, 'Configure').click();
    await expect(page.getByRole('dialog')).toContainText('Script holds control');
    await button(page, 'Take over').click();
    await expect(stateOf(page)).toHaveText('Configured');
    await expect(page.getByRole('img', { name: 'Not passed' }).first()).toBeVisible();
    await expect(button(main, 'Start run')).toBeDisabled();
    await button(main, 'Ramp up').click();
    await expect(bar).toContainText('−85.0 V');
    await button(main, 'Start run').click();
    await expect(page.getByRole('status', { name: 'Recording' })).toHaveText('Recording');
  });

  await test.step('align', async () => {
    await openView(page, 'Alignment');
    await expect.poll(() => factOf(residual(page, 'x'), /^Entries$/)).toBeGreaterThan(2000);
    expect(await offsetUm()).toBeGreaterThan(30);
    await page.getByLabel('Data to use').selectOption('Last 10 s only');
    await button(page, 'Align').click();
    await expect(main).toContainText('Version 1, from run 1, is not in use', { timeout: 180_000 });
    await button(page, 'Accept').click();
    await expect(main).toContainText('Version 1, from run 1, is in use');
    await expect(main).toContainText('since the plots were cleared');
    await expect.poll(() => factOf(residual(page, 'x'), /^Entries$/)).toBeGreaterThan(1000);
    await expect.poll(offsetUm).toBeLessThan(4);
    await residual(page, 'x').getByRole('button', { name: 'Export' }).click();
    await page.getByRole('menuitem', { name: 'Attach to a note' }).click();
    await expect(page.getByText('Plot attached.')).toBeVisible();
    await openView(page, 'Overview');
    await expect(page.getByText('Centred', { exact: true })).toHaveCount(4);
    await expect(page.getByRole('figure', { name: 'Event display' })).toContainText('χ²/ndf');
  });

  await test.step('change a threshold', async () => {
    await openView(page, 'Detector');
    await page.getByRole('textbox', { name: 'dut.threshold', exact: true }).fill('735mV');
    await page.keyboard.press('Enter');
    await button(page, 'Apply…').click();
    await button(page.getByRole('dialog'), 'Apply').click();
    await expect(page.locator('[data-read-back="dut.threshold"]')).toContainText('0.735 V');
  });

  await test.step('meet a fault', async () => {
    await page.evaluate(() => {
      OscillatorNode.prototype.start = () => void (document.body.dataset.sounded = 'yes');
      OscillatorNode.prototype.stop = () => {};
    });
    await openView(page, 'Run control');
    const layout = await main.boundingBox();
    await page.getByLabel('Where').selectOption('plane1');
    await button(page, 'Inject').click();
    await expect(bar).toContainText('Plane plane1 has sent no hit');
    await expect(bar.getByRole('listitem').filter({ hasText: 'plane1' })).toContainText('silent');
    await expect(page.locator('body')).toHaveAttribute('data-sounded', 'yes');
    expect(await main.boundingBox()).toEqual(layout);

    await bar.getByRole('link').click();
    const alarm = main.getByRole('listitem').filter({ hasText: 'has sent no hit' });
    await expect(alarm).toContainText('Check its threshold');
    await button(alarm, 'Shelve').click();
    await page.getByRole('menuitem', { name: 'For 10 min' }).click();
    await button(alarm, 'Acknowledge').click();
    await expect(alarm).toContainText(/acknowledged by Shifter · shelved until/);
    await expect(bar.getByRole('link')).not.toHaveAttribute('data-tone', 'error');
    await expectAccessible(page);
    await openView(page, 'Run control');
    await button(page, 'Mend: Silent plane on plane1').click();
    await expect(bar).not.toContainText('silent');
  });

  await test.step('stop and ramp down', async () => {
    await command(page, 'Stop run');
    await expect(stateOf(page)).toHaveText('Configured');
    await command(page, 'Ramp down');
    await expect(stateOf(page)).toHaveText('Safe');
    expect(await engine.api.runs.list.query()).toMatchObject([
      { status: 'complete', lostPackets: 0, flags: ['alignment-changed', 'settings-changed'] },
    ]);
    await expectAccessible(page);
    await openView(page, 'Trigger');
    await expect(page.getByText('Adds up').first()).toBeVisible();
    await expect(page.getByText('Off by')).toHaveCount(0);
    await openView(page, 'Trends');
    await expect.poll(() => factOf(page.getByRole('figure', { name: 'Hit rate' }), /^Run$/)).toBe(1);
    await button(page, 'Light theme').click();
    await openView(page, 'Alignment');
    await expect(page.getByRole('region', { name: 'Versions' })).toBeVisible();
    await expectAccessible(page);
  });

  await test.step('write a note, which stays text on screen, in the report and in exports', async () => {
    await openView(page, 'Logbook');
    await page.getByRole('textbox', { name: 'Note', exact: true }).fill(NOTE);
    await page.keyboard.press('Control+Enter');
    const note = page.getByRole('article');
    await expect(note.getByRole('paragraph')).toHaveText(NOTE);
    await expect(note.getByRole('img')).toHaveJSProperty('naturalWidth', 1200);
    expect(await downloaded(page, 'Save as CSV')).toContain(`,Shifter,1,,"'=HYPERLINK(""x"") <img`);

    await engine.api.logbook.add.mutate({ text: WARNING });
    await engine.api.logbook.add.mutate({ text: NOTE });
    await page.getByText('Hand-over', { exact: true }).click();
    await page.getByLabel('Who takes over').fill('Night shift');
    await page.getByLabel('Remaining plan').fill('Scan the threshold\n'.repeat(12));
    await button(page, 'Hand over').click();
    const report = page.getByRole('region', { name: 'Report' });
    for (const text of [
      'Shifter to Night shift',
      NOTE,
      WARNING,
      'Error alarm: silent plane',
      'dut.threshold',
      'Runs taken: 1',
    ]) {
      await expect(report).toContainText(text);
    }
    await expect(report.locator('img, b')).toHaveCount(0);
    await expect(page.getByRole('navigation')).toContainText('Night shift');
    await expectAccessible(page);

    const saved = await page.context().newPage();
    await saved.setContent(await downloaded(page, 'Save for printing'));
    await expect(saved.getByRole('cell', { name: NOTE })).toHaveCount(2);
    await expect(saved.locator('img, b')).toHaveCount(0);
    expect((await saved.pdf({ preferCSSPageSize: true })).toString('latin1').match(/\/Type \/Page\b/g)).toHaveLength(1);
  });
});

test('freezing and then killing the window leaves the recording complete, and a new one rejoins', async ({
  page,
  engine,
  playwright,
  launchOptions,
}) => {
  test.skip(process.platform === 'win32', 'Windows cannot pause a process by a signal');
  const snapshot = (): Promise<ControlSnapshot> => engine.api.control.snapshot.query();
  const recordsMore = async (): Promise<void> => {
    const recordedB = async (): Promise<number> => (await snapshot()).acquisition?.recording.bytes ?? 0;
    await expect.poll(recordedB).toBeGreaterThan((await recordedB()) + 500_000);
  };
  const doomed = await playwright.chromium.launchServer({ ...launchOptions, host: '127.0.0.1' });
  // The browser leads a process group, so this reaches all of its processes.
  const signal = (name: NodeJS.Signals): boolean => process.kill(-doomed.process().pid!, name);
  try {
    const first = await (await playwright.chromium.connect(doomed.wsEndpoint())).newPage();
    await takeData(first, engine);
    await expect.poll(() => factOf(residual(first, 'x'), /^Entries$/)).toBeGreaterThan(0);
    signal('SIGSTOP');
    await recordsMore();
  } finally {
    signal('SIGKILL');
    await doomed.kill();
  }
  await expect.poll(async () => (await snapshot()).holder).toBeNull();
  await recordsMore();

  await page.goto(engine.url);
  await expect(stateOf(page)).toHaveText('Running');
  await expect.poll(() => factOf(residual(page, 'x'), /^Entries$/)).toBeGreaterThan(0);
  await command(page, 'Stop run');
  await expect(stateOf(page)).toHaveText('Configured');
  const { status, acquisition } = await engine.api.runs.get.query({ run: 1 });
  expect(status).toBe('complete');
  expect(acquisition?.sources).toHaveLength(5);
  for (const { sent, recorded } of acquisition!.sources) expect(recorded).toBe(sent);
  await expectAccessible(page);
});
