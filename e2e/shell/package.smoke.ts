import { _electron as electron, expect, test } from '@playwright/test';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const OUTPUT = fileURLToPath(new URL('../../release/inspectable', import.meta.url));
const [PROGRAM, RESOURCES] = {
  linux: ['beamdesk-console', 'resources'],
  win32: ['Beamdesk.exe', 'resources'],
  darwin: ['Beamdesk.app/Contents/MacOS/Beamdesk', 'Beamdesk.app/Contents/Resources'],
}[process.platform];

test('the packaged application takes a run, and survives the loss of its page and of its engine', async () => {
  const unpacked = join(
    OUTPUT,
    readdirSync(OUTPUT).find((name) => /^(linux|win|mac)/.test(name)),
  );
  const [executablePath, scratch] = [join(unpacked, PROGRAM), mkdtempSync(join(tmpdir(), 'beamdesk-shell-'))];
  const env = {
    ...process.env,
    BEAMDESK_DATA: join(scratch, 'campaign'),
    BEAMDESK_SHELL_DATA: join(scratch, 'shell'),
    BEAMDESK_BACKEND: 'cpu',
  };
  const engine = join(unpacked, RESOURCES, 'engine');
  const beamdesk = (...words) =>
    JSON.parse(
      spawnSync(join(engine, 'runtime/node'), [join(engine, 'bin/beamdesk.js'), '--json', ...words], { env }).stdout,
    );
  const enginePid = () => JSON.parse(readFileSync(join(env.BEAMDESK_DATA, 'engine.json'), 'utf8')).pid;

  const app = await electron.launch({ executablePath, env });
  // Asked of the shell, because Playwright does not follow a page through its crash.
  const titles = () =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().map((window) => window.getTitle()));
  const pagePid = () =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getOSProcessId());
  try {
    const page = await app.firstWindow({ timeout: 120_000 });
    await page.getByRole('banner').getByRole('button', { name: 'Take data' }).click();
    await expect(page.getByRole('status', { name: 'State' })).toHaveText('Running');
    expect(await page.evaluate(() => [typeof require, typeof window.beamdeskShell.chooseFiles])).toEqual([
      'undefined',
      'function',
    ]);

    await page.getByRole('link', { name: 'Monitoring' }).click();
    await page
      .getByRole('figure', { name: /Hit map/ })
      .first()
      .getByRole('button', { name: 'Export' })
      .click();
    const [plot] = await Promise.all([
      app.waitForEvent('window'),
      page.getByRole('menuitem', { name: 'Open in a window' }).click(),
    ]);
    await expect(plot.getByRole('figure')).toHaveCount(1);
    await plot.close();

    const second = spawnSync(executablePath, process.platform === 'linux' ? ['--no-sandbox'] : [], {
      env,
      timeout: 60_000,
    });
    expect(second.status, 'a second instance leaves at once').toBe(0);

    const crashed = await pagePid();
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.forcefullyCrashRenderer());
    await expect.poll(async () => ![0, crashed].includes(await pagePid())).toBe(true);
    await expect.poll(titles).toEqual(['Running · Beamdesk']);

    process.kill(enginePid(), 'SIGKILL');
    await expect.poll(titles).toEqual(['Unconfigured · Beamdesk']);
    expect(beamdesk('runs')).toMatchObject([{ run: 1, status: 'interrupted' }]);
  } finally {
    await app.evaluate(
      ({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 0, checkboxChecked: false })),
    );
    await app.close();
    expect(beamdesk('shutdown'), 'the engine outlives the shell').toEqual({ was_running: true });
  }
});
