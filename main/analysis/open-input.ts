import type { AnalysisRequest } from '../../common/review/analysis.js';
import { InputError } from '../../common/text/errors.js';
import { definitionOf } from '../pipelines/definitions.js';
import { type AnalysisInput, analysisPartOf, type OpeningOptions } from './analysis-input.js';
import { completeRequest } from './analysis-settings.js';
import { RunInput } from './run-input.js';

/** The data that a request names, checked as far as can be before they are reconstructed. */
export async function openAnalysisInput(
  request: AnalysisRequest,
  options: OpeningOptions = {},
): Promise<AnalysisInput> {
  const { source } = request;
  if (source.kind === 'run') return new RunInput(source);
  const { pipeline, settings } = completeRequest(request);
  const definition = definitionOf(pipeline!);
  const part = await analysisPartOf(definition);
  const input = await (source.kind === 'files'
    ? part.files?.open(source, settings, options)
    : part.simulate?.(source, settings));
  if (input) return input;
  const lack = source.kind === 'files' ? 'opens no files' : 'has no simulated input';
  throw new InputError('pipeline', `"${definition.kind}" ${lack}`, 'Take a run with it, and replay that');
}
