// `npm run check`: the static checks and the quick tests, with caches, side by side.
import { ensureDependencies } from './dependencies.js';
import { step, sumUp, unitTests } from './steps.js';
import { preloadInChildren } from './test-setup.js';

ensureDependencies();
preloadInChildren();

const lint = step('lint:code', { words: ['--cache'], isQuiet: true });
await step('lint:format', { words: ['--cache'] });
for (const script of ['lint:typed', 'types', 'layers']) await step(script);
await unitTests('--mode=quick');
await lint;
sumUp();
