import type { Setup } from '../../../common/setup/setup.js';
import type { EmulatorTruth } from '../../../common/setup/simulation.js';
import {
  DEFAULT_PACKET_BYTES,
  HEARTBEAT_MS,
  SCINTILLATOR_HIT_WORD,
  SCINTILLATOR_SOURCE_NAME,
} from '../../formats/mupix/packet.js';
import { BeamLoop } from './beam-loop.js';
import type { Detector } from './detector.js';
import { type ChipTally, MAX_JITTER_SIGMAS } from './emulated-chip.js';
import type { FaultyLink } from '../emulators/faulty-link.js';
import { Pacer } from './pacer.js';
import { RunStream, type SourceSettings } from './run-stream.js';

const MAX_SLICE_NS = 1e6;
const REPEAT_PERIOD_MS = 1;
const MAX_SLICE_PARTICLES = 500;
/** Covers the scintillators' jitter, and the rounding of times to bins. */
const WATERMARK_MARGIN_NS = 20_000;
const [MIN_PACKET_BYTES, MAX_PACKET_BYTES] = [64, 8972];

/** What has been written to the board itself. */
const AT_POWER_UP = { run: 0, planes: 0, host: 0, port: 0, maxBytes: 0 };

type RunTruth = Pick<
  EmulatorTruth,
  'run' | 'isRunning' | 'elapsedS' | 'particles' | 'skippedS' | 'startUpS' | 'sources'
> & {
  tallies: ChipTally[];
};

/** The readout board's runs and counters, in real time. Outside runs and injections it does nothing by itself. */
export class Board {
  readonly settings = { ...AT_POWER_UP };
  latched = { clockNs: 0, hits: [] as number[], singles: [0, 0], coincidences: 0 };
  isRunning = false;
  /** By source, of the current or last run since power-up. */
  streams: RunStream[] = [];
  private readonly planeSources: SourceSettings[];
  private readonly pacer: Pacer;
  private loop: BeamLoop | undefined;
  private poweredAtNs = 0;
  private run = { number: 0, startNs: 0, skippedNs: 0 };
  private lastRun: RunTruth;

  constructor(
    setup: Setup,
    readonly detector: Detector,
    private readonly link: FaultyLink,
  ) {
    this.planeSources = detector.chips.map(({ chip }, plane) => ({
      name: setup.planes[plane].geometry.name,
      layout: chip.hitWord,
      leadNs: WATERMARK_MARGIN_NS + MAX_JITTER_SIGMAS * chip.response.timeJitterNs,
    }));
    this.pacer = new Pacer({
      doneNs: () => this.loop?.repeatedNs ?? detector.nowNs,
      advance: (limitNs) => this.advance(limitNs),
      skipTo: (timeNs) => {
        if (this.loop) return this.loop.skipTo(timeNs);
        if (this.isRunning) this.run.skippedNs += timeNs - detector.nowNs;
        detector.nowNs = timeNs;
      },
      beat: () => this.beat(),
    });
    this.lastRun = this.currentRun();
  }

  /** Brings the detector to the present; due before whatever must not act on the past. */
  catchUp(): void {
    if (this.pacer.isActive) this.pacer.catchUp();
    else this.detector.countUntil(this.pacer.wallNs);
    if (this.loop?.repeatedNs) this.detector.countUntil(this.loop.repeatedNs);
  }

  latch(): void {
    this.catchUp();
    const { nowNs, chips, scintillators } = this.detector;
    this.latched = {
      clockNs: nowNs - this.poweredAtNs,
      hits: chips.map(({ hits }) => hits),
      singles: [...scintillators.singles],
      coincidences: scintillators.coincidences,
    };
  }

  startPulser(plane: number, count: number): void {
    this.catchUp();
    this.detector.chips[plane].pulser.count = count;
    this.pacer.start();
  }

