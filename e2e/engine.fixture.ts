import { test as base, expect, type Locator, type Page } from '@playwright/test';
import type Axe from 'axe-core';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { EngineClient } from '../main/api/client.js';
import { headlessShellOf } from '../scripts/chromium.js';

declare const axe: typeof Axe;

export interface RunningEngine {
  /** With the token. */
  url: string;
  /** The campaign folder, removed after the test. */
  folder: string;
  signal: (signal: NodeJS.Signals) => void;
  stop: () => Promise<void>;
  /** After `stop`, on the same campaign. It changes `url` and `api`. Port 0 takes a free one. */
  start: (port: number) => Promise<void>;
  /** A second client, named "Script". Once it has commanded, it holds control until `control.release`. */
  api: EngineClient['api'];
}

const COMMAND = fileURLToPath(new URL('../bin/beamdesk.js', import.meta.url));
const AXE_SOURCE = readFileSync(fileURLToPath(import.meta.resolve('axe-core/axe.min.js')), 'utf8');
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

  launchOptions: [
    ({ launchOptions }, use, { project }) => {
      const isHeaded = project.use.headless === false;
      return use(
        isHeaded ? launchOptions : { ...launchOptions, executablePath: headlessShellOf(launchOptions.executablePath) },
      );
    },
    { scope: 'worker' },
  ],

  /** The real engine on an empty campaign. */
  engine: async ({ preset }, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'beamdesk-e2e-'));
    const engine = { folder } as RunningEngine;
    const launch = async (port: number, words: string[]): Promise<void> => {
      const serve = ['serve', '--port', String(port), '--data', folder, '--backend', 'cpu', ...words];
      const child = spawn(process.execPath, [COMMAND, ...serve], { stdio: ['ignore', 'pipe', 'inherit'] });
      const exited = once(child, 'exit');
      const end = async (): Promise<void> => {
        const lastResort = setTimeout(() => child.kill('SIGKILL'), SHUTDOWN_LIMIT_MS);
        child.kill('SIGTERM');
        await exited;
        clearTimeout(lastResort);
      };
      engine.stop = end;
      const url = await firstUrlIn(child.stdout);
      if (url === undefined) throw new Error('The engine ended without printing its URL');
      const { origin, hash } = new URL(url);
      const client = new EngineClient({ url: origin, token: hash.replace('#token=', ''), pid: child.pid! }, 'Script');
      [engine.url, engine.api, engine.signal] = [url, client.api, (signal) => child.kill(signal)];
      engine.stop = () => {
        client.close();
        return end();
      };
    };
    engine.start = (port) => launch(port, []);
    try {
      await launch(0, preset === undefined ? [] : ['--setup', preset]);
      await use(engine);
    } finally {
      await engine.stop();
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

/** For a test that needs fewer particles than its preset sends. It leaves nobody in control. */
export async function weakenBeam({ api }: RunningEngine, rate: string): Promise<void> {
  await api.parameters.set.mutate({ changes: [{ path: 'simulation.beam_rate', value: rate }] });
  await api.control.release.mutate();
}

/** Opens the console and starts a run, as a user does. */
export async function takeData(page: Page, engine: RunningEngine): Promise<void> {
  await page.goto(engine.url);
  await command(page, 'Take data');
  await expect(stateOf(page)).toHaveText('Running');
}

/** Fails on what axe rates as a serious or critical barrier on the page as it stands. */
export async function expectAccessible(page: Page): Promise<void> {
  if (await page.evaluate(() => typeof axe === 'undefined')) await page.evaluate(`${AXE_SOURCE}; undefined`);
  const serious = await page.evaluate(async () => {
    // Halfway through a fade, text has neither of its real colours.
    const fades = document.getAnimations().filter((animation) => animation instanceof CSSTransition);
    await Promise.allSettled(fades.map(({ finished }) => finished));
    const { violations } = await axe.run({ resultTypes: ['violations'] });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  });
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

/** Fails on a number in a table that runs over two lines, leaves its cell, or is partly hidden. */
export async function expectWholeNumbers(page: Page): Promise<void> {
  const faults = await page.evaluate(() => {
    const found: string[] = [];
    for (const cell of document.querySelectorAll('td, th')) {
      for (const input of cell.querySelectorAll('input')) {
        if (input.scrollWidth > input.clientWidth) found.push(`cut off in its field: ${input.value}`);
      }
      const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
      for (let text = texts.nextNode(); text; text = texts.nextNode()) {
        // A long comment or help text may end in an ellipsis, and has the whole as its tooltip.
        if (text.parentElement!.closest('.run-comment, small[title]:not(.verdict)')) continue;
        const edge = Math.min(...[cell, text.parentElement!].map((box) => box.getBoundingClientRect().right));
        for (const { index, 0: number } of text.textContent!.matchAll(/[−-]?\d[\d.\u202f]*/g)) {
          const range = new Range();
          range.setStart(text, index);
          range.setEnd(text, index + number.length);
          const boxes = [...range.getClientRects()].filter(({ width }) => width > 0);
          if (new Set(boxes.map(({ top }) => Math.round(top))).size > 1) found.push(`broken: ${text.textContent}`);
          if (boxes.some(({ right }) => right > edge + 1)) found.push(`cut off: ${cell.textContent}`);
        }
      }
    }
    return found;
  });
  expect(faults).toEqual([]);
}
