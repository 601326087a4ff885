import { expect, test } from 'vitest';
import { parseSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { SetupError } from './problems.js';
import { folderWith, SMALL_SETUP } from '../../setup/setup.fixture.js';
import { TomlDocument } from './toml-document.js';

/** Each with a value that lies `depth` deep. */
const NESTINGS: Record<string, (depth: number) => string> = {
  lists: (depth) => `roi = ${'['.repeat(depth - 1)}1${']'.repeat(depth - 1)}`,
  'lists after an item': (depth) => `roi = ${'[1.5, '.repeat(depth - 1)}1${']'.repeat(depth - 1)}`,
  'inline tables': (depth) => `roi = ${'{ b = 1, a = '.repeat(depth - 1)}1${'}'.repeat(depth - 1)}`,
  'dotted keys': (depth) => `roi${'."a"'.repeat(depth - 1)} = 1`,
  'dotted keys in an inline table': (depth) => `roi = { b = [], a${'.a'.repeat(depth - 2)} = 1 }`,
  'a header': (depth) => `[run${'.a'.repeat(depth - 2)}]\nb = 1`,
  'a header of a list': (depth) => `[[run${'.a'.repeat(depth - 2)}]]\nb = 1`,
};

test.each(Object.entries(NESTINGS))('%s may be 32 deep and no more', (_, nested) => {
  expect(() => new TomlDocument(nested(32))).not.toThrow();
  expect(() => new TomlDocument(nested(33))).toThrow('nested more than 32 deep');
  const deep = nested(20_000);
  expect(() => parseSetup(SMALL_SETUP + deep, { place: 'my.toml' })).toThrow(
    /^my.toml, line 21: .*32 deep here. Close/,
  );
  const folder = folderWith({ 'own.toml': `name = "own"\n${deep}` });
  expect(() => parseSetup(SMALL_SETUP.replace('"mupix7"', '"own.toml"'), { folder })).toThrow(
    /line 8, a.chip: own.toml, line 2: .*32 deep/,
  );
});

test('a parameter is refused at any depth with what it should be', () => {
  const setup = parseSetup(SMALL_SETUP);
  for (const depth of [31, 33, 2500, 20_000]) {
    const value = '['.repeat(depth) + ']'.repeat(depth);
    expect(() => withParameter(setup, 'dut.roi', value)).toThrow(SetupError);
  }
});

test('the refusal points at the bracket that is one too many', () => {
  const problems = [expect.objectContaining({ line: 2, column: 36 })];
  expect(() => new TomlDocument(`a = 1\nb = ${'['.repeat(99)}`)).toThrow(expect.objectContaining({ problems }));
});

test('brackets and dots in texts, comments and numbers, or side by side, are no nesting', () => {
  const marks = '[{.'.repeat(40);
  const text = [
    `a = "\\"${marks}\\\\" # " ${marks}`,
    `b = '${marks}\\'`,
    `c = """\n${marks}\\"""${marks}""""`,
    `d = '''\n${marks}'''''`,
    `"${marks}" = [${'[1.5, { x.y = 2.5 }],\n'.repeat(40)}]`,
    ...Array.from({ length: 40 }, (_, index) => `[t${index}.u]\nv.w = 0.5`),
  ].join('\n');
  expect(Object.keys(new TomlDocument(text).root)).toHaveLength(45);
  expect(() => new TomlDocument(`${text}\n${NESTINGS.lists(31)}`)).toThrow('32 deep');
});

test.each([
  ['text', `"${'a'.repeat(150_000)}"`],
  ['text of many lines', `'''${'a\n'.repeat(75_000)}'''`],
  ['number', '1'.repeat(150_000)],
  ['fraction', `${'1'.repeat(49_000)}.${'1'.repeat(150_000)}`],
])('a %s that would overflow the parser is refused', (_, value) => {
  expect(() => parseSetup(`${SMALL_SETUP}x = ${value}`)).toThrow(/line 21: .*longer than 50000 characters. Shorten/);
});