  startRun(): void {
    if (this.isRunning) return;
    this.catchUp();
    const { detector, settings } = this;
    const { clockStartNs, sequenceStart, repeatBeam } = detector.beamLine.settings;
    const start = {
      run: settings.run,
      startNs: detector.nowNs,
      startClockNs: BigInt(Math.round(clockStartNs ?? detector.nowNs - this.poweredAtNs)),
      firstSequence: sequenceStart,
      maxPacketBytes: Math.max(MIN_PACKET_BYTES, Math.min(MAX_PACKET_BYTES, settings.maxBytes || DEFAULT_PACKET_BYTES)),
      host: [24, 16, 8, 0].map((shift) => (settings.host >>> shift) & 0xff).join('.'),
      port: settings.port & 0xffff,
    };
    const tiles = { name: SCINTILLATOR_SOURCE_NAME, layout: SCINTILLATOR_HIT_WORD, leadNs: WATERMARK_MARGIN_NS };
    const sources = [...this.planeSources.slice(0, settings.planes), tiles];
    this.streams = sources.map((source, number) => new RunStream(number, source, start, this.link));
    this.connect(this.streams.slice(0, -1), this.streams.at(-1));
    this.loop = repeatBeam ? new BeamLoop(this.streams, detector) : undefined;
    for (const chip of detector.chips) chip.resetTally();
    detector.particles = 0;
    this.run = { number: settings.run, startNs: detector.nowNs, skippedNs: 0 };
    this.isRunning = true;
    this.pacer.start();
  }

  stopRun(): void {
    if (!this.isRunning) return;
    this.catchUp();
    for (const stream of this.streams) stream.end();
    this.leaveRun();
  }

  powerCycle(): void {
    this.catchUp();
    if (this.isRunning) this.leaveRun();
    const { chips, scintillators, nowNs } = this.detector;
    for (const part of [...chips, scintillators]) part.powerCycle();
    Object.assign(this.settings, AT_POWER_UP);
    this.latched = { clockNs: 0, hits: [], singles: [0, 0], coincidences: 0 };
    this.streams = [];
    this.poweredAtNs = nowNs;
  }

  truth(): RunTruth {
    return this.isRunning ? this.currentRun() : this.lastRun;
  }

  close(): void {
    this.pacer.stop();
  }

  private advance(limitNs: number): void {
    const { detector, loop } = this;
    if (loop?.repeatedNs) return loop.repeatUntil(limitNs);
    const sliceNs = Math.min(MAX_SLICE_NS, (MAX_SLICE_PARTICLES * 1e9) / detector.beamLine.settings.beamRateHz);
    const toNs = Math.min(limitNs, detector.nowNs + Math.ceil(sliceNs), loop?.firstLapEndNs ?? Infinity);
    if (!this.isRunning) return detector.countUntil(toNs);
    detector.passUntil(toNs);
    for (const stream of this.streams) stream.advance(toNs);
    if (toNs !== loop?.firstLapEndNs) return;
    this.connect([], undefined);
    loop.startRepeating(this.pacer.wallNs);
    this.pacer.setPeriod(REPEAT_PERIOD_MS);
  }

  private beat(): boolean {
    if (this.isRunning && !this.loop?.repeatedNs) for (const stream of this.streams) stream.flush();
    return this.isRunning || this.detector.chips.some(({ pulser }) => pulser.count > 0);
  }

  private connect(planes: RunStream[], tiles: RunStream | undefined): void {
    for (const [plane, chip] of this.detector.chips.entries()) chip.sink = planes.at(plane);
    this.detector.scintillators.sink = tiles;
  }

  private leaveRun(): void {
    this.isRunning = false;
    this.lastRun = this.currentRun();
    if (this.loop) this.pacer.setPeriod(HEARTBEAT_MS);
    this.loop = undefined;
    this.connect([], undefined);
  }

  private currentRun(): RunTruth {
    const { detector, run, isRunning } = this;
    return {
      run: run.number,
      isRunning,
      elapsedS: (detector.nowNs - run.startNs) / 1e9,
      particles: detector.particles,
      skippedS: (run.skippedNs + (this.loop?.skippedNs ?? 0)) / 1e9,
      startUpS: (this.loop?.startUpNs ?? 0) / 1e9,
      sources: this.streams.map(({ sent }) => ({ ...sent })),
      tallies: detector.chips.map(({ tally }) => ({ ...tally })),
    };
  }
}
