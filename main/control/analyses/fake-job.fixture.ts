import { EventEmitter } from 'node:events';
import { analysisRequestSchema } from '../../../common/review/analysis.js';
import { geometrySchema } from '../../../common/geometry/geometry.js';
import { histogramOffsets, HistogramSet } from '../../../common/histograms/histogram.js';
import { firstSnapshot } from '../../analysis/first-snapshot.js';

export const simulationRequest = analysisRequestSchema.parse({ source: { kind: 'simulation' } });

export const geometry = geometrySchema.parse({
  planes: [0, 1, 2].map((index) => ({
    name: `plane${index}`,
    columns: 80,
    rows: 336,
    pitchMm: [0.25, 0.05],
    positionMm: [0, 0, 20 * index],
    maskedPixels: [7, 4000 + index],
  })),
});

/** A residual of mean 5 µm and width 10 µm, and a sparse efficiency map of a million bins. */
export function filledHistograms() {
  const map = { group: 'Maps', x: { title: 'x', bins: 1000, min: 0, max: 1000 } };
  const y = { title: 'y', bins: 1000, min: 0, max: 1000 };
  const residualAxis = { title: 'x', unit: 'µm', bins: 200, min: -100, max: 100 };
  const specs = [
    {
      id: 'residual/α 1',
      kind: 'residual',
      title: 'Residual',
      group: 'Residuals',
      x: residualAxis,
      gaussianCore: true,
    },
    { id: 'matched', kind: 'matched', title: 'Efficiency', ...map, y, denominatorId: 'all' },
    { id: 'all', kind: 'all', title: 'Tracks', ...map, y, hidden: true },
  ];
  const histograms = new HistogramSet(
    specs,
    new Float64Array(new SharedArrayBuffer(8 * histogramOffsets(specs).length)),
  );
  const residual = histograms.find('residual/α 1').bins;
  residual.set(residual.map((_, bin) => Math.round(1000 * Math.exp(-0.5 * ((bin - 99.5 - 5) / 10) ** 2))));
  histograms.find('matched').bins[600 * 1000 + 10] = 3;
  histograms.find('all').bins[600 * 1000 + 10] = 2 ** 40 + 1;
  return histograms;
}

/** Stands in for the analysis thread: the test says what it reports and when it ends. */
export class FakeJob extends EventEmitter {
  histograms = filledHistograms();
  events = [];
  alignments = [];

  constructor(request) {
    super();
    this.request = request;
    this.snapshot = firstSnapshot(request);
    this.finished = new Promise((resolve) => (this.exit = () => resolve(this.snapshot)));
  }

  report(changes) {
    this.snapshot = { ...this.snapshot, ...changes };
    this.emit('snapshot', this.snapshot);
  }

  end(changes = {}) {
    this.report({ phase: 'complete', progress: 1, geometry, ...changes });
    this.exit();
  }

  align(method) {
    this.alignments.push(method);
  }

  stop() {
    this.end({ phase: 'stopped' });
    return this.finished;
  }
}
