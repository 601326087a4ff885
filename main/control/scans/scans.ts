import type { AlarmCondition } from '../../../common/devices/devices.js';
import type { ProcedureProgress } from '../../../common/runs/procedures.js';
import { changesAt } from '../../../common/procedures/scan-values.js';
import {
  hasEnded,
  isHeld,
  type Scan,
  type ScanDetail,
  type ScanPoint,
  type ScanRequest,
} from '../../../common/procedures/scans.js';
import { type ParameterChange, modeOf } from '../../../common/setup/setup.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import { otherSensor } from '../procedures/same-detector.js';
import { Refusal } from '../refusal.js';
import { withChanges } from '../setup-control.js';
import { changedConditions, referenceOf, whyNotWith } from './conditions.js';
import { checkPoints, planScan } from './plan.js';
import { scanProgress } from './scan-progress.js';
import { giveUpRetakes, ScanRunner, type ScanContext } from './scan-runner.js';

/** After a longer time somebody may have worked on the detector, or this may be a copy of the campaign. */
const RESUME_WITHIN_MS = 3_600_000;

/** The queue of scans. One runs at a time, and one that is held holds up the rest. */
export class Scans {
  /** Those that have not ended, in their order. */
  private readonly open: Scan[];
  private active: { runner: ScanRunner; ended: Promise<void> } | null = null;
  private isClosed = false;

  constructor(private readonly context: ScanContext) {
    const { store, announce } = context;
    this.open = store.unfinished();
    // One that was next in the queue must not look as if it would start by itself.
    const cut = this.open.find(({ status }) => status === 'running') ?? (this.held ? undefined : this.open.at(0));
    if (!cut) return;
    const { changedAtMs } = cut;
    store.save(Object.assign(cut, { status: 'interrupted', problem: 'The engine ended before the scan did.' }));
    cut.changedAtMs = changedAtMs;
    announce('warning', 'engine', `Scan ${cut.id} was interrupted`);
  }

  get progress(): ProcedureProgress | null {
    const scan = this.active?.runner.scan ?? this.held;
    return scan ? scanProgress(scan, this.active?.runner.point ?? null) : null;
  }

  get alarmConditions(): AlarmCondition[] {
    return this.open
      .filter(({ status }) => status === 'halted' || status === 'interrupted')
      .map(({ id, problem }) => ({
        code: 'scan-halted',
        subject: `scan ${id}`,
        severity: 'error',
        what: `Scan ${id} has stopped. ${problem}`,
        remedy: 'Mend the cause, then resume it under Scans, or abort it.',
      }));
  }

  list(): ReturnType<ScanContext['store']['list']> {
    return this.store.list();
  }

  get(id: number): ScanDetail {
    const point = this.active?.runner.scan.id === id ? this.active.runner.point : null;
    return { ...this.find(id), current: point && { index: point.index, soFar: point.soFar } };
  }

  /** Starts it, or queues it behind the scans that are open. */
  async add(request: ScanRequest, author: string, powerUp = true): Promise<{ id: number }> {
    const { sequencer, store, announce } = this.context;
    const { setup, version } = sequencer.parts.setups.current;
    const draft = planScan(setup, request, author);
    // Consent dates from the request, but nobody should be asked for it on behalf of a scan that is then refused.
    const given = powerUp ? await this.consentFor(undefined, 'no scan can start', true) : null;
    await checkPoints(setup, draft.axes, draft.points, sequencer.guard);
    const consent = powerUp ? given : await this.consentFor(undefined, 'no scan can start', false);
    if (this.open.length === 0) sequencer.refuseUnlessFree('no scan can start');
    const scan = store.add({ ...draft, referenceVersion: version });
    this.open.push(scan);
    announce('info', author, `Added scan ${scan.id}, ${scan.title}, of ${scan.points.length} points`);
    this.advance(consent);
    return { id: scan.id };
  }

  /** Ends the present run; its point is taken anew later. The settings stay where they are. */
  async pause(id: number, by: string): Promise<void> {
    const { active } = this;
    if (active?.runner.scan.id !== this.find(id).id) throw new Refusal('wrong-state', `Scan ${id} is not running.`);
    active.runner.end('paused', `${by} paused it.`);
    await active.ended;
  }

