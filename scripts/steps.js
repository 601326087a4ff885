// Runs npm scripts as the steps of `npm test` or `npm run check`, and adds up their results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from './build.js';

const tally = { passed: 0, failed: 0, skipped: 0 };
const failedSteps = [];
const reports = mkdtempSync(join(tmpdir(), 'beamdesk-reports-'));
const readReport = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined);

/** Runs an npm script. One that fails with no failed test to show for it counts as one failure. */
export async function step(script, { words = [], readCounts = () => undefined, isQuiet = false } = {}) {
  const heading = `\n== ${script}\n`;
  if (!isQuiet) process.stdout.write(heading);
  const child = spawn('npm', ['run', '--silent', script, '--', ...words], {
    cwd: root,
    shell: process.platform === 'win32',
    stdio: isQuiet ? 'pipe' : 'inherit',
  });
  const [[status], ...output] = await Promise.all([
    once(child, 'close'),
    ...(isQuiet ? [child.stdout, child.stderr].map(text) : []),
  ]);
  if (isQuiet) process.stdout.write(heading + output.join(''));
  const { passed = 0, failed = 0, skipped = 0 } = readCounts() ?? {};
  tally.passed += passed;
  tally.skipped += skipped;
  tally.failed += status === 0 ? failed : Math.max(1, failed);
  if (status !== 0) failedSteps.push(script);
}

export function unitTests(...words) {
  const path = join(reports, 'unit.json');
  return step('test:unit', {
    words: [...words, '--reporter=default', '--reporter=json', `--outputFile.json=${path}`],
    readCounts() {
      const report = readReport(path);
      return (
        report && { passed: report.numPassedTests, failed: report.numFailedTests, skipped: report.numPendingTests }
      );
    },
  });
}

export function browserTests() {
  const path = (process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = join(reports, 'browser.json'));
  return step('test:browser', {
    words: ['--reporter=list,json'],
    readCounts() {
      const stats = readReport(path)?.stats;
      return stats && { passed: stats.expected + stats.flaky, failed: stats.unexpected, skipped: stats.skipped };
    },
  });
}

/** Prints the totals and sets the exit status. */
export function sumUp() {
  rmSync(reports, { recursive: true });
  console.log('');
  if (failedSteps.length > 0) console.log(`Failed steps: ${failedSteps.join(', ')}`);
  if (tally.skipped > 0) console.log(`${tally.skipped} skipped`);
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  process.exitCode = tally.failed > 0 ? 1 : 0;
}
