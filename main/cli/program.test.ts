import { Command } from 'commander';
import { expect, test } from 'vitest';
import { COMMAND_GROUPS } from './command-groups.js';
import { createProgram } from './program.js';

const namesOf = (program) => program.commands.map((command) => command.name());

test.for(COMMAND_GROUPS)('the group of $names adds just those commands', async ({ names, load }) => {
  const program = new Command();
  (await load())(program);
  expect(namesOf(program)).toEqual(names);
});

test('a command is told from the value of an option, and anything else loads them all', async () => {
  expect(namesOf(await createProgram(['--json', '--data', 'run', 'scan', 'serve']))).toEqual(['scan']);
  const all = COMMAND_GROUPS.flatMap(({ names }) => names);
  for (const words of [[], ['help', 'run'], ['rnu'], ['--data', 'run']]) {
    expect(namesOf(await createProgram(words))).toEqual(all);
  }
});
