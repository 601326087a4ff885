import { dirname } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { counted } from '../../../common/text/format.js';
import { textWithFullPaths } from '../../setup/export-setup.js';
import { loadSetup, presetNames, setupPath } from '../../setup/load-setup.js';
import { listParameters } from '../../setup/parameters.js';
import { SetupError } from '../../formats/toml/problems.js';
import { type GlobalOptions, optionsOf } from '../options/options.js';
import { formatTable, printResult } from '../terminal/output.js';

const SETUP_HELP = "a preset's name or a TOML file";

function show(source: string, options: GlobalOptions): void {
  const setup = loadSetup(source);
  const text = textWithFullPaths(setup, dirname(setupPath(source)));
  const { name, description } = setup;
  printResult(options, { name, description, text, parameters: listParameters(setup) }, () => text.trimEnd());
}

function check(source: string, options: GlobalOptions): void {
  try {
    const { name, planes, devices, notes } = loadSetup(source);
    const summary = `${source} is a valid setup, with ${counted(planes.length, 'plane')} and ${counted(devices.length, 'device')}.`;
    printResult(options, { valid: true, name, problems: [], notes }, () =>
      [summary, ...(notes ?? []).map((note) => `Note: ${note}`)].join('\n'),
    );
  } catch (error) {
    if (options.json && error instanceof InputError) {
      const { problem, remedy } = error;
      const problems =
        error instanceof SetupError ? error.problems : [{ line: 1, column: 1, path: '', problem, remedy }];
      printResult(options, { valid: false, name: null, problems }, () => '');
    }
    throw error;
  }
}

function list(options: GlobalOptions): void {
  const presets = presetNames().map((name) => ({ name, description: loadSetup(name).description }));
  const rows = presets.map(({ name, description }) => [name, description]);
  printResult(options, presets, () => formatTable(rows, [0, 1]));
}

export function addSetup(program: Command): void {
  const setup = program.command('setup').description('show, check and list setups');
  setup
    .command('show')
    .description('print a setup as TOML')
    .argument('<setup>', SETUP_HELP)
    .action((source: string) => show(source, optionsOf(setup)));
  setup
    .command('check')
    .description('validate a setup and the files that it names, without touching any device')
    .argument('<setup>', SETUP_HELP)
    .action((source: string) => check(source, optionsOf(setup)));
  setup
    .command('list')
    .description('list the presets')
    .action(() => list(optionsOf(setup)));
}
