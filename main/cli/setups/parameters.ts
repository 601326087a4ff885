import type { Command } from 'commander';
import type { ParameterInfo } from '../../../common/parameters/parameters.js';
import type { Setup } from '../../../common/setup/setup.js';
import { findParameters, formatParameter, listParameters } from '../../setup/parameters.js';
import { optionsOf } from '../options/options.js';
import { formatTable, printResult } from '../terminal/output.js';
import { changeOf, forceOption } from '../options/run-options.js';
import { withEngine } from '../engine/with-engine.js';

/** `dut` names all of that plane's parameters. */
function parametersAt(setup: Setup, path: string | undefined): ParameterInfo[] {
  const below = listParameters(setup).filter((info) => path === undefined || info.path.startsWith(`${path}.`));
  return path === undefined || below.length > 0 ? below : findParameters(setup, path);
}

export function addParameters(program: Command): void {
  const get = program
    .command('get')
    .description('show parameters of the open setup, and what the devices read back')
    .argument('[path]', 'such as dut.threshold, *.threshold or hv; if left out, all')
    .action(async (path: string | undefined) => {
      const options = optionsOf(get);
      const [{ setup }, { devices }] = await withEngine(options, 'brief', (api) =>
        Promise.all([api.setups.get.query(), api.control.snapshot.query()]),
      );
      const known = devices.flatMap(({ isConnected, values }) => (isConnected ? values : []));
      const entries = parametersAt(setup, path).map((info) => {
        const { applied = null, readBack = null } = known.find((value) => value.path === info.path) ?? {};
        const { value, unit = null, isLive } = info;
        return {
          path: info.path,
          value,
          unit,
          text: formatParameter(info),
          applied,
          read_back: readBack,
          live: isLive,
        };
      });
      const rows = entries.map(({ path, text, unit, read_back: value }) => [
        path,
        text,
        value === null ? '' : `reads ${formatParameter({ value, unit: unit ?? undefined })}`,
      ]);
      printResult(options, entries, () => formatTable(rows, [0, 1, 2]));
    });

  const set = program
    .command('set')
    .description('change parameters of the open setup: all of them, or none')
    .argument('<path=value...>', 'such as dut.threshold=0.72V')
    .addOption(forceOption())
    .action(async (assignments: string[]) => {
      const options = optionsOf<{ force?: boolean }>(set);
      const request = { changes: assignments.map(changeOf), force: options.force };
      const { version, differences } = await withEngine(options, 'brief', (api) => api.parameters.set.mutate(request));
      const changes = differences.map(({ path, from, to }) => ({ path, from, to }));
      const lines = changes.map(({ path, from, to }) => `${path}: ${from} -> ${to}`);
      printResult(options, { setup_version: version, changes }, () =>
        changes.length > 0 ? [...lines, `Stored as setup version ${version}.`].join('\n') : 'Nothing has changed.',
      );
    });
}
