import { EventEmitter } from 'node:events';
import type { MaskEdit, MaskKind } from '../../../common/setup/editing.js';
import type { Setup } from '../../../common/setup/setup.js';
import { Refusal } from '../refusal.js';
import type { RunTaker } from '../run-taker.js';
import type { SetupControl } from '../setup-control.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { findHotPixels } from '../../pipelines/hot-pixels.js';
import { withPlaneMask } from '../../setup/parameters.js';
import { planeNamed } from '../../setup/plane-named.js';
import { type Connection, idCounter } from '../../campaign/store/connection.js';

const MAX_EDITS_LISTED = 100;
const MAX_PIXELS_SUGGESTED = 10_000;

export interface MaskRequest {
  plane: string;
  kind: MaskKind;
  add: number[];
  remove: number[];
  reason: string;
  author: string;
}

function maskOf(setup: Setup, plane: string, kind: MaskKind): Set<number> {
  const { chipMask, geometry } = planeNamed(setup, plane);
  return new Set(kind === 'chip' ? chipMask : geometry.maskedPixels);
}

/** Changes to the masks of the open setup, each kept with its reason and author. */
export class Masks extends EventEmitter<{ undone: [id: number] }> {
  private readonly nextId: () => number;

  constructor(
    private readonly database: Connection,
    private readonly setups: SetupControl,
    private readonly runs: RunTaker,
  ) {
    super();
    this.nextId = idCounter(database, 'mask_edits');
  }

  /** Adds and removes, rather than replaces, so that two people's edits never undo each other. */
  async edit({ plane, kind, add, remove, reason, author }: MaskRequest): Promise<MaskEdit> {
    let [added, removed]: number[][] = [[], []];
    const revision = (setup: Setup): Setup => {
      const before = maskOf(setup, plane, kind);
      const freed = new Set(remove);
      added = [...new Set(add)].filter((pixel) => !before.has(pixel) && !freed.has(pixel));
      removed = [...freed].filter((pixel) => before.has(pixel));
      if (added.length + removed.length === 0) {
        throw new Refusal('wrong-state', `The ${kind} mask of ${plane} is like that already, so nothing was changed.`);
      }
      return withPlaneMask(setup, plane, kind, [...[...before].filter((pixel) => !freed.has(pixel)), ...added]);
    };
    await this.setups.revise(revision, author, `${kind} mask of ${plane}: ${reason}`);
    const { name, version } = this.setups.current;
    const [id, atMs] = [this.nextId(), Date.now()];
    void this.database.writes.add([
      `INSERT INTO mask_edits (id, at_ms, setup_name, setup_version, plane, kind, added_json, removed_json, reason, author)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, atMs, name, version, plane, kind, JSON.stringify(added), JSON.stringify(removed), reason, author],
    ]);
    return { id, atMs, setupVersion: version, plane, kind, added, removed, reason, author };
  }

  /** A further edit that takes this one back, and leaves later ones alone. */
  async undo(id: number, author: string): Promise<MaskEdit> {
    const edit = this.find(id);
    if (!edit) throw new Refusal('not-found', `The open setup has no mask edit ${id}.`);
    const { plane, kind, added, removed, reason } = edit;
    const undoing = await this.edit({
      plane,
      kind,
      add: removed,
      remove: added,
      reason: `undo of "${reason}"`,
      author,
    });
    this.emit('undone', id);
    return undoing;
  }

  /** Among those of the open setup. */
  find(id: number): MaskEdit | undefined {
    return this.select('id = ?', id).at(0);
  }

  /** Whether a pixel that this edit masked still is. */
  stands(id: number): boolean {
    const edit = this.find(id);
    const masked = edit && maskOf(this.setups.current.setup, edit.plane, edit.kind);
    return edit?.added.some((pixel) => masked!.has(pixel)) ?? false;
  }

  /** The newest first. */
  history(plane: string): MaskEdit[] {
    return this.select('plane = ?', plane);
  }

  /** Unmasked pixels of the current or last run that fire far more than their neighbours, the hottest first. */
  suggest(name: string): { run: number; exposureS: number; pixels: { pixel: number; hits: number }[] } {
    const { setup } = this.setups.current;
    const { geometry, chipMask } = planeNamed(setup, name);
    const id = definitionOf(setup.pipeline.kind).planeResults?.hitMapId(name);
    const [run, map] = [this.runs.current, id === undefined ? undefined : this.runs.histograms?.find(id)];
    if (!run || map?.spec.x.bins !== geometry.columns || map.spec.y?.bins !== geometry.rows) {
      throw new Refusal('wrong-state', `There is no hit map of ${name} with a bin for each pixel. Take a run first.`);
    }
    const masked = new Set([...chipMask, ...geometry.maskedPixels]);
    const pixels = findHotPixels(geometry, map.bins)
      .flatMap((pixel) => (masked.has(pixel) ? [] : { pixel, hits: map.bins[pixel] }))
      .sort((a, b) => b.hits - a.hits);
    return { run: run.number, exposureS: run.elapsedS, pixels: pixels.slice(0, MAX_PIXELS_SUGGESTED) };
  }

  private select(where: string, value: string | number): MaskEdit[] {
    return this.database
      .prepare<unknown[], Omit<MaskEdit, 'added' | 'removed'> & Record<'added' | 'removed', string>>(
        `SELECT id, at_ms AS atMs, setup_version AS setupVersion, plane, kind, added_json AS added,
                removed_json AS removed, reason, author
         FROM mask_edits WHERE setup_name = ? AND ${where} ORDER BY id DESC LIMIT ${MAX_EDITS_LISTED}`,
      )
      .all(this.setups.current.name, value)
      .map((row) => ({
        ...row,
        added: JSON.parse(row.added) as number[],
        removed: JSON.parse(row.removed) as number[],
      }));
  }
}
