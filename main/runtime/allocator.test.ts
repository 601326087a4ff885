import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { compiledPath } from './paths.js';

/** Frees a large block, which raises glibc's limits; then several smaller ones, with a block that stays behind them. */
const script = (isLimited) => `
  import { setTimeout as sleep } from 'node:timers/promises';
  import { limitKeptMemory } from '${pathToFileURL(compiledPath('main/runtime/allocator.js'))}';
  if (${isLimited} && !(limitKeptMemory())) process.exit(1);
  const block = (sizeMB) => new Uint8Array(sizeMB * 1e6).fill(1);
  const collect = async () => (gc(), await sleep(200), gc());
  block(30);
  await collect();
  const beforeB = process.memoryUsage.rss();
  const blocks = [8, 8, 8, 8, 8, 8, 8, 8, 1].map(block);
  blocks.splice(0, 8);
  await collect();
  console.log((process.memoryUsage.rss() - beforeB) / 1e6 / blocks.length);`;

const keptMB = (isLimited) =>
  Number(execFileSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script(isLimited)]));

test.runIf(process.report.getReport().header.glibcVersionRuntime)('freed blocks go back to the system', () => {
  expect(keptMB(true)).toBeLessThan(keptMB(false) / 4);
});
