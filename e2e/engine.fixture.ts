import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { EngineClient } from '../main/api/client.js';

export interface RunningEngine {
  /** With the token. */
  url: string;
  /** The campaign folder, removed after the test. */
  folder: string;
  signal: (signal: NodeJS.Signals) => void;
  /** A second client, named "Script". Once it has commanded, it holds control until `control.release`. */
  api: EngineClient['api'];
}

const COMMAND = fileURLToPath(new URL('../bin/beamdesk.js', import.meta.url));
const SHUTDOWN_LIMIT_MS = 20_000;

async function firstUrlIn(output: NodeJS.ReadableStream): Promise<string | undefined> {
  for await (const line of createInterface({ input: output })) {
    const url = /http:\/\/\S+/.exec(line)?.[0];
    if (url) return url;
  }
  return undefined;
}

export const test = base.extend<{ preset: string | undefined; engine: RunningEngine; pageErrors: string[] }>({
  /** `test.use({ preset: 'mupix-mami' })`; without it, whatever a first start opens. */
  preset: [undefined, { option: true }],

  /** The real engine on an empty campaign. */
  engine: async ({ preset }, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'beamdesk-e2e-'));
    const setup = preset === undefined ? [] : ['--setup', preset];
    const child = spawn(
      process.execPath,
      [COMMAND, 'serve', '--port', '0', '--data', folder, '--backend', 'cpu', ...setup],
      {
        stdio: ['ignore', 'pipe', 'inherit'],
      },
    );
    const exited = once(child, 'exit');
    try {
      const url = await firstUrlIn(child.stdout);
      if (url === undefined) throw new Error('The engine ended without printing its URL');
      const { origin, hash } = new URL(url);
      const client = new EngineClient({ url: origin, token: hash.replace('#token=', ''), pid: child.pid! }, 'Script');
      await use({ url, folder, signal: (signal) => child.kill(signal), api: client.api });
      client.close();
    } finally {
      const lastResort = setTimeout(() => child.kill('SIGKILL'), SHUTDOWN_LIMIT_MS);
      child.kill('SIGTERM');
      await exited;
      clearTimeout(lastResort);
      rmSync(folder, { recursive: true, force: true });
    }
  },

  /** Any test fails on an error in the browser's console. */
  pageErrors: [
    // Needing the engine makes this check run before the engine ends.
    async ({ page, engine }, use) => {
      const errors: string[] = [];
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      page.on('pageerror', (error) => errors.push(error.message));
      await use(errors);
      expect(errors, `errors in the console of the engine in ${engine.folder}`).toEqual([]);
    },
    { auto: true },
  ],
});

export function stateOf(page: Page): Locator {
  return page.getByRole('status', { name: 'State' });
}

export async function openView(page: Page, title: string): Promise<void> {
  await page.getByRole('navigation').getByRole('link', { name: title, exact: true }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
}

/** Presses a button of the permanent bar. */
export async function command(page: Page, label: 'Take data' | 'Stop run' | 'Ramp down'): Promise<void> {
  await page.getByRole('banner').getByRole('button', { name: label }).click();
}

/** Opens the console and starts a run, as a user does. */
export async function takeData(page: Page, engine: RunningEngine): Promise<void> {
  await page.goto(engine.url);
  await command(page, 'Take data');
  await expect(stateOf(page)).toHaveText('Running');
}

/** Fails on what axe rates as a serious or critical barrier on the page as it stands. */
export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ['violations'] })
    .setLegacyMode()
    .analyze();
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  expect(serious).toEqual([]);
}

/** A number printed with a plot, as a user reads it; NaN while the plot shows none. */
export async function factOf(plot: Locator, label: RegExp): Promise<number> {
  const facts = await plot
    .locator('[data-fact]')
    .evaluateAll((elements) =>
      elements.map((element) => [element.getAttribute('data-fact') ?? '', element.textContent]),
    );
  const text = facts.find(([name]) => label.test(name))?.[1] ?? '';
  return parseFloat(text.replace('−', '-').replaceAll('\u202f', ''));
}
