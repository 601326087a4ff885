// `npm run package`: the desktop packages of this system, in release/packages.
// With --inspectable, only an unpacked application in release/inspectable, which Playwright is allowed to drive.
import { build } from 'electron-builder';
import { root } from './build.js';
import { stage } from './stage.js';

const inspectable = {
  dir: true,
  config: {
    directories: { output: 'release/inspectable' },
    electronFuses: { enableNodeCliInspectArguments: true },
  },
};

await stage();
await build({ projectDir: root, publish: 'never', ...(process.argv.includes('--inspectable') ? inspectable : {}) });
