import { setTimeout as sleep } from 'node:timers/promises';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { Vitals } from '../../../common/alarms/alarms.js';
import type { Phase } from '../../../common/runs/procedures.js';
import { fullCount } from '../../../common/runs/sampling.js';
import { changesAt } from '../../../common/procedures/scan-values.js';
import { doubtOf, type PointEnd, type PointResult, type Scan } from '../../../common/procedures/scans.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { definitionOf } from '../../pipelines/definitions.js';
import type { PlaneMeasurement } from '../../pipelines/plane-results.js';
import { findParameters } from '../../setup/parameters.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { Sequencer } from '../procedures/sequencer.js';
import { withChanges } from '../setup-control.js';
import { performanceOf } from './performance.js';

const NOT_MEASURED: PlaneMeasurement = { efficiency: null, noise: null, cuts: null, doubt: null, hasSeenBeam: false };

export interface PointContext {
  sequencer: Sequencer;
  vitals: () => Pick<Vitals, 'beam' | 'beamShare'>;
}

/** One point: set, verify, settle, collect, drain. Everything is counted on the point's own run. */
export class PointTaker {
  phase: Phase = 'setting';
  run: number | undefined;
  soFar: PointResult | null = null;
  /** How far the nearest end has come, 0 to 1. */
  progress = 0;
  private readonly startedMs = performance.now();
  private beamS = 0;
  private waitedS = 0;
  private readBacks: PointResult['readBacks'] = [];
  private pixels = 0;
  private endedOn: keyof PointEnd = 'durationS';

  constructor(
    private readonly context: PointContext,
    private readonly scan: Scan,
    readonly index: number,
  ) {}

  /** With `consent`, supplies that are off are switched on. */
  async take(consent: PowerConsent | null, signal: AbortSignal): Promise<PointResult> {
    const { sequencer } = this.context;
    const { id, axes, points, request, plane } = this.scan;
    const changes = changesAt(axes, points[this.index].values);
    await sequencer.revise((setup) => withChanges(setup, changes), `scan ${id}`);
    this.phase = consent ? 'powering-up' : 'verifying';
    await sequencer.power.configure(consent, signal);
    if (consent) await sequencer.power.powerUp(consent, signal);
    this.phase = 'verifying';
    await sequencer.untilReady(signal);
    this.phase = 'settling';
    await sleep(1000 * request.settleS, undefined, { signal });
    const measured = geometryOf(sequencer.setup).planes.find(({ name }) => name === plane);
    this.pixels = measured ? measured.columns * measured.rows - measured.maskedPixels.length : 0;

    const record = await sequencer.takeRun(signal, (run) => this.collect(run, signal));
    signal.throwIfAborted();
    const result = this.resultOf(record.acquisition!);
    return { ...result, runStatus: record.status, flags: record.flags, doubt: doubtOf(record, result.doubt) };
  }

  private async collect(run: number, signal: AbortSignal): Promise<void> {
    const { sequencer } = this.context;
    this.run = run;
    this.readBacks = this.scan.axes.map(({ path }) => this.readBack(path));
    // Time in which the beam's state is not known yet counts once it turns out to be on.
    let undecidedS = 0;
    for (let lastMs = performance.now(); this.progress < 1;) {
      await sequencer.watchRun(signal);
      const status = sequencer.parts.runs.status!;
      const nowMs = performance.now();
      undecidedS += (nowMs - lastMs) / 1000;
      lastMs = nowMs;
      const { beam, beamShare } = this.beam(status);
      if (beam !== 'unknown') {
        // The state outlasts every spill by its window, which the measured share does not.
        const share = beamShare ?? Number(beam === 'on');
        this.beamS += share * undecidedS;
        this.waitedS += (1 - share) * undecidedS;
        undecidedS = 0;
      }
      this.phase = beam === 'off' ? 'waiting-for-beam' : 'collecting';
      this.soFar = this.resultOf(status);
      this.noteProgress(status);
    }
    this.phase = 'draining';
  }

  private beam(status: AcquisitionStatus): ReturnType<PointContext['vitals']> {
    const { sequencer, vitals } = this.context;
    const { request, plane } = this.scan;
    if (!request.waitsForBeam || plane === null || sequencer.setup.simulation?.beamRateHz === 0) return { beam: 'on' };
    const isFirstSeen = this.beamS === 0 && this.measurePlane(status).hasSeenBeam;
    return isFirstSeen ? { beam: 'on' } : vitals();
  }

  private noteProgress(status: AcquisitionStatus): void {
    const { durationS = Infinity, tracks = Infinity, events = Infinity, precision = 0 } = this.scan.request.end;
    const { efficiency } = this.measurePlane(status);
    const error = efficiency ? (efficiency.interval[1] - efficiency.interval[0]) / 2 : Infinity;
    const shares: [keyof PointEnd, number][] = [
      ['durationS', this.beamS / durationS],
      ['tracks', (efficiency?.total ?? 0) / tracks],
      ['events', (fullCount(status, 'events')?.count ?? 0) / events],
      ['precision', (precision / error) ** 2],
    ];
    [this.endedOn, this.progress] = shares.reduce((nearest, share) => (share[1] > nearest[1] ? share : nearest));
  }

  private readBack(path: string): PointResult['readBacks'][number] {
    const { sequencer } = this.context;
    const parameters = findParameters(sequencer.setup, path);
    const parameter = parameters.find((one) => one.path.startsWith(`${this.scan.plane}.`)) ?? parameters[0];
    const held = sequencer.parts.detector.statuses
      .flatMap(({ values }) => values)
      .find((one) => one.path === parameter.path);
    return held ? held.readBack : parameter.value;
  }

  private measurePlane(status: AcquisitionStatus): PlaneMeasurement {
    const { sequencer } = this.context;
    const { setup } = sequencer;
    const { plane } = this.scan;
    const { planeResults } = definitionOf(setup.pipeline.kind);
    if (plane === null || !planeResults) return NOT_MEASURED;
    return planeResults.measure({
      setup,
      plane,
      pixels: this.pixels,
      status,
      histograms: sequencer.parts.runs.histograms,
    });
  }

  private resultOf(status: AcquisitionStatus): PointResult {
    const { efficiency, noise, cuts, doubt } = this.measurePlane(status);
    return {
      ...{ run: status.run, runStatus: 'running', flags: [], doubt, endedOn: this.endedOn, readBacks: this.readBacks },
      ...{ elapsedS: status.elapsedS, beamS: this.beamS, efficiency, noise, cuts },
      costS: (performance.now() - this.startedMs) / 1000 - this.waitedS,
      performance: performanceOf(status),
      figures: status.figures,
    };
  }
}
