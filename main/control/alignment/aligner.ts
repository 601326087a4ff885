import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { withoutTables } from '../../../common/geometry/plane-constants.js';
import type { AlignmentVersion } from '../../../common/runs/runs.js';
import { geometryOf, modeOf, type Setup, standsAs } from '../../../common/setup/setup.js';
import { type AlignmentReport, lightReport } from '../../../common/planes/alignment.js';
import { outcomeOf, unplacedNames } from '../../../common/planes/alignment-text.js';
import { messageOf } from '../../../common/text/errors.js';
import type { Acceptance, AcceptanceStore } from '../../campaign/store/acceptance-store.js';
import type { SetupStore } from '../../campaign/store/setup-store.js';
import { definitionOf } from '../../pipelines/definitions.js';
import type { RunAlignmentTask } from '../../pipelines/pixel-planes.js';
import type { Catalogue } from '../catalogue.js';
import type { ClearedPlots } from '../cleared-plots.js';
import type { Announce } from '../monitor.js';
import { Refusal } from '../refusal.js';
import type { RunTaker } from '../run-taker.js';
import type { SetupControl } from '../setup-control.js';
import { withAlignment, withoutAlignment } from './constants.js';

/** Batches that were begun with the old constants reach the histograms in this time. */
const SETTLING_MS = 500;

export interface AlignerParts {
  setups: SetupControl;
  setupStore: SetupStore;
  acceptances: AcceptanceStore;
  catalogue: Catalogue;
  runs: RunTaker;
  plots: ClearedPlots;
  announce: Announce;
}

export interface AlignerStatus {
  /** The fit under way. */
  fitting: { run: number; report: AlignmentReport } | null;
  /** The newest version stored since the engine started. */
  latest: number | null;
  /** The accepted version that the open setup's planes stand by. */
  inUse: number | null;
}

export type FitRequest = Pick<RunAlignmentTask, 'method' | 'scope' | 'eta' | 'lastS'> & { run?: number };

/** Fits alignments to a run, live or stored, beside the data taking. A fit changes nothing until it is accepted. */
export class Aligner {
  private fit: { run: number; report: AlignmentReport; stopping: AbortController; ended?: Promise<void> } | undefined;
  private latest: number | null = null;
  private used: { setupVersion: number; acceptance: Acceptance | undefined } | undefined;

  constructor(private readonly parts: AlignerParts) {}

  get status(): AlignerStatus {
    const fitting = this.fit ? { run: this.fit.run, report: this.fit.report } : null;
    return { fitting, latest: this.latest, inUse: this.acceptanceInUse()?.alignment ?? null };
  }

  /** Without a run, on the one being taken or else the last. */
  start({ run: wanted, ...task }: FitRequest, author: string): void {
    const { catalogue, runs, setups } = this.parts;
    if (this.fit) throw new Refusal('busy', `Run ${this.fit.run} is being aligned. Wait for it, or cancel it.`);
    const run = wanted ?? runs.current?.number ?? catalogue.store.highestNumber();
    if (run === 0) throw new Refusal('wrong-state', 'There is no run to align on. Take some data first.');
    const { files, setupName, setupVersion } = catalogue.get(run);
    const recorded = this.setupAt(setupVersion);
    const { title, planes } = definitionOf(recorded.pipeline.kind);
    if (!planes?.alignment) throw new Refusal('wrong-state', `Run ${run} (${title}) has nothing to align.`);
    if (files.length === 0) throw new Refusal('wrong-state', `Run ${run} has no raw file. Choose another run.`);
    const setup = runs.isActive && runs.current?.number === run ? setups.current.setup : undefined;
    const before = withoutTables(geometryOf(setup ?? recorded));
    const blank = { notes: [], hotPixels: [], iterations: [], before, after: before };
    this.fit = { run, report: { status: 'running', method: task.method, ...blank }, stopping: new AbortController() };
    const rawPath = join(catalogue.folder.root, files[0]);
    const reports = planes.alignment.fitRun({ ...task, rawPath, setup }, this.fit.stopping.signal);
    this.fit.ended = this.follow(this.fit, reports, { author, setupName, run });
  }

