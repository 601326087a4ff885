// `npm test`: sets up what is missing, and runs every check even if one fails.
import { findChromium, installChromium } from './chromium.js';
import { ensureDependencies } from './dependencies.js';
import { findNatsServer, installNatsServer } from './nats.js';
import { ensurePyvisa } from './pyvisa.js';
import { browserTests, step, sumUp, unitTests } from './steps.js';
import { preloadInChildren } from './test-setup.js';

ensureDependencies();

const chromium = findChromium() ?? installChromium();
if (chromium) process.env.BEAMDESK_CHROMIUM = chromium;
else console.error('Chromium could be neither found nor installed. Install it, or name it in BEAMDESK_CHROMIUM.');

if (!(findNatsServer() ?? installNatsServer())) {
  console.error(
    'nats-server is absent, so the tests of workers will skip. Install it, or name it in BEAMDESK_NATS_SERVER.',
  );
}

if (!ensurePyvisa()) console.error('PyVISA is absent (Debian: python3-pyvisa-py), so the tests that use it will skip.');

preloadInChildren();
await step('build');
await unitTests();

// These need only the processor, and fill the time that the browser tests spend waiting.
const staticChecks = (async () => {
  for (const script of ['lint:code', 'lint:typed', 'lint:format', 'types', 'layers'])
    await step(script, { isQuiet: true });
})();
await browserTests();
await staticChecks;
sumUp();
