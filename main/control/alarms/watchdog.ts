import type { Vitals } from '../../../common/alarms/alarms.js';
import type { AlarmCondition } from '../../../common/devices/devices.js';
import { coincidenceRateHz, isReadout } from '../../../common/devices/reading-roles.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import type { Setup } from '../../../common/setup/setup.js';
import { definitionOf } from '../../pipelines/definitions.js';
import type { Finding } from '../../pipelines/watch/finding.js';
import { History, RATE_WINDOW_MS } from '../../pipelines/watch/history.js';
import { BY_EVENTS, ParticleCount } from '../../pipelines/watch/particle-count.js';
import type { PipelineWatch } from '../../pipelines/watch/pipeline-watch.js';
import { BeamShare } from './beam-share.js';
import { beamState } from './beam-state.js';
import { Causes } from './causes.js';
import { diskAlarms, HOLD_MS, lossAlarms, reconstructionAlarms, silentSources } from './data-rules.js';
import { deviceFindings } from './device-rules.js';
import type { Observation } from './observation.js';

/** Longer than a spill cycle, or the time to full would swing with the beam. */
const DISK_WINDOW_MS = 60_000;

/** What is known only of the run being taken. */
interface RunMemory {
  history: History;
  particles: ParticleCount;
  beamShare: BeamShare;
}

/** Judges observations, two to five a second, by the rules that hold for any pipeline and by the pipeline's own. */
export class Watchdog {
  private readonly causes = new Causes();
  private run: RunMemory | undefined;
  private pipeline: { kind: string; watch: PipelineWatch | undefined } | undefined;

  observe(observation: Observation): { vitals: Vitals; alarmConditions: AlarmCondition[] } {
    const { setup, devices, acquisition, histograms, diskFreeB, nowMs, steadyMs = nowMs } = observation;
    const watch = setup ? this.watchOf(setup) : undefined;
    const counter = (setup && watch?.beamCounter?.(setup)) ?? BY_EVENTS;
    const sources = acquisition?.sources.map(({ source }) => source) ?? [];
    const found: Finding[] = [...deviceFindings(devices, sources), ...(observation.alarmConditions ?? [])];
    const run = this.remember(acquisition, steadyMs);
    const history = run?.history;
    if (setup && run) {
      const { history, particles } = run;
      particles.add(history.now, nowMs, devices, counter);
      found.push(
        ...history.now.status.conditions,
        ...lossAlarms(history),
        // A watch that judges each plane tells a silent one better, by its hits.
        ...(watch?.planeHealth ? [] : silentSources(history, setup)),
        ...reconstructionAlarms(history, setup),
        ...(watch?.check({ setup, devices, history, particles, histograms }, found) ?? []),
      );
    }

    const recordingRateBps = history?.rateHz(DISK_WINDOW_MS, (status) => status.recording.bytes) ?? null;
    const disk = {
      freeB: diskFreeB,
      fullInS: recordingRateBps && diskFreeB !== null ? diskFreeB / recordingRateBps : null,
    };
    if (setup) found.push(...diskAlarms(disk, setup));
    const findings = this.causes.sift(found, steadyMs, watch?.consequences);

    // A readout that is out of reach says nothing about the beam.
    const isBlind = devices.some((device) => !device.isConnected && isReadout(device));
    const beam = run && !isBlind ? beamState(run.history, run.particles, counter) : 'unknown';
    const beamShare = run && !isBlind ? run.beamShare.measure(steadyMs, beam === 'on') : null;
    const calm = !run ? 'no run' : isBlind ? 'no link' : beam === 'off' ? 'no beam' : 'ok';
    const planes = (setup && watch?.planeHealth?.(setup, { findings, calm, history })) ?? [];
    const rates = {
      triggerRateHz: coincidenceRateHz(devices),
      trackRateHz: history?.fullRateHz(RATE_WINDOW_MS, 'tracks') ?? null,
      eventRateHz: history?.fullRateHz(RATE_WINDOW_MS, 'events') ?? null,
      recordingRateBps,
    };
    return { vitals: { beam, beamShare, ...rates, planes, disk }, alarmConditions: findings };
  }

  private watchOf({ pipeline: { kind } }: Setup): PipelineWatch | undefined {
    if (this.pipeline?.kind !== kind) this.pipeline = { kind, watch: definitionOf(kind).createWatch?.() };
    return this.pipeline.watch;
  }

  private remember(acquisition: AcquisitionStatus | null, steadyMs: number): RunMemory | undefined {
    if (!acquisition) return (this.run = undefined);
    if (this.run?.history.run !== acquisition.run) {
      const particles = new ParticleCount();
      this.run = { history: new History(acquisition.run), particles, beamShare: new BeamShare(particles) };
      this.causes.beginRun();
      this.pipeline?.watch?.beginRun?.();
    }
    this.run.history.add(steadyMs, acquisition, Math.max(HOLD_MS, DISK_WINDOW_MS));
    return this.run;
  }
}
