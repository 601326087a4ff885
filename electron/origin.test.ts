import { expect, test } from 'vitest';
import { hasOrigin } from './origin.js';

test.each([
  ['http://127.0.0.1:4000/#token=a', true],
  ['http://127.0.0.1:40001/', false],
  ['http://127.0.0.1:4000@other.invalid/', false],
  ['file:///index.html', false],
  ['', false],
  [undefined, false],
])("%j is the engine's page: %j", (url, expected) => {
  expect(hasOrigin(url, 'http://127.0.0.1:4000')).toBe(expected);
});
