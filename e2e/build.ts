import { buildEngine, buildPage } from '../scripts/build.js';
import { preloadInChildren } from '../scripts/test-setup.js';

/** Builds once, before any test's clock starts. */
export default async function build(): Promise<void> {
  preloadInChildren();
  await buildEngine();
  await buildPage();
}
