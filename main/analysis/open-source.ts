import type { AnalysisRequest } from '../../common/analysis.js';
import type { Geometry } from '../../common/geometry.js';
import { readGeometry } from '../formats/corryvreckan/geometry.js';
import type { HitSource } from '../formats/hit-source.js';
import { openHitFiles } from '../formats/open-hit-files.js';
import { demoSimulation } from '../simulation/demo-telescope.js';

/** Wide enough for the simulated telescope to give tracks as it is mounted. */
const SIMULATED_MISALIGNMENT_UM = 1000;

export interface OpenedSource {
  geometry: Geometry;
  hits: HitSource;
  /** How far off the geometry is known to be, until it has been aligned. */
  misalignmentUm?: number;
  /** Set if the hits come at their own pace: how long they take. */
  durationMs?: number;
}

export async function openSource(
  { source, settings }: AnalysisRequest,
  options: { onProgress: (fraction: number) => void; signal: AbortSignal },
): Promise<OpenedSource> {
  if (source.kind === 'files') {
    const geometry = readGeometry(source.geometryPath);
    return { geometry, hits: await openHitFiles(source.hitPaths, geometry, options) };
  }
  const { seed, particles, paceHz } = source;
  const simulation = demoSimulation({ seed, particles, momentumGeV: settings.momentumGeV });
  return {
    geometry: simulation.nominal,
    hits: simulation.source,
    misalignmentUm: SIMULATED_MISALIGNMENT_UM,
    durationMs: paceHz && (1000 * particles) / paceHz,
  };
}
