import { histogramOffsets, type HistogramSet } from '../../../common/histograms/histogram.js';
import type { MonitoredPipeline } from '../../pipelines/live-pipeline.js';
import { VALIDATION_HISTOGRAMS, validationFigures } from './validation-sums.js';
import { VeloValidator } from './validation.js';

/** Is given each batch, and hands the events that have a truth to the validator. */
type Judge = (validator: VeloValidator, input: Uint32Array, results: Uint32Array, histograms: HistogramSet) => void;

/** The same pipeline with the validation's histograms and figures. The truth goes round it, straight to the validator. */
export function withValidation<Monitored extends MonitoredPipeline>(pipeline: Monitored, judge: Judge): Monitored {
  return {
    ...pipeline,
    histograms: [...pipeline.histograms, ...VALIDATION_HISTOGRAMS],
    figures: (histograms, timeS) => [...pipeline.figures(histograms, timeS), ...validationFigures(histograms)],
    createObserver(histograms) {
      const validator = new VeloValidator(histograms.sums.subarray(histogramOffsets(pipeline.histograms).length));
      return (input, results) => judge(validator, input, results, histograms);
    },
  };
}
