import type { HistogramSet, HistogramSpec } from '../../../common/histograms/histogram.js';
import type { TelescopeEvent } from '../../../common/telescope/event-display.js';
import type { RunFigure } from '../../../common/runs/figures.js';
import type { TrackingSummary } from '../../../common/planes/summary.js';
import type { CpuKernel, EventBuilder, GpuProgram, Pipeline, Recipe } from '../../dataplane/pipeline.js';
import type { MonitoredPipeline } from '../live-pipeline.js';
import { maxInputWords } from './building/batch-writer.js';
import { decodeHitPacket } from './building/decoder.js';
import { FrameBuilder, type HitInput } from './building/frame-builder.js';
import { TelescopeKernel } from './cpu/kernel.js';
import { TelescopeDisplay } from './display.js';
import { InterimSummaries } from './dut/interim.js';
import { telescopeFigures } from './figures.js';
import { telescopeGpuProgram } from './gpu-program.js';
import { declareHistograms } from './histograms.js';
import { TelescopeModel, type TelescopeSetup } from './model.js';
import { summarise } from './summary.js';

export const HIT_PACKET_INPUT: HitInput = { createDecoder: () => decodeHitPacket };

/** Pixel hits to clusters, tracks, residuals and efficiencies. */
export class TelescopePipeline implements MonitoredPipeline {
  readonly name = 'telescope';
  readonly model: TelescopeModel;
  readonly histograms: readonly HistogramSpec[];
  private readonly interim = new InterimSummaries();
  private eventDisplay: TelescopeDisplay | undefined;

  /** Pass the `histograms` of a running pipeline to make one that can be swapped in for it. */
  constructor(
    setup: TelescopeSetup,
    readonly input: HitInput = HIT_PACKET_INPUT,
    histograms?: readonly HistogramSpec[],
  ) {
    this.model = new TelescopeModel(setup);
    this.histograms = histograms ?? declareHistograms(this.model);
  }

  get recipe(): Recipe {
    return {
      module: 'main/pipelines/telescope/pipeline.js',
      factory: 'telescopePipeline',
      parameters: [this.model.setup],
    };
  }

  maxInputWords(maxEvents: number): number {
    return maxInputWords(this.model, maxEvents);
  }

  createBuilder(): EventBuilder {
    return new FrameBuilder(this.model, this.input);
  }

  createGpuProgram(): GpuProgram {
    return telescopeGpuProgram(this.model);
  }

  createCpuKernel(): CpuKernel {
    const kernel = new TelescopeKernel(this.model);
    return (input, results, histograms) => kernel.run(input, results, histograms);
  }

  summarise(histograms: HistogramSet, detectorTimeS: number | null, isInterim = false): TrackingSummary {
    return summarise(this.model, histograms, detectorTimeS, isInterim ? this.interim : undefined);
  }

  figures(
    histograms: HistogramSet,
    detectorTimeS: number | null,
    summary = this.summarise(histograms, detectorTimeS),
  ): RunFigure[] {
    return telescopeFigures(summary);
  }

  display(input: Uint32Array, results: Uint32Array): Iterable<TelescopeEvent> {
    return (this.eventDisplay ??= new TelescopeDisplay(this.model.setup)).eventsOf(input, results);
  }
}

export const telescopePipeline = (setup: TelescopeSetup): Pipeline => new TelescopePipeline(setup);
