import { setTimeout as sleep } from 'node:timers/promises';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { Vitals } from '../../../common/alarms/alarms.js';
import type { Phase } from '../../../common/procedures/procedures.js';
import { fullCount } from '../../../common/runs/sampling.js';
import { changesAt } from '../../../common/procedures/scan-values.js';
import type { PointEnd, PointResult, Scan } from '../../../common/procedures/scans.js';
import { geometryOf } from '../../../common/setup/setup.js';
import { findParameters } from '../../setup/parameters.js';
import type { PowerConsent } from '../procedures/power-guard.js';
import type { Rig } from '../procedures/rig.js';
import { withChanges } from '../setup-control.js';
import { cutsOf, efficiencyOf, hasLateHits, noiseOf, performanceOf } from './measure.js';

/** So many convince the watchdog too, which looks less often. */
const BEAM_TRACKS = 3;

export interface PointSurroundings {
  rig: Rig;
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
    private readonly surroundings: PointSurroundings,
    private readonly scan: Scan,
    readonly index: number,
  ) {}

  /** With `consent`, supplies that are off are switched on. */
  async take(consent: PowerConsent | null, signal: AbortSignal): Promise<PointResult> {
    const { rig } = this.surroundings;
    const { id, axes, points, request, plane } = this.scan;
    const changes = changesAt(axes, points[this.index].values);
    await rig.revise((setup) => withChanges(setup, changes), `scan ${id}`);
    this.phase = consent ? 'powering-up' : 'verifying';
    await rig.power.configure(consent, signal);
    if (consent) await rig.power.powerUp(consent, signal);
    this.phase = 'verifying';
    await rig.untilReady(signal);
    this.phase = 'settling';
    await sleep(1000 * request.settleS, undefined, { signal });
    const measured = geometryOf(rig.setup).planes.find(({ name }) => name === plane);
    this.pixels = measured ? measured.columns * measured.rows - measured.maskedPixels.length : 0;

    const record = await rig.takeRun(signal, (run) => this.collect(run, signal));
    signal.throwIfAborted();
    const result = this.resultOf(record.acquisition!);
    // A sample's efficiency is as good as its interval says.
    const flags = record.flags.filter((flag) => flag !== 'sampled');
    const doubts = [record.problem, result.doubt, flags.length > 0 && `The run is flagged ${flags.join(', ')}.`];
    return {
      ...result,
      runStatus: record.status,
      flags: record.flags,
      doubt: doubts.filter(Boolean).join(' ') || null,
    };
  }

  private async collect(run: number, signal: AbortSignal): Promise<void> {
    const { rig } = this.surroundings;
    this.run = run;
    this.readBacks = this.scan.axes.map(({ path }) => this.readBack(path));
    // Time in which the beam's state is not known yet counts once it turns out to be on.
    let undecidedS = 0;
    for (let lastMs = performance.now(); this.progress < 1;) {
      await rig.watchRun(signal);
      const status = rig.parts.runs.status!;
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

  private beam({ summary }: AcquisitionStatus): ReturnType<PointSurroundings['vitals']> {
    const { rig, vitals } = this.surroundings;
    const { request, plane } = this.scan;
    if (!request.waitsForBeam || plane === null || rig.setup.simulation?.beamRateHz === 0) return { beam: 'on' };
    const isFirstSeen = this.beamS === 0 && (summary?.tracks ?? 0) >= BEAM_TRACKS;
    return isFirstSeen ? { beam: 'on' } : vitals();
  }

  private noteProgress(status: AcquisitionStatus): void {
    const { durationS = Infinity, tracks = Infinity, events = Infinity, precision = 0 } = this.scan.request.end;
    const efficiency = efficiencyOf(status, this.scan.plane);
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
    const { rig } = this.surroundings;
    const parameters = findParameters(rig.setup, path);
    const parameter = parameters.find((one) => one.path.startsWith(`${this.scan.plane}.`)) ?? parameters[0];
    const held = rig.parts.detector.statuses.flatMap(({ values }) => values).find((one) => one.path === parameter.path);
    return held ? held.readBack : parameter.value;
  }

  private resultOf(status: AcquisitionStatus): PointResult {
    const { plane } = this.scan;
    const { histograms } = this.surroundings.rig.parts.runs;
    const sensor = { efficiency: efficiencyOf(status, plane), noise: noiseOf(histograms, plane, this.pixels) };
    const isDoubtful = plane !== null && hasLateHits(status);
    const doubt = isDoubtful
      ? 'Hits came too late for the reconstruction, so efficiency and noise may read low.'
      : null;
    return {
      ...{ run: status.run, runStatus: 'running', flags: [], doubt, endedOn: this.endedOn, readBacks: this.readBacks },
      ...{ elapsedS: status.elapsedS, beamS: this.beamS, ...sensor },
      costS: (performance.now() - this.startedMs) / 1000 - this.waitedS,
      cuts: cutsOf(status, plane, this.surroundings.rig.setup),
      performance: performanceOf(status),
      figures: status.figures,
    };
  }
}
