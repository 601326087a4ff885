import type { PipelineAnalysis } from '../analysis-input.js';
import { simulatedInput } from './input.js';

export default {
  simulate: (source, settings) => simulatedInput('strips', source, settings),
} satisfies PipelineAnalysis;