  /** Goes on at the first pending point, also of a scan that has ended. */
  async resume(id: number, by: string, powerUp = true): Promise<void> {
    const resumable = (): Scan => {
      const scan = this.find(id);
      const pending = scan.points.filter(({ status }) => status === 'pending');
      if (!isHeld(scan.status) && !(hasEnded(scan.status) && pending.length > 0)) {
        throw new Refusal('wrong-state', `Scan ${id} is ${scan.status}, so there is nothing to resume.`);
      }
      this.refuseUnlessCanGoOn(scan, pending, 'no scan can go on');
      return scan;
    };
    const consent = await this.consentFor(resumable(), 'no scan can go on', powerUp);
    const scan = resumable();
    this.context.announce('info', by, `Resumed scan ${id}`);
    if (isHeld(scan.status)) this.start(new ScanRunner(this.context, scan), consent);
    else this.queueAgain(scan, consent);
  }

  /** Keeps the points taken, and restores the settings. The next scan of the queue follows. */
  async abort(id: number, by: string): Promise<void> {
    const scan = this.find(id);
    const { sequencer, store, announce } = this.context;
    if (hasEnded(scan.status)) throw new Refusal('wrong-state', `Scan ${id} has ended already.`);
    if (isHeld(scan.status)) sequencer.refuseUnlessFree('the settings cannot be restored');
    announce('info', by, `Aborted scan ${id}`);
    if (scan.status === 'queued') {
      this.open.splice(this.open.indexOf(scan), 1);
      return void store.save(Object.assign(scan, { status: 'aborted' }), ...giveUpRetakes(scan));
    }
    const runner = this.active?.runner ?? new ScanRunner(this.context, scan);
    runner.end('aborted');
    if (!this.active) this.start(runner, null);
    await this.active!.ended;
  }

  /** Without an index, the point being taken. One that was to be retaken keeps its result. */
  skip(id: number, index: number | undefined, by: string): void {
    const { current, points } = this.get(id);
    const at = index ?? current?.index;
    if (at === undefined || points.at(at)?.status !== 'pending') {
      throw new Refusal('wrong-state', 'Only a point that is still to be taken can be skipped.');
    }
    const isRetake = points[at].result !== null;
    this.mark(this.find(id), at, isRetake ? 'done' : 'skipped', `${by} skipped${isRetake ? ' the retake of' : ''}`);
  }

  /** The point's result stands until the new one is there. A scan that has ended is queued again, for that point. */
  async retake(id: number, index: number, by: string, powerUp?: boolean): Promise<void> {
    const what = 'no point can be retaken';
    const retakable = (): Scan => {
      const scan = this.find(id);
      if (index >= scan.points.length) throw new Refusal('not-found', `Scan ${id} has no point ${index + 1}.`);
      if (hasEnded(scan.status)) this.refuseUnlessCanGoOn(scan, [scan.points[index]], what);
      return scan;
    };
    const consent = hasEnded(retakable().status) ? await this.consentFor(undefined, what, powerUp) : null;
    const scan = retakable();
    if (scan.status === 'aborted' && scan.points.some(({ status }, at) => status === 'pending' && at !== index)) {
      scan.retakes = [];
    }
    scan.retakes?.push(index);
    this.mark(scan, index, 'pending', `${by} retakes`);
    if (hasEnded(scan.status)) this.queueAgain(scan, consent);
  }

  /** The changes that make a point the working point. A simulation, or another sensor, says nothing about this one. */
  changesOf(id: number, index: number): ParameterChange[] {
    const { sequencer, setupStore } = this.context;
    const scan = this.find(id);
    const refuse = (why: string): never => {
      throw new Refusal('wrong-state', `Nothing was changed. ${why}`);
    };
    if (index >= scan.points.length) throw new Refusal('not-found', `Scan ${id} has no point ${index + 1}.`);
    if (sequencer.setup.name !== scan.setupName)
      refuse(`Scan ${id} is for the setup ${scan.setupName}. Open that first.`);
    if (scan.mode === 'SIMULATION' && modeOf(sequencer.setup) === 'LIVE') {
      refuse(`Scan ${id} was simulated, and the open setup is LIVE. Scan the real detector.`);
    }
    const reference = referenceOf(scan, setupStore, sequencer.parts.catalogue);
    const difference = reference && otherSensor(reference, sequencer.setup);
    if (difference) refuse(`In scan ${id}, ${difference}. Scan this sensor itself.`);
    return changesAt(scan.axes, scan.points[index].values);
  }

