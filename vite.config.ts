import react from '@vitejs/plugin-react';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('renderer', import.meta.url)),
  base: './',
  plugins: [react()],
  build: {
    outDir: fileURLToPath(new URL('dist/renderer', import.meta.url)),
    emptyOutDir: true,
    // The page's security policy takes fonts and scripts from files only.
    assetsInlineLimit: 0,
    // One bundle from the engine beside it: a view still opens after the connection is lost.
    chunkSizeWarningLimit: 2000,
  },
});
