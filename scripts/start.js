// `npm start`: everything between a fresh clone and the console. Arguments go on to `beamdesk`.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './build.js';
import { ensureDependencies, run } from './dependencies.js';

const ELECTRON_DOWNLOAD_LIMIT_MS = 60_000;

/** Once per installation, so that an offline machine does not wait at every start. */
function tryInstallingElectron() {
  const folder = join(root, 'node_modules/electron');
  const attempted = join(folder, '.download-attempted');
  const [major, minor] = process.versions.node.split('.').map(Number);
  const installerRunsHere = major > 22 || (major === 22 && minor >= 12);
  if (!installerRunsHere || existsSync(join(folder, 'path.txt')) || existsSync(attempted)) return;
  writeFileSync(attempted, '');
  console.error("Downloading Electron's binary.");
  if (!run(process.execPath, [join(folder, 'install.js')], { stdio: 'ignore', timeout: ELECTRON_DOWNLOAD_LIMIT_MS })) {
    console.error('The download failed. To try again later: npx install-electron');
  }
}

ensureDependencies();
tryInstallingElectron();
// It builds whatever is out of date.
await import('../bin/beamdesk.js');
