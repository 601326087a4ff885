import type { Setup } from '../../../common/setup/setup.js';
import { editSetup } from '../../setup/edit-setup.js';
import { diffSetups, parametersIn } from '../../setup/parameters.js';
import { tablesOf } from '../../setup/setup-tables.js';
import { isTable, TomlDocument } from '../../formats/toml/toml-document.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';

/** From one version of a setup to a later one. */
export interface SetupChange {
  before: Setup;
  after: Setup;
}

export interface Undone {
  setup: Setup;
  /** Parameters that somebody has changed again since. They stay as they are. */
  kept: string[];
}

/** What one author, such as `scan 3`, has changed since a version: one change for each unbroken series. Newest first. */
export function changesBy(store: SetupStore, author: string, sinceVersion: number): SetupChange[] {
  const spans: [from: number, to: number][] = [];
  let previous = sinceVersion;
  for (const { version, author: by } of store.list(sinceVersion).reverse()) {
    // A version that was read from a raw file was never the open one.
    if (by === 'rebuild') continue;
    if (by === author && spans[0]?.[1] === previous) spans[0][1] = version;
    else if (by === author) spans.unshift([previous, version]);
    previous = version;
  }
  return spans.map(([from, to]) => ({ before: store.get(from)!.setup, after: store.get(to)!.setup }));
}

/** Gives each parameter the value that another setup has, as it is written there. No other text changes. */
function withValuesFrom(setup: Setup, sources: ReadonlyMap<string, Setup>): Setup {
  const files: Record<string, string> = {};
  const parameters = tablesOf(setup).flatMap((table) => parametersIn(table));
  const edits = parameters.flatMap(({ keys, info }) => {
    const source = sources.get(info.path);
    if (!source) return [];
    const { root } = new TomlDocument(source.text);
    const value = keys.reduce<unknown>((table, key) => (isTable(table) ? table[key] : undefined), root);
    // A trim or mask file may exist nowhere but in that setup.
    if (typeof value === 'string' && Object.hasOwn(source.files, value)) files[value] = source.files[value];
    return { keys, value };
  });
  return edits.length === 0 ? setup : editSetup(setup, edits, files);
}

/** Takes back these changes, which come newest first, and nothing else. With `paths`, only those parameters. */
export function undo(setup: Setup, changes: readonly SetupChange[], paths?: readonly string[]): Undone {
  const sources = new Map<string, Setup>();
  const overtaken = new Set<string>();
  let isWhole = true;
  for (const { before, after } of changes) {
    for (const { path } of diffSetups(before, after)) {
      const differs = (): boolean => diffSetups(after, sources.get(path) ?? setup).some((one) => one.path === path);
      if (paths && !paths.includes(path)) isWhole = false;
      else if (overtaken.has(path) || differs()) overtaken.add(path);
      else sources.set(path, before);
    }
  }
  const kept = [...overtaken].filter((path) => !sources.has(path));
  const isUntouched = changes.length === 1 && isWhole && JSON.stringify(setup) === JSON.stringify(changes[0].after);
  return { setup: isUntouched ? changes[0].before : withValuesFrom(setup, sources), kept };
}

export function keptText(kept: readonly string[]): string {
  const [has, its] = kept.length === 1 ? ['has', 'it stays as it is'] : ['have', 'they stay as they are'];
  return `${kept.join(', ')} ${has} been changed again since, so ${its}.`;
}
