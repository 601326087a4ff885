import { buildEngine, buildPage } from '../scripts/build.js';

/** Builds once, before any test's clock starts. */
export default async function build(): Promise<void> {
  await buildEngine();
  await buildPage();
}
