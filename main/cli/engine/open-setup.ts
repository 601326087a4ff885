import type { ParameterChange } from '../../../common/setup/setup.js';
import { setupPath } from '../../setup/load-setup.js';
import { printNote } from '../terminal/output.js';
import type { Api } from './with-engine.js';

const SHOWN_DIFFERENCES = 8;

/**
 * Opens `source`, if there is one, and makes the changes. A file knows nothing of the alignments, masks and settings
 * that the campaign has accepted since it was last opened, so what it replaces is told.
 */
export async function openSetup(
  api: Api,
  source: string | undefined,
  changes: ParameterChange[],
  force?: boolean,
): Promise<void> {
  if (source === undefined) {
    if (changes.length > 0) await api.parameters.set.mutate({ changes, force });
    return;
  }
  const last = (await api.setups.list.query()).at(0);
  // The engine may be another process, in another directory.
  const opened = await api.setups.load.mutate({ source: { name: setupPath(source) }, changes, force });
  for (const note of (await api.setups.get.query({ version: opened.version })).setup.notes ?? []) printNote(note);
  if (last?.name !== opened.name) return;
  const differences = await api.setups.diff.query({ from: last.version, to: opened.version });
  const replaced = differences.filter(({ path }) => !changes.some((change) => change.path === path));
  if (replaced.length === 0) return;
  const lines = replaced.slice(0, SHOWN_DIFFERENCES).map(({ path, from, to }) => `  ${path}: ${from} → ${to}`);
  if (replaced.length > lines.length) lines.push(`  and ${replaced.length - lines.length} more`);
  printNote(
    [
      '--setup replaces settings that were in use:',
      ...lines,
      `They stay in version ${last.version}, in the setup editor's history. Leave out --setup to go on with what is in use.`,
    ].join('\n'),
  );
}
