import { expect, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { editToml } from './toml-edit.js';

const TEXT = `# About the setup.
name = "a"

# About the first plane.
[planes.a]
address = 16   # set by jumpers
dacs.VN = 20
mask = [
  [1, 2], # hot
  [3, 4], # dead
]
# trim_file = "a.txt"

# About the second plane.
[planes.b] # spare
`;

test.each([
  ['planes.a.address', 17, '16', '17'],
  ['description', 'b', 'name = "a"\n', '$&description = "b"\n'],
  ['planes.a.dacs.VP', 5, '# dead\n]\n', '$&dacs.VP = 5\n'],
  ['planes.b.dacs.VN', 5, '# spare\n', '$&dacs.VN = 5\n'],
  ['planes.a.mask', JSON.parse('[[0, 0], [1, 2], [3, 4]]'), 'mask = [\n', '$&  [0, 0],\n'],
  ['run.roll_over', true, '# spare\n', '$&\n[run]\nroll_over = true\n'],
  ['name', undefined, 'name = "a"\n', ''],
  ['planes.a.address', undefined, 'address = 16   ', ''],
])('setting %s to %j leaves every comment with its subject', (path, value, before, after) => {
  expect(editToml(TEXT, [{ keys: path.split('.'), value }])).toBe(TEXT.replace(before, after));
});

test.each([
  [
    'a position',
    'at = [\n  "0mm", # x\n  "1mm", # y\n]\n',
    'at',
    ['1mm', '0mm'],
    'at = [\n  "1mm", # x\n  "0mm", # y\n]\n',
  ],
  ['the space around a value', '[a]\nb\t=\t1\t# c\nd = 2  \n', 'a.b', 300, '[a]\nb\t=\t300\t# c\nd = 2  \n'],
  ['a value of another type', 'a = 1 # b\n', 'a', { c: 2 }, 'a = { c = 2 } # b\n'],
  ['Windows line ends', '[a]\r\nb = 1\r\n', 'a.b', 2, '[a]\r\nb = 2\r\n'],
  ['an inline table', 'a = { b = 0x10, c = 1 } # d\n', 'a.b', 255, 'a = { b = 0xff, c = 1 } # d\n'],
  ['a table with a header', '[a.b]\nc = 1 # x\nd = 2\n', 'a.b', { c: 3, e: 4 }, '[a.b]\nc = 3 # x\ne = 4\n'],
  ['a table of dotted keys', '[a]\nb.c = 1\nd = 2\n', 'a.b', undefined, '[a]\nd = 2\n'],
  ['a table as a value', 'a = { b = 1 } # x\n', 'a', { c: 2 }, 'a = { c = 2 } # x\n'],
  ['dotted keys at the top', 'a.b = 1\n# About c.\n[c]\n', 'a.d', 2, 'a.b = 1\na.d = 2\n# About c.\n[c]\n'],
])('an edit keeps the layout and comments of %s', (_, text, path, value, expected) => {
  expect(editToml(text, [{ keys: path.split('.'), value }])).toBe(expected);
});

test('a long mask is replaced as a whole', () => {
  const pixels = Array.from({ length: 2000 }, (_, index) => `[${index % 40}, ${index >> 2}],\n`);
  const edited = editToml(`mask = [\n${pixels.join('')}] # noisy\n`, [{ keys: ['mask'], value: [[7, 7]] }]);
  expect(edited).toBe('mask = [[7, 7]] # noisy\n');
});

test('a value that TOML cannot hold is refused as bad input', () => {
  expect(() => editToml(TEXT, [{ keys: ['name'], value: '\ud800' }])).toThrow(InputError);
});
