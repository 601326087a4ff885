import { setImmediate as nextTurn } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { onTestFinished, vi } from 'vitest';
import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import { faultSchema } from '../../../common/setup/simulation.js';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { TrendSampler } from './trend-samples.js';
import { Watchdog } from './watchdog.js';
import { composeStatus } from '../acquisition/accounts.js';
import { LiveTelescope, runInput } from '../../pipelines/telescope/live-telescope.js';
import { SequenceAccount } from '../../dataplane/receive/sequence-account.js';
import { MupixReadout, sourceNames } from '../../devices/mupix/driver.js';
import { addressTableOf } from '../../devices/mupix/settings.js';
import { IpbusTarget } from '../../protocols/ipbus/target.js';
import { UdpLink } from '../../protocols/ipbus/udp-link.js';
import { readHeader } from '../../formats/mupix/packet.js';
import { FrameBuilder } from '../../pipelines/telescope/building/frame-builder.js';
import { COUNTER } from '../../pipelines/telescope/layout.js';
import { Board } from '../../simulation/mupix/board.js';
import { BoardRegisters } from '../../simulation/mupix/board-registers.js';
import { Detector } from '../../simulation/mupix/detector.js';
import { FaultyLink } from '../../simulation/emulators/faulty-link.js';
import { beamTimeNs } from '../../simulation/spills.js';
import { Random } from '../../simulation/random.js';
import { BatchSlot } from '../../dataplane/batch/batch-slot.js';
import { nowMs } from '../../runtime/clock.js';
import { HistogramFiller } from '../../dataplane/histogram-filler.js';
import { LatencyAccount } from '../../dataplane/batch/latency.js';

/** The engine's own periods. A poll takes a little time, so polls drift against the others. */
const PERIOD_MS = { batch: 50, status: 200, look: 250, poll: 505, trend: 2000 };
const BATCH_FRAMES = 4096;

/** One run's receiver and reconstruction, on this thread. */
class DataPath {
  readonly packets = [];
  readonly histograms;
  private readonly startMs = performance.now();
  private readonly sources;
  private readonly slot = new BatchSlot(BATCH_FRAMES);
  private readonly words;
  private readonly builder;
  private readonly latency;
  private pipeline;
  private kernel;
  private events = 0;

  constructor(
    readonly run,
    private readonly setup,
  ) {
    this.pipeline = new LiveTelescope(setup);
    const specs = this.pipeline.histograms;
    this.histograms = new HistogramSet(specs, new Float64Array(histogramOffsets(specs).length));
    this.kernel = this.pipeline.createCpuKernel();
    this.builder = new FrameBuilder(this.pipeline.model, { ...runInput(setup, this.histograms), threads: 0 });
    this.words = new Uint32Array(this.pipeline.maxInputWords(BATCH_FRAMES));
    this.latency = new LatencyAccount(setup.trigger.deadlineMs);
    this.sources = sourceNames(setup).map(() => ({ sequence: new SequenceAccount(), hits: 0 }));
    this.open();
  }

  change(setup) {
    this.pipeline = this.pipeline.changed(setup);
    this.kernel = this.pipeline.createCpuKernel();
  }

  receive(bytes) {
    const header = {};
    readHeader(bytes, header);
    const source = this.sources[header.source];
    if (header.run !== this.run || !source.sequence.admit(header.sequence, crc32(bytes))) return;
    source.hits += header.hits;
    const packet = { bytes: new Uint8Array(bytes), link: 0, arrivalMs: nowMs() };
    this.packets.push(packet);
    this.builder.accept(packet);
  }

  reconstruct() {
    const { builder, slot, histograms } = this;
    builder.idle(nowMs());
    while (slot.events > 0) {
      slot.close(builder.close(), nowMs());
      this.kernel(
        slot.input,
        slot.results.fill(0),
        (this.filler ??= new HistogramFiller(histograms.specs, histograms.sums)),
      );
      this.latency.record(slot, (slot.computedMs = nowMs()));
      this.events += slot.events;
      this.open();
    }
  }

