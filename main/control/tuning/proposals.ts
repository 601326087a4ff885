import type { MaskKind } from '../../../common/setup/editing.js';
import { modeOf, type Setup } from '../../../common/setup/setup.js';
import { noisyPixels, type Tuning, type TuningAcceptance } from '../../../common/procedures/tuning.js';
import type { Masks } from '../editing/masks.js';
import { withTrims } from '../../setup/parameters.js';
import { keptText, type SetupChange, undo } from '../procedures/undo.js';
import { Refusal } from '../refusal.js';
import { withChanges } from '../setup-control.js';
import type { TuningContext } from './tuning-runner.js';

/** For a noise scan. */
export interface MaskChoice {
  maxRateHz?: number;
  mask?: MaskKind;
}

const noteOf = (id: number): string => `accepted tuning ${id}`;
const order = (a: TuningAcceptance, b: TuningAcceptance): number =>
  a.versionBefore - b.versionBefore || a.atMs - b.atMs;

/** Takes a tuning's mask, trims or time offsets into the setup, and out again. */
export class Proposals {
  constructor(
    private readonly context: TuningContext,
    private readonly masks: Masks,
  ) {
    // Undoing its edit in the mask's history is a roll-back by another way.
    masks.on('undone', (edit) => {
      const { store } = context;
      for (const tuning of store.list())
        if (tuning.accepted?.maskEdit === edit) store.save({ ...tuning, accepted: null });
    });
  }

  /** Version 0.1 kept the limit that was chosen only in the reason of the mask's edit. */
  withMaskLimit(tuning: Tuning): Tuning {
    const { accepted } = tuning;
    const edit =
      accepted?.maskEdit && accepted.maxRateHz === undefined ? this.masks.find(accepted.maskEdit) : undefined;
    const limit = edit && /^above (\S+) Hz/.exec(edit.reason)?.[1];
    return accepted && limit
      ? { ...tuning, accepted: { ...accepted, maxRateHz: Number(limit), mask: edit.kind } }
      : tuning;
  }

  async accept(tuning: Tuning, by: string, { maxRateHz, mask = 'chip' }: MaskChoice): Promise<void> {
    const { id, request, result, status, plane } = tuning;
    const { sequencer, store } = this.context;
    const { setups } = sequencer.parts;
    if (tuning.accepted) throw new Refusal('wrong-state', `${tuning.accepted.by} has accepted tuning ${id} already.`);
    this.refuseOtherSensor(tuning);
    if (tuning.mode === 'SIMULATION' && modeOf(sequencer.setup) === 'LIVE') {
      throw new Refusal('wrong-state', `Tuning ${id} was simulated, and the open setup is LIVE. Tune the real sensor.`);
    }
    const accepted: TuningAcceptance = {
      by,
      atMs: Date.now(),
      versionBefore: setups.current.version,
      paths: [],
      maskEdit: null,
    };
    const revise = (revision: (setup: Setup) => Setup): Promise<unknown> =>
      setups.revise(
        (setup) => {
          accepted.versionBefore = setups.current.version;
          return revision(setup);
        },
        by,
        noteOf(id),
      );
    if (status === 'complete' && result?.kind === 'noise' && request.kind === 'noise') {
      const limitHz = maxRateHz ?? request.maxRateHz;
      const add = noisyPixels(result, limitHz);
      if (add.length === 0)
        throw new Refusal('wrong-state', `No pixel is above ${limitHz} Hz, so there is nothing to mask.`);
      const reason = `above ${limitHz} Hz in tuning ${id}`;
      Object.assign(accepted, { maxRateHz: limitHz, mask });
      accepted.maskEdit = (
        await this.masks.edit({ plane: plane!, kind: mask, add, remove: [], reason, author: by })
      ).id;
    } else if (status === 'complete' && result?.kind === 'trim') {
      await revise((setup) => withChanges(withTrims(setup, plane!, result.trims), result.changes));
      accepted.paths = [`${plane}.trim_file`, ...result.changes.map(({ path }) => path)];
    } else if (status === 'complete' && result?.kind === 'timing') {
      const changes = result.planes.flatMap(({ name, peak }) =>
        peak ? { path: `${name}.time_offset`, value: `${peak.proposedOffsetNs}ns` } : [],
      );
      await revise((setup) => withChanges(setup, changes));
      accepted.paths = changes.map(({ path }) => path);
    } else throw new Refusal('wrong-state', `Tuning ${id} proposes nothing that could be accepted.`);
    store.save({ ...tuning, accepted });
  }

