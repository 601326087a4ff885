import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { packageRoot } from './runtime/paths.js';

/** A path inside the public sample data; skips the test, with the reason, where that is absent. */
export function sampleData(context, ...parts) {
  const path = resolve(packageRoot, process.env.BEAMDESK_TEST_DATA ?? '../shared/data', ...parts);
  if (!existsSync(path)) context.skip(`${path} is absent; point BEAMDESK_TEST_DATA at the sample data`);
  return path;
}

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'beamdesk-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
