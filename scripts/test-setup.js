import { fileURLToPath } from 'node:url';
import { buildEngine } from './build.js';

/** For all Node processes that this one starts, and theirs. */
export function preloadInChildren() {
  const option = `--require ${JSON.stringify(fileURLToPath(new URL('test-preload.cjs', import.meta.url)))}`;
  const { NODE_OPTIONS = '' } = process.env;
  if (!NODE_OPTIONS.includes(option)) process.env.NODE_OPTIONS = `${NODE_OPTIONS} ${option}`;
}

/** Before the unit tests, which run the compiled engine. */
export async function setup() {
  preloadInChildren();
  await buildEngine();
}