  /** Leaves alone whatever has changed since. Returns what the user should know of that. */
  async rollBack(tuning: Tuning, by: string): Promise<{ note: string | null }> {
    const { id, accepted } = tuning;
    const { store, announce } = this.context;
    if (!accepted) throw new Refusal('wrong-state', `Tuning ${id} is not accepted, so there is nothing to roll back.`);
    this.refuseOtherSensor(tuning);
    let note: string | null = null;
    if (accepted.maskEdit === null) note = await this.takeOut(tuning, accepted, by);
    else if (this.masks.stands(accepted.maskEdit)) await this.masks.undo(accepted.maskEdit, by);
    store.save({ ...tuning, accepted: null });
    if (note) announce('info', by, `Rolled back tuning ${id}. ${note}`);
    return { note };
  }

  /** What a later tuning has set stays until that is rolled back, which then goes back to before both. */
  private async takeOut({ id, setupName }: Tuning, accepted: TuningAcceptance, by: string): Promise<string | null> {
    const { sequencer, store } = this.context;
    const later = store
      .list()
      .flatMap((other) =>
        other.accepted && other.id !== id && other.setupName === setupName
          ? { ...other, accepted: other.accepted }
          : [],
      )
      .filter(
        (other) =>
          order(other.accepted, accepted) > 0 && other.accepted.paths.some((path) => accepted.paths.includes(path)),
      )
      .sort((a, b) => order(a.accepted, b.accepted));
    const paths = accepted.paths.filter((path) => !later.some((other) => other.accepted.paths.includes(path)));
    const acceptances = [{ id, versionBefore: accepted.versionBefore }, ...(accepted.rolledBackBeneath ?? [])];
    const changes = acceptances.flatMap((acceptance) => this.changeOf(acceptance) ?? []);
    let kept: string[] = [];
    const revision = (setup: Setup): Setup => {
      const undone = undo(setup, changes, paths);
      kept = undone.kept;
      return undone.setup;
    };
    await sequencer.parts.setups.revise(revision, by, `rolled back tuning ${id}`);

    const notes = kept.length > 0 ? [keptText(kept)] : [];
    const heirs = accepted.paths.flatMap((path) => later.find((other) => other.accepted.paths.includes(path)) ?? []);
    for (const heir of new Set(heirs)) {
      const rolledBackBeneath = [...(heir.accepted.rolledBackBeneath ?? []), ...acceptances];
      store.save({ ...heir, accepted: { ...heir.accepted, rolledBackBeneath } });
      notes.push(`Tuning ${heir.id} was accepted after it, and its values stay until it is rolled back too.`);
    }
    return notes.join(' ') || null;
  }

  /** None if the setup had the proposed values already. */
  private changeOf({ id, versionBefore }: { id: number; versionBefore: number }): SetupChange | undefined {
    const { setupStore } = this.context;
    const made = setupStore.list(versionBefore).findLast(({ note }) => note === noteOf(id));
    return made && { before: setupStore.get(versionBefore)!.setup, after: setupStore.get(made.version)!.setup };
  }

  private refuseOtherSensor({ id, setupName, plane, serial }: Tuning): void {
    const { name, planes } = this.context.sequencer.setup;
    if (name !== setupName)
      throw new Refusal('wrong-state', `Tuning ${id} is of the setup ${setupName}. Open that first.`);
    const mounted = planes.find(({ geometry }) => geometry.name === plane)?.serial;
    if (plane === null || mounted === serial) return;
    const found = `Tuning ${id} is of the sensor "${serial}", and ${plane} is now "${mounted ?? 'gone'}"`;
    throw new Refusal('wrong-state', `${found}. Tune this sensor itself.`);
  }
}
