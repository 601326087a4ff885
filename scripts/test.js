// `npm test`: sets up what is missing, runs every check even if one fails, and adds up the results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from './build.js';
import { findChromium, installChromium } from './chromium.js';
import { ensureDependencies } from './dependencies.js';
import { findNatsServer, installNatsServer } from './nats.js';
import { ensurePyvisa } from './pyvisa.js';

ensureDependencies();

const tally = { passed: 0, failed: 0, skipped: 0 };
const failedSteps = [];

const chromium = findChromium() ?? installChromium();
if (chromium) process.env.BEAMDESK_CHROMIUM = chromium;
else console.error('Chromium could be neither found nor installed. Install it, or name it in BEAMDESK_CHROMIUM.');

if (!(findNatsServer() ?? installNatsServer())) {
  console.error(
    'nats-server is absent, so the tests of workers will skip. Install it, or name it in BEAMDESK_NATS_SERVER.',
  );
}

if (!ensurePyvisa()) console.error('PyVISA is absent (Debian: python3-pyvisa-py), so the tests that use it will skip.');

/** Runs an npm script. One that fails with no failed test to show for it counts as one failure. */
async function step(script, { words = [], readCounts = () => undefined, isQuiet = false } = {}) {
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

const reports = mkdtempSync(join(tmpdir(), 'beamdesk-reports-'));
const [unitReport, browserReport] = [join(reports, 'unit.json'), join(reports, 'browser.json')];
const readReport = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined);

await step('build');

// These take minutes of one core, and fill the time that tests spend waiting.
const staticChecks = (async () => {
  for (const script of ['lint', 'types', 'layers']) await step(script, { isQuiet: true });
})();

await step('test:unit', {
  words: ['--reporter=default', '--reporter=json', `--outputFile.json=${unitReport}`],
  readCounts() {
    const report = readReport(unitReport);
    return report && { passed: report.numPassedTests, failed: report.numFailedTests, skipped: report.numPendingTests };
  },
});

process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = browserReport;
await step('test:browser', {
  words: ['--reporter=list,json'],
  readCounts() {
    const stats = readReport(browserReport)?.stats;
    return stats && { passed: stats.expected + stats.flaky, failed: stats.unexpected, skipped: stats.skipped };
  },
});
await staticChecks;

rmSync(reports, { recursive: true });
console.log('');
if (failedSteps.length > 0) console.log(`Failed steps: ${failedSteps.join(', ')}`);
if (tally.skipped > 0) console.log(`${tally.skipped} skipped`);
console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exitCode = tally.failed > 0 ? 1 : 0;