  /** A cancelled fit is not stored. */
  async cancel(): Promise<void> {
    this.fit?.stopping.abort();
    await this.fit?.ended;
  }

  async accept(version: number, by: string): Promise<void> {
    const { setups, setupStore, acceptances, catalogue } = this.parts;
    const { name } = setups.current;
    const versions = setupStore.alignments(name);
    const { report, run } = versions.find((stored) => stored.version === version) ?? {};
    if (!report) throw new Refusal('not-found', `The open setup, ${name}, has no alignment ${version}.`);
    if (report.status !== 'converged') {
      throw new Refusal('wrong-state', `Alignment ${version} failed, and so has no constants to accept.`);
    }
    if (this.status.inUse === version) return;
    if (modeOf(setups.current.setup) === 'LIVE' && run && catalogue.get(run).mode === 'SIMULATION') {
      const remedy = 'Align on a run of the real detector.';
      throw new Refusal(
        'wrong-state',
        `Alignment ${version} comes from a simulation, and the setup is LIVE. ${remedy}`,
      );
    }
    const reports = versions.map((stored) => stored.report);
    const setupBefore = await this.revise((setup) => withAlignment(setup, report, reports), by, 'accepted', version);
    await acceptances.add({ alignment: version, setupBefore, setupAfter: setups.current.version });
    await this.showAfresh();
  }

  /** Goes back to the constants that the last acceptance replaced. */
  async undo(by: string): Promise<void> {
    const last = this.acceptanceInUse();
    if (!last) throw new Refusal('wrong-state', 'No accepted alignment is in use, so there is none to undo.');
    const [before, after] = [this.setupAt(last.setupBefore), this.setupAt(last.setupAfter)];
    await this.revise((setup) => withoutAlignment(setup, before, after), by, 'undid', last.alignment);
    await this.parts.acceptances.markUndone(last.id);
    await this.showAfresh();
  }

  /** Returns the version that was revised. */
  private async revise(
    revision: (setup: Setup) => Setup,
    by: string,
    verb: string,
    alignment: number,
  ): Promise<number> {
    const { setups } = this.parts;
    let revised = 0;
    const noting = (setup: Setup): Setup => {
      revised = setups.current.version;
      return revision(setup);
    };
    await setups.revise(noting, by, `${verb} alignment ${alignment}`, alignment);
    return revised;
  }

  private async showAfresh(): Promise<void> {
    const { runs, plots } = this.parts;
    this.used = undefined;
    if (runs.isActive) await delay(SETTLING_MS);
    if (runs.isActive) plots.clear();
  }

  private acceptanceInUse(): Acceptance | undefined {
    const { setup, version, name } = this.parts.setups.current;
    if (this.used?.setupVersion !== version) {
      const last = this.parts.acceptances.latest(name);
      const acceptance = last && standsAs(setup, this.setupAt(last.setupAfter)) ? last : undefined;
      this.used = { setupVersion: version, acceptance };
    }
    return this.used.acceptance;
  }

  private setupAt(version: number): Setup {
    return this.parts.setupStore.get(version)!.setup;
  }

  private async follow(
    fit: NonNullable<typeof this.fit>,
    reports: AsyncIterable<AlignmentReport>,
    origin: Pick<AlignmentVersion, 'author' | 'setupName' | 'run'>,
  ): Promise<void> {
    const { setupStore, announce } = this.parts;
    const { signal } = fit.stopping;
    try {
      for await (const report of reports) fit.report = lightReport(report);
    } catch (error) {
      fit.report = { ...fit.report, status: 'failed', reason: messageOf(error) };
    }
    this.fit = undefined;
    if (signal.aborted) return;
    const { status, reason } = fit.report;
    try {
      this.latest = setupStore.addAlignment({ ...origin, report: fit.report });
      const text = `Alignment ${this.latest} on run ${fit.run} ${outcomeOf(fit.report)}${reason ? `: ${reason}` : ''}`;
      announce(
        status === 'converged' && unplacedNames(fit.report).length === 0 ? 'info' : 'warning',
        origin.author,
        text,
      );
    } catch (error) {
      announce('error', 'engine', `The alignment on run ${fit.run} could not be stored: ${messageOf(error)}`);
    }
  }
}