  /** In a sentence, how the open setup differs from that of the last point taken; null if in nothing that matters. */
  changesSince(id: number): string | null {
    const { sequencer, setupStore } = this.context;
    const scan = this.find(id);
    const run = Math.max(0, ...scan.points.map(({ result }) => result?.run ?? 0));
    if (run === 0 || sequencer.setup.name !== scan.setupName) return null;
    const then = setupStore.get(sequencer.parts.catalogue.get(run).setupVersion)!.setup;
    const [was, is] = [changedConditions(then, scan, sequencer.setup), changedConditions(sequencer.setup, scan, then)];
    return is.length === 0
      ? null
      : `The last point was taken with ${was.join(', ')}. The setup now has ${is.join(', ')}.`;
  }

  /** For an engine that stays: goes on with the scan that its predecessor died in, if the real supplies are still on. */
  resumeAfterCrash(): void {
    const { sequencer, announce } = this.context;
    const scan = this.open.find(({ status }) => status === 'interrupted');
    if (!scan || sequencer.procedure) return;
    const lastRunMs = sequencer.parts.catalogue.list().at(0)?.endedAtMs ?? 0;
    if (Date.now() - Math.max(scan.changedAtMs, lastRunMs) > RESUME_WITHIN_MS) return;
    announce('info', 'engine', `Resumed scan ${scan.id} after the crash`);
    this.start(new ScanRunner(this.context, scan), sequencer.power.ofOwnEmulators());
  }

  /** Pauses the running scan, and so moves no setting. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.active?.runner.close();
    await this.active?.ended;
  }

  private get store(): ScanContext['store'] {
    return this.context.store;
  }

  private get held(): Scan | undefined {
    return this.open.find(({ status }) => isHeld(status));
  }

  private find(id: number): Scan {
    const scan = this.open.find((one) => one.id === id) ?? this.store.get(id);
    if (!scan) throw new Refusal('not-found', `This campaign has no scan ${id}. "beamdesk scans" lists them.`);
    return scan;
  }

  /** A scan that has to wait in the queue never gets it. */
  private async consentFor(
    scan: Scan | undefined,
    what: string,
    powerUp: boolean | undefined,
  ): Promise<PowerConsent | null> {
    const { sequencer } = this.context;
    if (this.open.length > 0 && !(scan && isHeld(scan.status))) return null;
    sequencer.refuseUnlessFree(what);
    return sequencer.power.consentTo(what, powerUp);
  }

  private queueAgain(scan: Scan, consent: PowerConsent | null): void {
    this.open.push(scan);
    this.store.save(Object.assign(scan, { status: 'queued', problem: null }));
    this.advance(consent);
  }

  private refuseUnlessCanGoOn(scan: Scan, due: ScanPoint[], what: string): void {
    const { status, axes } = scan;
    const { sequencer, setupStore } = this.context;
    const refusal = whyNotWith(sequencer.setup, scan, referenceOf(scan, setupStore, sequencer.parts.catalogue));
    if (refusal) throw new Refusal('wrong-state', refusal);
    if (isHeld(status) || this.open.length === 0) sequencer.refuseUnlessFree(what);
    if (!hasEnded(status)) return;
    // Taking up a scan that has ended is a new request, so the expert lock applies. Each value is tried once.
    for (const [at, axis] of axes.entries()) {
      for (const value of new Set(due.map(({ values }) => values[at]))) {
        sequencer.guard(sequencer.setup, withChanges(sequencer.setup, changesAt([axis], [value])));
      }
    }
  }

  private mark(scan: Scan, index: number, status: ScanPoint['status'], action: string): void {
    scan.points[index].status = status;
    this.store.save(scan, index);
    this.context.announce('info', 'engine', `${action} point ${index + 1} of scan ${scan.id}`);
    const runner = this.active?.runner;
    if (runner?.scan === scan && runner.point?.index === index) runner.dropPoint();
  }

  private advance(consent: PowerConsent | null): void {
    if (this.active || this.held || this.isClosed || this.open.length === 0) return;
    this.start(new ScanRunner(this.context, this.open[0]), consent);
  }

  private start(runner: ScanRunner, consent: PowerConsent | null): void {
    const { sequencer } = this.context;
    sequencer.procedure = runner;
    const ended = runner.run(consent).then(() => {
      sequencer.procedure = this.active = null;
      if (hasEnded(runner.scan.status)) this.open.splice(this.open.indexOf(runner.scan), 1);
      this.advance(null);
    });
    this.active = { runner, ended };
  }
}
