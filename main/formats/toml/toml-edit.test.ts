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

test('a long mask is replaced as a whole', () => {
  const pixels = Array.from({ length: 2000 }, (_, index) => `[${index % 40}, ${index >> 2}],\n`);
  const edited = editToml(`mask = [\n${pixels.join('')}] # noisy\n`, [{ keys: ['mask'], value: [[7, 7]] }]);
  expect(edited).toBe('mask = [[7, 7]] # noisy\n');
});

test('a value that TOML cannot hold is refused as bad input', () => {
  expect(() => editToml(TEXT, [{ keys: ['name'], value: '\ud800' }])).toThrow(InputError);
});
