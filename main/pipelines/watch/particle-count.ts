import type { DeviceStatus } from '../../../common/devices/devices.js';
import type { AcquisitionStatus } from '../../../common/runs/acquisition.js';
import { sum } from '../../../common/statistics/sum.js';
import type { Moment } from './history.js';

/** Counters in the data are read this often, like a device's. */
const DATA_PERIOD_MS = 450;
const KEEP_MS = 15_000;
/** So many particles in a second or so are a beam. */
export const BEAM_PARTICLES = 3;

/** The particles that came in a span of time. */
export interface Tally {
  fromMs: number;
  toMs: number;
  particles: number;
}

/** How a pipeline tells that particles come. */
export interface BeamCounter {
  /** A rate that the hardware counts, with the time of its reading since 1970. Where there is one, it goes before the data. */
  scaler?(devices: DeviceStatus[]): { rateHz: number; polledAtMs: number | null | undefined } | undefined;
  /** The particles between two moments, by the data. */
  inData(from: AcquisitionStatus, to: AcquisitionStatus): number;
  /** The particles reconstructed so far. A few new ones prove beam, whatever the other counts say. */
  reconstructed?: (status: AcquisitionStatus) => number;
}

export const BY_EVENTS: BeamCounter = {
  inData: (from, to) => (to.trigger?.events ?? 0) - (from.trigger?.events ?? 0),
};

/** A run's recent particles. */
export class ParticleCount {
  readonly tallies: Tally[] = [];
  /** Whether the latest were counted by the hardware. */
  isByScaler = false;
  private last: { atMs: number; moment: Moment; polledAtMs: number | null | undefined } | undefined;
  private previousMs = -Infinity;

  /** `wallMs` is the time of `moment` since 1970. */
  add(moment: Moment, wallMs: number, devices: DeviceStatus[], counter: BeamCounter): void {
    const { last, previousMs } = this;
    const { rateHz = null, polledAtMs } = counter.scaler?.(devices) ?? {};
    const isComparable = last !== undefined && this.isByScaler === (rateHz !== null);
    this.isByScaler = rateHz !== null;
    this.previousMs = moment.atMs;
    if (isComparable && rateHz === null && moment.atMs - last.atMs < DATA_PERIOD_MS) return;
    if (isComparable && rateHz !== null && polledAtMs && polledAtMs === last.polledAtMs) return;

    // A rate speaks for the time between two polls, and not for the time after, in which it is still on show.
    const ageMs = rateHz === null ? 0 : wallMs - (polledAtMs ?? wallMs);
    const atMs = Math.max(previousMs, moment.atMs - Math.max(0, ageMs));
    this.last = { atMs, moment, polledAtMs };
    if (!isComparable || atMs <= last.atMs) return;
    const particles =
      rateHz === null ? counter.inData(last.moment.status, moment.status) : (rateHz * (atMs - last.atMs)) / 1000;
    this.tallies.push({ fromMs: last.atMs, toMs: atMs, particles });
    while (this.tallies[0].toMs < atMs - KEEP_MS) this.tallies.shift();
  }

  /** Those that surely came in this span. */
  between(fromMs: number, toMs: number): number {
    return sum(this.tallies.filter((it) => it.fromMs >= fromMs && it.toMs <= toMs).map(({ particles }) => particles));
  }
}