  status() {
    const { run, setup, histograms, events, latency } = this;
    const sources = this.sources.map(({ sequence, hits }) => {
      const { missing, stuckBit } = sequence;
      return { ...sequence, missing, stuckBit, hits, overflowed: 0 };
    });
    const links = [{ sources: sourceNames(setup) }];
    const elapsedS = (performance.now() - this.startMs) / 1000;
    // The whole summary fits every peak, which would take most of the time.
    const planes = setup.planes.map(({ geometry: { name } }) => ({
      name,
      hits: histograms.get(`counters/${name}`).bins[COUNTER.hits],
    }));
    const trigger = {
      events,
      deadlineMisses: latency.deadlineMisses,
      accounts: this.builder.accounts(),
      latency: { total: {} },
    };
    return composeStatus(
      { run, elapsedS, isRecording: true, links, receiver: { sources }, error: null },
      { trigger, summary: { tracks: histograms.get('tracks').bins[0], planes }, figures: [], conditions: [] },
    );
  }

  private open() {
    this.slot.open(this.words, nowMs());
    this.builder.open(this.slot);
  }
}

export const presetWith = (changes = {}, preset = 'mupix-desy') =>
  Object.entries({ 'simulation.beam_rate': '1kHz', ...changes }).reduce(
    (setup, [path, value]) => withParameter(setup, path, String(value)),
    loadSetup(preset),
  );

/**
 * The emulated telescope and board, the real driver, reconstruction and watchdog, on a made-up clock. Memory takes the
 * place of the sockets, and a few lines that of the bias supply, which speaks only over TCP.
 */
export class SimulatedShift {
  /** Every beginning of a condition, as `code/subject`. */
  raised = [];
  alarmConditions = [];
  vitals;
  /** As the trends store them. */
  readonly samples = [];
  /** By the emulator's own account. */
  trueBeamS = 0;
  /** How far the wall clock has been set. */
  clockStepMs = 0;
  data;
  private readonly watchdog = new Watchdog();
  private readonly sampler = new TrendSampler();
  private readonly detector;
  private readonly link;
  private readonly board;
  private readonly registers;
  private readonly target;
  private readonly driver;
  private readonly devices = {};
  private faults = [];
  private acquisition = null;
  private runs = 0;
  private sampledMs = -Infinity;
  private isClosed = false;

