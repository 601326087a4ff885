import { defineConfig } from '@playwright/test';

// Apart from the browser tests, because it needs Electron's binary and `npm run package -- --inspectable`.
export default defineConfig({ testMatch: '*.smoke.ts', workers: 1, timeout: 300_000, expect: { timeout: 60_000 } });
