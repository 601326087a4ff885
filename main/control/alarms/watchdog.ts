import type { PlaneHealth, Vitals } from '../../../common/alarms/alarms.js';
import type { AlarmCondition, DeviceStatus } from '../../../common/devices/devices.js';
import type { Setup } from '../../../common/setup/setup.js';
import { beamState, SilenceWatch } from './beam-rules.js';
import { BeamShare } from './beam-share.js';
import { affected, Causes, type Finding } from './causes.js';
import { diskConditions, HOLD_MS, lossConditions, reconstructionConditions, silentSources } from './data-rules.js';
import { deviceFindings, planesOf } from './device-rules.js';
import { History, hitsOf } from './history.js';
import type { Observation } from './observation.js';
import { coincidenceRateHz, isReadout, ParticleCount } from './particle-count.js';
import { TelescopeWatch } from './telescope-watch.js';

const RATE_WINDOW_MS = 2000;
/** Longer than a spill cycle, or the time to full would swing with the beam. */
const DISK_WINDOW_MS = 60_000;

/** How a plane's tile names its worst condition. */
const HEALTH_TEXT: Record<string, string> = {
  'silent-plane': 'silent',
  'packet-loss': 'losing packets',
  'recording-loss': 'not recorded',
  'noisy-pixels': 'noisy',
  'efficiency-drop': 'inefficient',
  'alignment-drift': 'moved',
  'hv-trip': 'HV trip',
  'lv-trip': 'LV trip',
  'readout-stopped': 'no data',
};

/** With one of these, a plane is not at work. */
const DEAD = ['silent-plane', 'hv-trip', 'lv-trip', 'link-unlocked', 'settings-lost', 'readout-stopped'];

/** What is known only of the run being taken. */
class WatchedRun {
  readonly history: History;
  readonly particles = new ParticleCount();
  readonly silence = new SilenceWatch(this.particles);
  readonly beamShare = new BeamShare(this.particles);

  constructor(run: number) {
    this.history = new History(run);
  }
}

/** The planes that a fault or a ramp keeps from working as they should. */
function restingPlanes(findings: Finding[], devices: DeviceStatus[]): string[] {
  const dead = findings.filter(({ code }) => DEAD.includes(code)).flatMap(affected);
  return [...new Set([...dead, ...devices.filter(({ ramp }) => ramp).flatMap(planesOf)])].sort();
}

/** `calm` is what the tile says when nothing is wrong with the plane. */
function healthOf(name: string, findings: Finding[], calm: string): Pick<PlaneHealth, 'state' | 'text'> {
  // Nothing is known of the planes behind a lost link.
  const own = findings.filter((finding) => finding.code !== 'link-lost' && affected(finding).includes(name));
  const worst = own.find(({ severity }) => severity === 'error') ?? own.at(0);
  if (!worst) return { state: calm === 'ok' ? 'ok' : 'idle', text: calm };
  return { state: worst.severity, text: HEALTH_TEXT[worst.code] ?? worst.code.replaceAll('-', ' ') };
}

/** Judges observations, two to five a second, and says what is wrong now. */
export class Watchdog {
  private readonly causes = new Causes();
  private run: WatchedRun | undefined;
  private telescope: TelescopeWatch | undefined;

  observe(observation: Observation): { vitals: Vitals; conditions: AlarmCondition[] } {
    const { setup, devices, acquisition, diskFreeB, nowMs, steadyMs = nowMs } = observation;
    const sources = acquisition?.sources.map(({ source }) => source) ?? [];
    const found: Finding[] = [...deviceFindings(devices, sources), ...(observation.conditions ?? [])];
    const run = this.remember(observation, steadyMs);
    const history = run?.history;
    if (setup && run) found.push(...this.runConditions(observation, setup, run, found));

    const recordingRateBps = history?.rateHz(DISK_WINDOW_MS, (status) => status.recording.bytes) ?? null;
    const disk = {
      freeB: diskFreeB,
      fullInS: recordingRateBps && diskFreeB !== null ? diskFreeB / recordingRateBps : null,
    };
    if (setup) found.push(...diskConditions(disk, setup));
    const conditions = this.causes.sift(found, steadyMs);

    // A readout that is out of reach says nothing about the beam.
    const isBlind = devices.some((device) => !device.isConnected && isReadout(device));
    const beam = run && !isBlind ? beamState(run.history, run.particles) : 'unknown';
    const beamShare = run && !isBlind ? run.beamShare.measure(steadyMs, beam === 'on') : null;
    const calm = !run ? 'no run' : isBlind ? 'no link' : beam === 'off' ? 'no beam' : 'ok';
    const planes = (setup?.planes ?? []).map(({ geometry: { name } }, index): PlaneHealth => ({
      name,
      ...healthOf(name, conditions, calm),
      hitRateHz: history?.rateHz(RATE_WINDOW_MS, hitsOf(name)) ?? null,
      efficiency: null,
      ...(run && this.telescope?.measurementOf(index, calm === 'ok', steadyMs)),
    }));
    const rates = {
      triggerRateHz: coincidenceRateHz(devices),
      trackRateHz: history?.fullRateHz(RATE_WINDOW_MS, 'tracks') ?? null,
      eventRateHz: history?.fullRateHz(RATE_WINDOW_MS, 'events') ?? null,
      recordingRateBps,
    };
    return { vitals: { beam, beamShare, ...rates, planes, disk }, conditions };
  }

  private remember({ acquisition, setup, devices, nowMs }: Observation, steadyMs: number): WatchedRun | undefined {
    if (!acquisition) return (this.run = undefined);
    if (this.run?.history.run !== acquisition.run) {
      this.run = new WatchedRun(acquisition.run);
      this.causes.beginRun();
      this.telescope?.beginRun();
    }
    const { history, particles } = this.run;
    history.add(steadyMs, acquisition, Math.max(HOLD_MS, DISK_WINDOW_MS));
    if (setup) particles.add(history.now, nowMs, devices, setup);
    return this.run;
  }

  private runConditions(
    { histograms, devices }: Observation,
    setup: Setup,
    { history, silence }: WatchedRun,
    ofDevices: Finding[],
  ): AlarmCondition[] {
    const { now } = history;
    const silent = silence.silentPlanes(now, setup);
    const telescope = (this.telescope ??= new TelescopeWatch(setup));
    telescope.adopt(setup);
    const resting = restingPlanes([...ofDevices, ...silent], devices);
    const ofPlanes = histograms ? telescope.check(histograms, resting, now.atMs) : [];
    const noTracks = silence.noTracks(now);
    return [
      ...now.status.conditions,
      ...silent,
      ...(telescope.isFollowingMove(now.atMs) ? [] : noTracks),
      ...lossConditions(history),
      ...silentSources(history, setup),
      ...reconstructionConditions(history, setup),
      ...ofPlanes,
    ];
  }
}