  /** A run has been started. */
  static async open(setup) {
    vi.useFakeTimers({ toFake: ['performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const shift = new SimulatedShift(setup);
    await shift.driver.connect();
    await shift.driver.configure(setup);
    for (const name of ['readout', 'hv']) void shift.keepPolling(name);
    await shift.pass(1);
    await shift.start();
    return shift;
  }

  private constructor(public setup) {
    const readout = setup.devices.find(({ name }) => name === 'readout');
    const random = new Random(setup.simulation.seed, 999);
    const biasVOf = (plane) => {
      const setV = this.setup.devices.find(({ name }) => name === 'hv')?.settings.voltageV;
      return this.has('hv-trip') ? 0 : Math.abs(setV ?? setup.chips[setup.planes[plane].chip].bias.workingV);
    };
    this.detector = new Detector(setup, biasVOf);
    this.link = new FaultyLink(({ bytes }) => this.data?.receive(bytes), random);
    this.board = new Board(setup, this.detector, this.link);
    this.registers = new BoardRegisters(addressTableOf(readout.settings, setup), this.board);
    this.target = new IpbusTarget(this.registers);
    const isLost = () => this.link.isCut || random.uniform() < (this.has('lost-ipbus-packets')?.share ?? 0);
    const exchange = async (request, isAnswer) => {
      const reply = !isLost() && this.target.handle(request);
      return reply && !isLost() && isAnswer(reply) ? reply : sleep(1000 * readout.settings.replyTimeoutS);
    };
    vi.spyOn(UdpLink, 'open').mockResolvedValue({ name: 'board', exchange, close() {} });
    this.driver = new MupixReadout(readout, setup);
    setInterval(() => this.data?.reconstruct(), PERIOD_MS.batch);
    setInterval(() => (this.acquisition &&= this.data.status()), PERIOD_MS.status);
    setInterval(() => this.look(), PERIOD_MS.look);
  }

  get holding() {
    return this.alarmConditions.map(({ code, subject }) => (subject ? `${code}/${subject}` : code));
  }

  get wallMs() {
    return Date.UTC(2026, 0, 1) + performance.now() + this.clockStepMs;
  }

  /** Where the planes really stand. */
  get geometry() {
    return this.detector.beamLine.geometry;
  }

  async pass(seconds) {
    for (let leftMs = Math.round(1000 * seconds); leftMs > 0; leftMs -= 25) {
      const { nowNs, beamLine } = this.detector;
      vi.advanceTimersByTime(Math.min(25, leftMs));
      const beamNs = beamTimeNs(this.detector.nowNs, beamLine.settings) - beamTimeNs(nowNs, beamLine.settings);
      if (this.acquisition && beamLine.settings.beamRateHz > 0) this.trueBeamS += beamNs / 1e9;
      await nextTurn();
    }
  }

  /** Passes time until something is so, but no more than this. */
  async until(isSo, mostS) {
    for (let waitedS = 0; waitedS < mostS && !isSo(); waitedS += 0.25) await this.pass(0.25);
  }

  untilAlarm(mostS) {
    return this.until(() => this.alarmConditions.length > 0, mostS);
  }

  async start() {
    await this.poll('hv');
    this.data = new DataPath(++this.runs, this.setup);
    await this.whileTimePasses(this.driver.start({ run: this.runs, dataPort: 1 }));
    await this.whileTimePasses(this.poll('readout'));
    this.acquisition = this.data.status();
  }

  async stop() {
    this.acquisition = null;
    await this.whileTimePasses(this.driver.stop());
    await this.pass(0.5);
  }

  inject(fault) {
    this.board.catchUp();
    if (fault.kind === 'power-cycle') {
      for (const part of [this.board, this.registers]) part.powerCycle();
      this.target.reset();
    } else this.arrange([...this.faults, faultSchema.parse(fault)]);
  }

  clear(kind = undefined) {
    this.arrange(this.faults.filter((fault) => kind && fault.kind !== kind));
  }

  async change(setup) {
    this.setup = setup;
    this.arrange(this.faults);
    this.data?.change(setup);
    await this.whileTimePasses(this.driver.apply(setup));
  }

  /** Before another is opened in the same test. */
  close() {
    this.isClosed = true;
    vi.useRealTimers();
  }

  private has(kind, device = undefined) {
    return this.faults.find((fault) => fault.kind === kind && (!device || fault.device === device));
  }

  private arrange(faults) {
    this.board.catchUp();
    this.faults = faults;
    this.detector.arrange(this.setup, faults);
    this.link.setFaults(faults);
    this.link.isCut = Boolean(this.has('cut-link', 'readout'));
  }

  private async whileTimePasses(work) {
    let isDone = false;
    const done = work.finally(() => (isDone = true));
    for (await nextTurn(); !isDone;) await this.pass(0.025);
    return done;
  }

  private pollSupply() {
    if (this.has('cut-link', 'hv')) throw new Error('no answer');
    const planes = this.setup.planes.map(({ geometry }) => geometry.name);
    const trip = { code: 'hv-trip', subject: 'hv', severity: 'error', what: 'hv has tripped.', remedy: '' };
    return { readings: [{ path: 'hv.voltage', role: 'bias', planes }], conditions: this.has('hv-trip') ? [trip] : [] };
  }

  private async poll(name) {
    const last = this.devices[name];
    try {
      if (name === 'readout' && last?.isConnected === false) await this.driver.connect();
      const report = name === 'readout' ? await this.driver.poll() : this.pollSupply();
      this.devices[name] = { ...report, name, isConnected: true, linkError: null, polledAtMs: this.wallMs };
    } catch (error) {
      this.devices[name] = { ...last, isConnected: false, linkError: error.message };
    }
  }

  private async keepPolling(name) {
    for (; !this.isClosed; await sleep(PERIOD_MS.poll)) await this.poll(name);
  }

  private look() {
    const { setup, acquisition, wallMs, holding } = this;
    const [devices, histograms] = [Object.values(this.devices), acquisition && this.data.histograms];
    const steadyMs = performance.now();
    const observation = { nowMs: wallMs, steadyMs, setup, devices, acquisition, histograms, diskFreeB: 1e13 };
    ({ vitals: this.vitals, alarmConditions: this.alarmConditions } = this.watchdog.observe(observation));
    this.raised.push(...this.holding.filter((key) => !holding.includes(key)));
    if (steadyMs - this.sampledMs < PERIOD_MS.trend) return;
    this.sampledMs = steadyMs;
    const known = this.sampler.samplesOf(observation, this.vitals).filter(({ value }) => Number.isFinite(value));
    this.samples.push(...known.map((sample) => ({ ...sample, atMs: wallMs })));
  }
}

const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));
