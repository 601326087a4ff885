import { defineConfig } from '@playwright/test';
import { findChromium } from './scripts/chromium.js';

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/build.ts',
  // Each test runs an engine with its own threads, and waits for it half of the time.
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  reporter: 'list',
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1366, height: 768 },
    actionTimeout: 60_000,
    // Menus and dialogs open at once, and no frames are drawn for their transitions.
    contextOptions: { reducedMotion: 'reduce' },
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findChromium(),
      // The browser talks to the engine on loopback and to nothing else.
      args: [
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
        // Each page lives for seconds, too short for a software GPU or the last compiler tier to pay.
        '--disable-gpu',
        '--js-flags=--no-turbofan --no-maglev',
      ],
    },
  },
});
