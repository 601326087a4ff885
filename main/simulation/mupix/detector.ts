import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault, PlaneTruth } from '../../../common/setup/simulation.js';
import { Random, STREAMS } from '../random.js';
import { BeamLine } from './beam-line.js';
import { drawCount } from './counting.js';
import { EmulatedChip } from './emulated-chip.js';
import { Scintillators } from './scintillators.js';
import { beamTimeNs, nextArrivalNs } from '../spills.js';

const FIRST_CHIP_STREAM = 100;
/** Outside runs, this many particles stand for all since the counters were last read. */
const COUNTING_SAMPLE = 500;

/** The telescope in its beam. It has its own time, and knows nothing of the wall clock or of the network. */
export class Detector {
  readonly chips: EmulatedChip[];
  readonly scintillators: Scintillators;
  beamLine: BeamLine;
  nowNs = 0;
  particles = 0;
  private readonly random: Random;

  constructor(
    setup: Setup,
    /** The reverse bias on a plane; negative if it is forward. */
    readonly biasVOf: (plane: number) => number,
  ) {
    this.beamLine = new BeamLine(setup, []);
    const { seed } = this.beamLine.settings;
    this.random = new Random(seed, STREAMS.beam);
    this.scintillators = new Scintillators(new Random(seed, STREAMS.response));
    this.chips = setup.planes.map(
      ({ chip }, plane) => new EmulatedChip(setup.chips[chip], new Random(seed, FIRST_CHIP_STREAM + plane)),
    );
  }

  arrange(setup: Setup, faults: readonly ActiveFault[]): void {
    this.beamLine = new BeamLine(setup, faults);
    for (const [plane, chip] of this.chips.entries()) {
      const own = faults.filter((fault) => 'plane' in fault && fault.plane === setup.planes[plane].geometry.name);
      const isSilent = own.some(({ kind }) => kind === 'silent-plane');
      const hotPixels = own.filter((fault) => fault.kind === 'hot-pixel');
      chip.setFaults(isSilent, hotPixels);
    }
  }

  /** Makes every hit up to `toNs`. */
  passUntil(toNs: number): void {
    const { chips, scintillators, random } = this;
    const { settings } = this.beamLine;
    this.prepare();
    let timeNs = nextArrivalNs(this.nowNs, settings, random);
    for (; timeNs < toNs; timeNs = nextArrivalNs(timeNs, settings, random)) {
      for (const chip of chips) chip.passUntil(timeNs);
      scintillators.passUntil(timeNs);
      this.shoot(timeNs, 1);
    }
    for (const chip of chips) {
      chip.passUntil(toNs);
      chip.countOverflow(toNs - this.nowNs);
    }
    scintillators.passUntil(toNs);
    this.nowNs = toNs;
  }

  /** Only moves the counters on, which takes as long for an hour as for a second. Injections stay exact. */
  countUntil(toNs: number): void {
    const { nowNs } = this;
    const { settings } = this.beamLine;
    this.prepare();
    const beamS = (beamTimeNs(toNs, settings) - beamTimeNs(nowNs, settings)) / 1e9;
    const particles = drawCount(beamS * settings.beamRateHz, this.random);
    const sample = Math.min(particles, COUNTING_SAMPLE);
    for (let index = 1; index <= sample; index++) {
      const timeNs = nowNs + ((toNs - nowNs) * index) / sample;
      for (const chip of this.chips) chip.injectUntil(timeNs);
      this.shoot(timeNs, particles / sample);
    }
    for (const chip of this.chips) chip.countUntil(nowNs, toNs);
    this.scintillators.countUntil(nowNs, toNs);
    this.nowNs = toNs;
  }

  pixelTruth(plane: number): PlaneTruth['pixels'] {
    this.prepare();
    const { thresholdV, noiseV, noiseRateHz } = this.chips[plane].matrix;
    return { thresholdV: [...thresholdV], noiseV: [...noiseV], noiseRateHz: [...noiseRateHz] };
  }

  private prepare(): void {
    for (const [plane, chip] of this.chips.entries()) chip.prepare(this.nowNs, this.biasVOf(plane));
    this.scintillators.prepare(this.nowNs);
  }

  private shoot(timeNs: number, weight: number): void {
    const { beamLine, chips } = this;
    const crossings = beamLine.shoot(this.random);
    for (let plane = 0; plane < chips.length; plane++) chips[plane].cross(crossings[plane], timeNs, weight);
    for (let tile = 0; tile < 2; tile++) {
      if (beamLine.hasCrossedTile(tile)) this.scintillators.cross(tile, timeNs, weight);
    }
    this.particles++;
  }
}
