import type { ProcedureProgress } from '../../../common/runs/procedures.js';
import { modeOf } from '../../../common/setup/setup.js';
import { type Tuning, type TuningHeader, type TuningRequest, TUNINGS } from '../../../common/procedures/tuning.js';
import type { Masks } from '../editing/masks.js';
import { changesBy, undo } from '../procedures/undo.js';
import { Refusal } from '../refusal.js';
import { type MaskChoice, Proposals } from './proposals.js';
import { checkRequest, declaredTuning } from './requests.js';
import { TuningRunner, type TuningContext } from './tuning-runner.js';

/** The campaign's tunings. Each measures and proposes; only accepting changes the setup for good. */
export class Tunings {
  private readonly proposals: Proposals;
  /** The running one, else the last, whose end may not have been stored. */
  private last: { runner: TuningRunner; ended: Promise<void> } | undefined;

  /** Before the setup is opened: one that a dead engine was tuning still has the trial settings. */
  constructor(
    private readonly context: TuningContext,
    masks: Masks,
  ) {
    const { store, setupStore, announce } = context;
    this.proposals = new Proposals(context, masks);
    for (const cut of store.list().filter(({ status }) => status === 'running')) {
      const left = setupStore.latest()!.setup;
      const { setup } = undo(left, changesBy(setupStore, `tuning ${cut.id}`, cut.setupVersion));
      if (setup.text !== left.text) setupStore.add(setup, 'engine', `as before tuning ${cut.id}`);
      store.save({ ...cut, status: 'interrupted', problem: 'The engine died. The setup is as it was before.' });
      announce('warning', 'engine', `Tuning ${cut.id} was interrupted`);
    }
  }

  get progress(): ProcedureProgress | null {
    return this.last?.runner.tuning.status === 'running' ? this.last.runner.progress : null;
  }

  list(): TuningHeader[] {
    const live = this.last?.runner.tuning;
    return this.context.store
      .list()
      .map((header) => (header.id === live?.id ? { ...header, status: live.status, problem: live.problem } : header));
  }

  get(id: number): Tuning {
    const stored = this.context.store.get(id);
    if (!stored) throw new Refusal('not-found', `This campaign has no tuning ${id}. "beamdesk tunings" lists them.`);
    const live = this.last?.runner.tuning;
    if (live?.id !== id) return this.proposals.withMaskLimit(stored);
    // Its result may still wait to be written.
    return stored.status === 'running' ? live : { ...stored, result: stored.result ?? live.result };
  }

  /** One pixel's hits at each step of a tuning's last S-curves. */
  response(id: number, pixel: number): number[] {
    const { result } = this.get(id);
    const steps =
      (result?.kind === 'trim' ? result.after : result?.kind === 's-curves' ? result : null)?.injectionsV.length ?? 0;
    const hits = this.context.store.responses(id)?.subarray(pixel * steps, (pixel + 1) * steps);
    if (!hits?.length) throw new Refusal('not-found', `Tuning ${id} has no S-curve of pixel ${pixel}.`);
    return [...hits];
  }

  async start(request: TuningRequest, author: string, powerUp = true): Promise<{ id: number }> {
    const { sequencer, kinds, store, announce } = this.context;
    checkRequest(declaredTuning(kinds, sequencer.setup, request.kind), request, sequencer.setup, sequencer.guard);
    sequencer.refuseUnlessFree('no tuning can start');
    const consent = await sequencer.power.consentTo('no tuning can start', powerUp);
    // Again, since anything may have happened while the supplies were read.
    const { setup, version } = sequencer.parts.setups.current;
    const declared = declaredTuning(kinds, setup, request.kind);
    const plane = checkRequest(declared, request, setup, sequencer.guard);
    sequencer.refuseUnlessFree('no tuning can start');
    const name = plane?.geometry.name ?? null;
    const header = store.add({
      ...{
        title: `${TUNINGS[request.kind].title}${name ? ` of ${name}` : ''}`,
        request,
        status: 'running',
        problem: null,
      },
      ...{ author, mode: modeOf(setup), setupName: setup.name, setupVersion: version },
      ...{ plane: name, serial: plane?.serial ?? null, startedAtMs: Date.now(), runs: [], accepted: null },
    });
    announce('info', author, `Started tuning ${header.id}, ${header.title}`);
    const runner = (sequencer.procedure = new TuningRunner(
      this.context,
      { ...header, result: null },
      declared,
      consent,
    ));
    this.last = { runner, ended: runner.run().then(() => void (sequencer.procedure = null)) };
    return { id: header.id };
  }

  /** Resolves when the settings are restored. */
  async abort(by: string): Promise<void> {
    if (!this.progress) throw new Refusal('wrong-state', 'No tuning is running.');
    this.last!.runner.giveWay(`${by} aborted it.`);
    await this.last!.ended;
  }

  accept(id: number, by: string, choice: MaskChoice): Promise<void> {
    return this.proposals.accept(this.get(id), by, choice);
  }

  rollBack(id: number, by: string): Promise<{ note: string | null }> {
    return this.proposals.rollBack(this.get(id), by);
  }

  async close(): Promise<void> {
    this.last?.runner.close();
    await this.last?.ended;
  }
}
