import { expect, it } from 'vitest';
import { SpanLog } from './span-log.js';

it('joins spans that come late, also once earlier ones have gone to disk', () => {
  const log = new SpanLog();
  for (let at = 0; at < 4e5; at += 4) for (const from of [at + 2, at, at + 1]) log.add(from, from + 1);
  let [count, wrong] = [0, 0];
  log.drain((from, to) => (wrong += Number(from !== 4 * count++ || to !== from + 3)));
  expect([count, wrong]).toEqual([1e5, 0]);
});
