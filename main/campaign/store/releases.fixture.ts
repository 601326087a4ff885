import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { packageRoot } from '../../runtime/paths.js';
import { scratchFolder } from '../../test-data.fixture.js';

// Made by scripts/release-campaign.js. Never write one again: add one for each release.
const FOLDER = join(packageRoot, 'main/campaign/store/releases');

export const RELEASES = readdirSync(FOLDER);

/** The root of a copy of a release's campaign. */
export function releasedCampaign(release) {
  const root = scratchFolder();
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(join(FOLDER, release))))) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
  }
  return root;
}
