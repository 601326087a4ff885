import type { AnalysisRequest, AnalysisSnapshot } from '../../common/review/analysis.js';
import { pipelineOf } from './analysis-settings.js';

export function firstSnapshot(request: AnalysisRequest): AnalysisSnapshot {
  return {
    mode: request.source.kind === 'simulation' ? 'SIMULATION' : 'REPLAY',
    pipeline: pipelineOf(request) ?? '',
    phase: 'reading',
    progress: 0,
    elapsedS: 0,
    pass: 0,
    timing: null,
    geometry: null,
    summary: null,
    figures: [],
    trigger: null,
    alignment: null,
    alarms: [],
    notes: [],
    error: null,
  };
}
