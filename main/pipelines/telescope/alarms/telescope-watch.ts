import type { PlaneHealth } from '../../../../common/alarms/alarms.js';
import type { AlarmCondition, DeviceStatus } from '../../../../common/devices/devices.js';
import { planesOf } from '../../../../common/devices/reading-roles.js';
import type { Setup } from '../../../../common/setup/setup.js';
import { affected, type Consequences, type Finding, NO_DATA_CAUSES } from '../../watch/finding.js';
import { RATE_WINDOW_MS } from '../../watch/history.js';
import type { PipelineWatch, Verdict, WatchedRun } from '../../watch/pipeline-watch.js';
import { hitsOf, telescopeBeamCounter } from './counters.js';
import { PlaneWatch } from './plane-watch.js';
import { SilenceWatch } from './silence-watch.js';

/** How a plane's tile names its worst alarm. */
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

const POWER_OR_SETTINGS = ['hv-trip', 'lv-trip', 'link-unlocked', 'settings-lost'];
/** With one of these, a plane is not at work. */
const DEAD = [...POWER_OR_SETTINGS, 'silent-plane', 'readout-stopped'];

const CONSEQUENCES: Consequences = {
  'silent-plane': { causes: [...POWER_OR_SETTINGS, ...NO_DATA_CAUSES], lingersMs: 1000 },
  'no-tracks': {
    causes: [...POWER_OR_SETTINGS, ...NO_DATA_CAUSES, 'silent-plane', 'efficiency-drop', 'alignment-drift'],
  },
  'efficiency-drop': { causes: ['link-lost'] },
};

/** The planes that a fault or a ramp keeps from working as they should. */
function restingPlanes(findings: Finding[], devices: DeviceStatus[]): string[] {
  const dead = findings.filter(({ code }) => DEAD.includes(code)).flatMap(affected);
  return [...new Set([...dead, ...devices.filter(({ ramp }) => ramp).flatMap(planesOf)])].sort();
}

function stateOf(plane: string, { findings, calm }: Verdict): Pick<PlaneHealth, 'state' | 'text'> {
  // Nothing is known of the planes behind a lost link.
  const own = findings.filter((finding) => finding.code !== 'link-lost' && affected(finding).includes(plane));
  const errors = own.filter(({ severity }) => severity === 'error');
  const worst = errors.find(({ code }) => DEAD.includes(code)) ?? errors.at(0) ?? own.at(0);
  if (!worst) return { state: calm === 'ok' ? 'ok' : 'idle', text: calm };
  return { state: worst.severity, text: HEALTH_TEXT[worst.code] ?? worst.code.replaceAll('-', ' ') };
}

/** The telescope's alarms: planes that are silent, noisy, inefficient or have moved, and beam without tracks. */
export class TelescopeWatch implements PipelineWatch {
  readonly consequences = CONSEQUENCES;
  readonly beamCounter = telescopeBeamCounter;
  private planes: PlaneWatch | undefined;
  private silence: SilenceWatch | undefined;

  beginRun(): void {
    this.silence = undefined;
    this.planes?.beginRun();
  }

  check({ setup, devices, history: { now }, particles, histograms }: WatchedRun, known: Finding[]): AlarmCondition[] {
    const silence = (this.silence ??= new SilenceWatch(particles));
    const planes = (this.planes ??= new PlaneWatch(setup));
    planes.adopt(setup);
    const silent = silence.silentPlanes(now, setup);
    const resting = restingPlanes([...known, ...silent], devices);
    const ofHistograms = histograms ? planes.check(histograms, resting, now.atMs) : [];
    const noTracks = now.status.summary?.isTrackless ? [] : silence.noTracks(now);
    return [...silent, ...(planes.isFollowingMove(now.atMs) ? [] : noTracks), ...ofHistograms];
  }

  planeHealth(setup: Setup, verdict: Verdict): PlaneHealth[] {
    const { history, calm } = verdict;
    return setup.planes.map(({ geometry: { name } }, index) => ({
      name,
      ...stateOf(name, verdict),
      hitRateHz: history?.rateHz(RATE_WINDOW_MS, hitsOf(name)) ?? null,
      efficiency: null,
      ...(history && this.planes?.measurementOf(index, calm === 'ok', history.now.atMs)),
    }));
  }
}
