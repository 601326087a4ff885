import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export interface RunningEngine {
  /** With the token. */
  url: string;
  /** The campaign folder, removed after the test. */
  folder: string;
  signal: (signal: NodeJS.Signals) => void;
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

export const test = base.extend<{ engine: RunningEngine; pageErrors: string[] }>({
  /** The real engine on an empty campaign. */
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  engine: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'beamdesk-e2e-'));
    const child = spawn(process.execPath, [COMMAND, 'serve', '--port', '0', '--data', folder], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    try {
      const url = await firstUrlIn(child.stdout);
      if (url === undefined) throw new Error('The engine ended without printing its URL');
      await use({ url, folder, signal: (signal) => child.kill(signal) });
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
  await page.getByRole('navigation').getByRole('link', { name: title }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
}

export async function startSimulator(page: Page, engine: RunningEngine): Promise<void> {
  await page.goto(engine.url);
  await page.getByRole('button', { name: 'Start simulator' }).click();
  await expect(stateOf(page)).toHaveText('Tracking');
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
