import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{common,main,renderer,electron,bench}/**/*.test.{ts,tsx}'],
    globalSetup: 'scripts/test-setup.js',
    server: { deps: { external: [/\/dist\/main\//] } },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
