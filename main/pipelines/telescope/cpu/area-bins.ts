import * as spectrum from '../../../../common/histograms/spectrum.js';
import type { HistogramFiller } from '../../../dataplane/histogram-filler.js';
import * as dutLayout from '../dut/layout.js';
import type { Candidate } from './candidate.js';
import type { Clusters } from './clusters.js';
import type { Probe } from './probe.js';
import type { TrackClock } from './track-clock.js';

// The compiler folds a module's own constants into code, but looks imported ones up on every use.
const { spectrumBin } = spectrum;
const { AREA_HISTOGRAM, MAX_SUM_STEPS, MAX_WIDTH, SHAPE, SUM_STEPS } = dutLayout;

/**
 * What one track adds to a DUT's `AREA_HISTOGRAM`s. Its regions have the same bins, so these are found once. Mirrors
 * `fill_area` in `shaders/telescope/dut.wgsl`.
 */
export class AreaBins {
  private isMatched = false;
  private inPixel = 0;
  private pixels = 0;
  private chargeSteps = NaN;
  private charge = 0;
  private seedCharge = 0;
  private timeSteps = 0;
  /** Each is negative outside its histogram. */
  private residualX = 0;
  private residualY = 0;
  private timeVsCharge = 0;

  constructor(
    private readonly clusters: Clusters,
    private readonly probe: Probe,
    private readonly clock: TrackClock,
  ) {}

  /** For the probe's and the clock's last measurement. */
  find(track: Candidate, base: number, histograms: HistogramFiller): void {
    const { clusters, probe } = this;
    const { cluster } = probe;
    this.inPixel = histograms.nearestMapBin(base + AREA_HISTOGRAM.inPixelProbes, probe.inPixelXUm, probe.inPixelYUm);
    this.isMatched = cluster >= 0;
    if (cluster < 0) return;
    const { shapes } = clusters;
    const at = clusters.shapeAt(cluster);
    const charge = shapes[at + SHAPE.charge];
    const seedCharge = shapes[at + SHAPE.seedCharge];
    this.pixels = shapes[at + SHAPE.pixels] | 0;
    this.chargeSteps = Math.min(MAX_SUM_STEPS, Math.floor(charge * SUM_STEPS.perCharge + 0.5));
    this.charge = spectrumBin(charge);
    this.seedCharge = spectrumBin(seedCharge);
    const columns = Math.min(MAX_WIDTH, shapes[at + SHAPE.columns] | 0);
    const rows = Math.min(MAX_WIDTH, shapes[at + SHAPE.rows] | 0);
    const xBin = histograms.yBinOf(base + AREA_HISTOGRAM.residualsX, 1000 * (clusters.xMm[cluster] - track.xMm));
    const yBin = histograms.yBinOf(base + AREA_HISTOGRAM.residualsY, 1000 * (clusters.yMm[cluster] - track.yMm));
    this.residualX = MAX_WIDTH * xBin + columns - 1;
    this.residualY = MAX_WIDTH * yBin + rows - 1;
    this.timeVsCharge = -1;
    const { isInRange, residualNs, rangeNs } = this.clock;
    if (!isInRange) return;
    this.timeSteps = ((residualNs / rangeNs + 1) * SUM_STEPS.perTimeRange + 0.5) | 0;
    const logCharge = Math.log10(Math.max(seedCharge, 1e-6));
    this.timeVsCharge = histograms.nearestMapBin(base + AREA_HISTOGRAM.timeVsCharge, logCharge, residualNs);
  }

  fill(base: number, histograms: HistogramFiller): void {
    const { inPixel } = this;
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelProbes, inPixel, 1);
    if (!this.isMatched) return;
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelCharge, inPixel, this.chargeSteps);
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelEfficiency, inPixel, 1);
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelSize, inPixel, this.pixels);
    histograms.addToBin(base + AREA_HISTOGRAM.clusterCharge, this.charge, 1);
    histograms.addToBin(base + AREA_HISTOGRAM.seedCharge, this.seedCharge, 1);
    histograms.fill(base + AREA_HISTOGRAM.clusterSize, this.pixels);
    if (this.residualX >= 0) histograms.addToBin(base + AREA_HISTOGRAM.residualsX, this.residualX, 1);
    if (this.residualY >= 0) histograms.addToBin(base + AREA_HISTOGRAM.residualsY, this.residualY, 1);
    if (this.timeVsCharge < 0) return;
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelTimed, inPixel, 1);
    histograms.addToBin(base + AREA_HISTOGRAM.inPixelTime, inPixel, this.timeSteps);
    histograms.addToBin(base + AREA_HISTOGRAM.timeVsCharge, this.timeVsCharge, 1);
  }
}
