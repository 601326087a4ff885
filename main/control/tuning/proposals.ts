import type { MaskKind } from '../../../common/editing.js';
import type { Setup } from '../../../common/setup.js';
import { noisyPixels, type Tuning } from '../../../common/tuning.js';
import type { Masks } from '../../editing/masks.js';
import { withTrims } from '../../setup/parameters.js';
import { withEarlierValues } from '../procedures/restore.js';
import { Refusal } from '../refusal.js';
import { withChanges } from '../setup-control.js';
import type { TuningSurroundings } from './tuning-runner.js';

/** For a noise scan. */
export interface MaskChoice {
  maxRateHz?: number;
  mask?: MaskKind;
}

/** Takes a tuning's mask, trims or time offsets into the setup, and out again. */
export class Proposals {
  constructor(
    private readonly surroundings: TuningSurroundings,
    private readonly masks: Masks,
  ) {}

  async accept(tuning: Tuning, by: string, { maxRateHz, mask = 'chip' }: MaskChoice): Promise<void> {
    const { id, request, result, status, plane } = tuning;
    const { rig, store } = this.surroundings;
    const { setups } = rig.parts;
    if (tuning.accepted) throw new Refusal('wrong-state', `${tuning.accepted.by} has accepted tuning ${id} already.`);
    this.refuseOtherSensor(tuning);
    const accepted: Tuning['accepted'] = {
      by,
      atMs: Date.now(),
      versionBefore: setups.current.version,
      paths: [],
      maskEdit: null,
    };
    const note = `accepted tuning ${id}`;
    if (status === 'complete' && result?.kind === 'noise' && request.kind === 'noise') {
      const limitHz = maxRateHz ?? request.maxRateHz;
      const add = noisyPixels(result, limitHz);
      if (add.length === 0)
        throw new Refusal('wrong-state', `No pixel is above ${limitHz} Hz, so there is nothing to mask.`);
      const reason = `above ${limitHz} Hz in tuning ${id}`;
      accepted.maskEdit = (
        await this.masks.edit({ plane: plane!, kind: mask, add, remove: [], reason, author: by })
      ).id;
    } else if (status === 'complete' && result?.kind === 'trim') {
      await setups.revise((setup) => withChanges(withTrims(setup, plane!, result.trims), result.changes), by, note);
      accepted.paths = [`${plane}.trim_file`, ...result.changes.map(({ path }) => path)];
    } else if (status === 'complete' && result?.kind === 'timing') {
      const changes = result.planes.flatMap(({ name, peak }) =>
        peak ? { path: `${name}.time_offset`, value: `${peak.proposedOffsetNs}ns` } : [],
      );
      await setups.revise((setup) => withChanges(setup, changes), by, note);
      accepted.paths = changes.map(({ path }) => path);
    } else throw new Refusal('wrong-state', `Tuning ${id} proposes nothing that could be accepted.`);
    store.save({ ...tuning, accepted });
  }

  /** Leaves alone whatever else has changed since. */
  async rollBack(tuning: Tuning, by: string): Promise<void> {
    const { id, accepted } = tuning;
    const { rig, store, setupStore } = this.surroundings;
    if (!accepted) throw new Refusal('wrong-state', `Tuning ${id} is not accepted, so there is nothing to roll back.`);
    this.refuseOtherSensor(tuning);
    const revision = (setup: Setup): Setup =>
      withEarlierValues(setup, setupStore.get(accepted.versionBefore)!.setup, accepted.paths);
    if (accepted.maskEdit === null) await rig.parts.setups.revise(revision, by, `rolled back tuning ${id}`);
    else await this.masks.undo(accepted.maskEdit, by);
    store.save({ ...tuning, accepted: null });
  }

  private refuseOtherSensor({ id, setupName, plane, serial }: Tuning): void {
    const { name, planes } = this.surroundings.rig.setup;
    if (name !== setupName)
      throw new Refusal('wrong-state', `Tuning ${id} is of the setup ${setupName}. Open that first.`);
    const mounted = planes.find(({ geometry }) => geometry.name === plane)?.serial;
    if (plane === null || mounted === serial) return;
    const found = `Tuning ${id} is of the sensor "${serial}", and ${plane} is now "${mounted ?? 'gone'}"`;
    throw new Refusal('wrong-state', `${found}. Tune this sensor itself.`);
  }
}
