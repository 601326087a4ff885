import { randomUUID } from 'node:crypto';
import { basename, dirname, parse } from 'node:path';
import { type Draft, type DraftEdit, type DraftReport, MAX_DRAFT_CHARACTERS } from '../../../common/setup/editing.js';
import { InputError } from '../../../common/text/errors.js';
import { withoutTables } from '../../../common/geometry/plane-constants.js';
import { geometryOf, type Setup } from '../../../common/setup/setup.js';
import { Refusal } from '../refusal.js';
import type { SetupControl } from '../setup-control.js';
import { decodeText } from '../../formats/text-file.js';
import { fingerprint } from '../../setup/edit-setup.js';
import { textWithPaths } from '../../setup/export-setup.js';
import { parseSetup, setupPath } from '../../setup/load-setup.js';
import { diffSetups } from '../../setup/parameters.js';
import { SetupError } from '../../formats/toml/problems.js';
import { readText } from '../../formats/toml/setup-files.js';
import { TomlDocument } from '../../formats/toml/toml-document.js';
import type { DraftStore } from '../../campaign/store/draft-store.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import { editedText } from './draft-edits.js';
import { formOf } from './draft-form.js';

/** A file from the user's own computer. */
export interface Upload {
  name: string;
  bytes: Buffer;
}

const decoded = ({ name, bytes }: Upload): string => decodeText(bytes, name);

function orProblems<Result>(read: () => Result): Result | SetupError {
  try {
    return read();
  } catch (error) {
    if (error instanceof SetupError) return error;
    throw error;
  }
}

/** Whether the drivers and the reconstruction that serve one setup can go on with the other. */
export function hasSameParts(a: Setup, b: Setup): boolean {
  const partsOf = ({ name, pipeline, planes, devices, chips }: Setup): string =>
    JSON.stringify([
      [name, pipeline.kind, chips],
      planes.map(({ geometry, chip }) => [geometry.name, chip]),
      devices.map((device) => [device.name, device.kind]),
    ]);
  return partsOf(a) === partsOf(b);
}

/** Reading, checking and editing drafts. Nothing here touches the open setup. */
export class Drafts {
  constructor(
    private readonly store: DraftStore,
    private readonly versions: SetupStore,
    private readonly setups: SetupControl,
    private readonly campaignFolder: string,
  ) {}

  list(): ReturnType<DraftStore['list']> {
    return this.store.list();
  }

  keep(draft: Draft, author: string): void {
    this.store.keep(draft, author);
  }

  discard(id: string): void {
    this.store.discard(id);
  }

  /** A new draft from a preset, a file on this machine or an upload. A faulty one opens too, to be mended. */
  open(source: string | Upload, author: string): Draft & { origin: string } {
    const isUpload = typeof source !== 'string';
    const origin = isUpload ? source.name : source;
    const text = isUpload ? decoded(source) : readText(setupPath(source));
    if (text.length > MAX_DRAFT_CHARACTERS) {
      const problem = `the editor takes ${MAX_DRAFT_CHARACTERS} characters, and this has ${text.length}`;
      throw new InputError(origin, problem, 'Check that it is a setup, and move long masks into files');
    }
    const draft = { id: randomUUID(), baseVersion: this.setups.current.version, text };
    this.store.keep(draft, author);
    this.store.setSources(draft.id, { origin, folder: isUpload ? null : dirname(setupPath(source)), files: {} });
    return { ...draft, origin };
  }

  /** It serves for any path in the draft that ends in its name. */
  attach(id: string, upload: Upload): void {
    if (!this.store.sources(id))
      throw new Refusal('not-found', 'This draft has been saved or discarded. Import it again.');
    this.store.attach(id, basename(upload.name), decoded(upload));
  }

  /** Throws a `SetupError`. */
  setupOf({ id, baseVersion, text }: Draft): Setup {
    const { origin, folder, files } = this.store.sources(id) ?? { origin: null, folder: null, files: {} };
    const uploaded = new TomlDocument(text, 'draft').nodes.flatMap(({ node }) => {
      const value = node.type === 'TOMLKeyValue' ? node.value : node;
      if (value.type !== 'TOMLValue' || typeof value.value !== 'string') return [];
      const name = value.value.split(/[/\\]/).at(-1) ?? '';
      return Object.hasOwn(files, name) ? [[value.value, files[name]] as const] : [];
    });
    const base = this.baseOf(baseVersion);
    // An imported setup must not pick up another setup's file of the same name.
    const inherited = origin === null ? base : { files: {}, chips: {} };
    const previous = {
      ...base,
      chips: inherited.chips,
      files: { ...inherited.files, ...Object.fromEntries(uploaded) },
    };
    return parseSetup(text, { place: 'draft', folder: folder ?? this.campaignFolder, previous });
  }

  check(draft: Draft): DraftReport {
    const document = orProblems(() => new TomlDocument(draft.text));
    if (document instanceof SetupError) return { problems: document.problems, form: null, outcome: null };
    const setup = orProblems(() => this.setupOf(draft));
    if (setup instanceof SetupError) {
      return { problems: setup.problems, form: formOf(document, this.baseOf(draft.baseVersion)), outcome: null };
    }
    const open = this.setups.current;
    const outcome = {
      geometry: withoutTables(geometryOf(setup)),
      serials: Object.fromEntries(setup.planes.map(({ geometry, serial }) => [geometry.name, serial])),
      openVersion: open.version,
      differences: diffSetups(open.setup, setup),
      notes: setup.notes,
      isReopened: !hasSameParts(open.setup, setup),
    };
    return { problems: [], form: formOf(document, setup), outcome };
  }

  edit(draft: Draft, edit: DraftEdit): string {
    const setup = orProblems(() => this.setupOf(draft));
    const known = setup instanceof SetupError ? this.baseOf(draft.baseVersion) : setup;
    return editedText(new TomlDocument(draft.text, 'draft'), edit, known);
  }

  /** The TOML first, then the files that it names, to be saved side by side. A faulty draft gives its text alone. */
  export(draft: Draft): { name: string; text: string }[] {
    const setup = orProblems(() => this.setupOf(draft));
    if (setup instanceof SetupError) return [{ name: 'draft.toml', text: draft.text }];
    const copies = new Map<string, string>();
    const text = textWithPaths(setup, (path) => {
      const { name, ext } = parse(path.replaceAll('\\', '/'));
      const mark = `-${fingerprint(setup.files[path])}`;
      const copy = `${name.endsWith(mark) ? name : name + mark}${ext || '.txt'}`;
      copies.set(copy, setup.files[path]);
      return copy;
    });
    const files = [[`${setup.name.replace(/[^\p{L}\p{N}_-]+/gu, '-')}.toml`, text], ...copies];
    return files.map(([name, content]) => ({ name, text: content }));
  }

  private baseOf(version: number): Setup {
    const open = this.setups.current;
    const found = version === open.version ? open : this.versions.get(version);
    if (!found) throw new Refusal('not-found', `This campaign has no setup version ${version}.`);
    return found.setup;
  }
}
