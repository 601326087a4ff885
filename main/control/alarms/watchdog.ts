import type { PlaneHealth, Vitals } from '../../../common/alarms.js';
import type { Condition, DeviceStatus } from '../../../common/devices.js';
import type { Setup } from '../../../common/setup.js';
import { beamState, hitsOf, noTracks, SilenceWatch, tracksOf } from './beam-rules.js';
import {
  deviceConditions,
  diskConditions,
  HOLD_MS,
  lossConditions,
  reconstructionConditions,
  silentSources,
} from './data-rules.js';
import { History } from './history.js';
import type { Observation } from './observation.js';
import { PlaneWatch } from './plane-watch.js';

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
};

/** Those of the supplies that feed a plane. */
function tripsOf(plane: string, devices: DeviceStatus[]): Condition[] {
  return devices
    .filter(({ readings }) => readings.some(({ planes }) => planes?.includes(plane)))
    .flatMap(({ conditions }) => conditions.filter(({ code }) => code.endsWith('-trip')));
}

/** Judges observations, about two a second, and says what is wrong now. */
export class Watchdog {
  private history: History | undefined;
  private silence = new SilenceWatch();
  private watched: { setup: Setup; settings: string; planes: PlaneWatch[] } | undefined;

  observe(observation: Observation): { vitals: Vitals; conditions: Condition[] } {
    const { setup, devices, diskFreeB } = observation;
    const readings = devices.flatMap((device) => (device.isConnected ? device.readings : []));
    const triggerRateHz = readings.find(({ role }) => role === 'coincidence-rate')?.value ?? null;
    const conditions = [...deviceConditions(devices), ...(observation.conditions ?? [])];
    const history = this.remember(observation, triggerRateHz);
    if (setup && history) conditions.push(...this.runConditions(observation, setup, history));

    const recordingRateBps = history?.rateHz(DISK_WINDOW_MS, (status) => status.recording.bytes) ?? null;
    const disk = {
      freeB: diskFreeB,
      fullInS: recordingRateBps && diskFreeB !== null ? diskFreeB / recordingRateBps : null,
    };
    if (setup) conditions.push(...diskConditions(disk, setup));
    // A readout that is out of reach says nothing about the beam.
    const isBlind = devices.some(
      (device) => !device.isConnected && device.readings.some(({ role }) => role === 'coincidence-rate'),
    );
    const beam = setup && history && !isBlind ? beamState(history, setup) : 'unknown';
    const planes = (setup?.planes ?? []).map(({ geometry: { name } }, index): PlaneHealth => {
      const own = [...tripsOf(name, devices), ...conditions.filter(({ subject }) => subject === name)];
      const worst = own.find(({ severity }) => severity === 'error') ?? own.at(0);
      const calm = !history ? 'no run' : isBlind ? 'no link' : beam === 'off' ? 'no beam' : 'ok';
      return {
        name,
        state: worst?.severity ?? (calm === 'ok' ? 'ok' : 'idle'),
        text: worst ? (HEALTH_TEXT[worst.code] ?? worst.code.replaceAll('-', ' ')) : calm,
        hitRateHz: history?.rateHz(RATE_WINDOW_MS, hitsOf(name)) ?? null,
        efficiency: (history && this.watched?.planes[index].efficiency) ?? null,
        residualUm: history && this.watched?.planes[index].residualUm,
      };
    });
    const trackRateHz = history?.rateHz(RATE_WINDOW_MS, tracksOf) ?? null;
    return { vitals: { beam, triggerRateHz, trackRateHz, recordingRateBps, planes, disk }, conditions };
  }

  private remember({ acquisition, nowMs }: Observation, triggerRateHz: number | null): History | undefined {
    if (!acquisition) return (this.history = undefined);
    if (this.history?.run !== acquisition.run) {
      this.history = new History(acquisition.run);
      this.silence = new SilenceWatch();
      for (const plane of this.watched?.planes ?? []) plane.beginRun();
    }
    this.history.add(nowMs, acquisition, triggerRateHz, Math.max(HOLD_MS, DISK_WINDOW_MS));
    return this.history;
  }

  private runConditions({ histograms, nowMs }: Observation, setup: Setup, history: History): Condition[] {
    const silent = this.silence.check(history, setup);
    // A silent plane is also inefficient and stops tracks; one alarm for one fault.
    const ofPlanes = this.planeWatches(setup).flatMap((plane) => {
      if (!silent.some(({ subject }) => subject === plane.name))
        return histograms ? plane.check(histograms, setup.alarms, nowMs) : [];
      plane.forgetWindows();
      return [];
    });
    return [
      ...history.now.status.conditions,
      ...silent,
      ...(silent.length === 0 ? noTracks(history, setup) : []),
      ...lossConditions(history),
      ...silentSources(history, setup),
      ...reconstructionConditions(history, setup),
      ...ofPlanes,
    ];
  }

  /** An operator's own change is no fault, so it resets what the planes are compared with. */
  private planeWatches(setup: Setup): PlaneWatch[] {
    if (this.watched?.setup === setup) return this.watched.planes;
    const settings = JSON.stringify([setup.planes, setup.pipeline, setup.devices]);
    const planes =
      settings === this.watched?.settings ? this.watched.planes : setup.planes.map((plane) => new PlaneWatch(plane));
    this.watched = { setup, settings, planes };
    return planes;
  }
}
