import type { DeviceStatus } from '../../../common/devices/devices.js';
import { eudaqDeviceOf } from '../../../common/devices/eudaq.js';
import type { Setup } from '../../../common/setup/setup.js';
import { sum } from '../../../common/statistics/sum.js';
import { hitsOf, type Moment } from './history.js';

/** Counters in the data are read this often, like a device's. */
const DATA_PERIOD_MS = 450;
const KEEP_MS = 15_000;

/** The particles that came in a span of time. */
export interface Tally {
  fromMs: number;
  toMs: number;
  particles: number;
}

/** Whether the scintillators are read through this device, which then also sends the planes' data. */
export const isReadout = ({ readings }: DeviceStatus): boolean =>
  readings.some(({ role }) => role === 'coincidence-rate');

export function coincidenceRateHz(devices: DeviceStatus[]): number | null {
  const readout = devices.find((device) => device.isConnected && isReadout(device));
  return readout?.readings.find(({ role }) => role === 'coincidence-rate')?.value ?? null;
}

/** Of the median plane, which noise can fool but one dead plane cannot. */
export const medianOf = (counts: number[]): number => counts.toSorted((a, b) => a - b)[counts.length >> 1] ?? 0;

function particlesInData({ status: from }: Moment, { status: to }: Moment, setup: Setup): number {
  if (setup.planes.length === 0) return (to.trigger?.events ?? 0) - (from.trigger?.events ?? 0);
  if (eudaqDeviceOf(setup)) return (to.summary?.frames ?? 0) - (from.summary?.frames ?? 0);
  return medianOf(setup.planes.map(({ geometry: { name } }) => hitsOf(name)(to) - hitsOf(name)(from)));
}

/** A run's recent particles: by the scintillators, or without them by the data. */
export class ParticleCount {
  readonly tallies: Tally[] = [];
  /** Whether the latest were counted by scintillators. */
  hasScintillators = false;
  private last: { atMs: number; moment: Moment; polledAtMs: number | null | undefined } | undefined;
  private previousMs = -Infinity;

  /** `wallMs` is the time of `moment` since 1970. */
  add(moment: Moment, wallMs: number, devices: DeviceStatus[], setup: Setup): void {
    const { last, previousMs } = this;
    // With EUDAQ2 the reconstruction counts the hits, so the triggers must be its own too, or its lag would pass for silence.
    const rateHz = eudaqDeviceOf(setup) ? null : coincidenceRateHz(devices);
    const polledAtMs = devices.find(isReadout)?.polledAtMs;
    const isComparable = last !== undefined && this.hasScintillators === (rateHz !== null);
    this.hasScintillators = rateHz !== null;
    this.previousMs = moment.atMs;
    if (isComparable && rateHz === null && moment.atMs - last.atMs < DATA_PERIOD_MS) return;
    if (isComparable && rateHz !== null && polledAtMs && polledAtMs === last.polledAtMs) return;

    // A rate speaks for the time between two polls, and not for the time after, in which it is still on show.
    const ageMs = rateHz === null ? 0 : wallMs - (polledAtMs ?? wallMs);
    const atMs = Math.max(previousMs, moment.atMs - Math.max(0, ageMs));
    this.last = { atMs, moment, polledAtMs };
    if (!isComparable || atMs <= last.atMs) return;
    const particles =
      rateHz === null ? particlesInData(last.moment, moment, setup) : (rateHz * (atMs - last.atMs)) / 1000;
    this.tallies.push({ fromMs: last.atMs, toMs: atMs, particles });
    while (this.tallies[0].toMs < atMs - KEEP_MS) this.tallies.shift();
  }

  /** Those that surely came in this span. */
  between(fromMs: number, toMs: number): number {
    return sum(this.tallies.filter((it) => it.fromMs >= fromMs && it.toMs <= toMs).map(({ particles }) => particles));
  }
}
