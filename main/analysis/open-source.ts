import type { AnalysisRequest } from '../../common/review/analysis.js';
import type { Geometry } from '../../common/geometry/geometry.js';
import type { HitSource } from '../formats/hit-source.js';
import { DEFAULT_BEAM } from '../simulation/telescope/beam.js';
import { type DemoTelescope, demoTelescope } from '../simulation/telescope/demo-telescope.js';
import { DEFAULT_SENSOR_RESPONSE } from '../simulation/telescope/sensor-response.js';
import { TelescopeSimulation } from '../simulation/telescope/telescope-simulation.js';
import { openFiles } from './open-files.js';
import { RunReplay } from './run-replay.js';

/** Wide enough for the simulated telescope to give tracks as it is mounted. */
const SIMULATED_MISALIGNMENT_UM = 1000;

export interface OpenedSource {
  geometry: Geometry;
  hits: HitSource;
  /** How far off the geometry is known to be, until it has been aligned. */
  misalignmentUm?: number;
  /** Set if the hits come at their own pace: how long they take. */
  durationMs?: number;
  /** Set for a recorded run, which brings its settings and their changes. */
  replay?: RunReplay;
}

export async function openSource(
  { source, settings }: AnalysisRequest,
  options: { onProgress: (fraction: number) => void; signal: AbortSignal },
): Promise<OpenedSource> {
  if (source.kind === 'files') return openFiles(source, options);
  if (source.kind === 'run') {
    const replay = new RunReplay(source);
    return { geometry: replay.telescope.geometry, hits: replay, replay };
  }
  const { seed, particles, paceHz } = source;
  const demo = demoTelescope();
  const setUp = paceHz ? atRate(demo.options, paceHz) : demo.options;
  return {
    geometry: demo.nominal,
    hits: new TelescopeSimulation({ ...setUp, seed, particles, momentumGeV: settings.momentumGeV }),
    misalignmentUm: SIMULATED_MISALIGNMENT_UM,
    durationMs: paceHz && (1000 * particles) / paceHz,
  };
}

/** Makes detector time pass as real time does. Noise scales with the beam, so that it keeps its share of the hits. */
function atRate(options: DemoTelescope['options'], rateHz: number): DemoTelescope['options'] {
  const scale = rateHz / (options.beam?.rateHz ?? DEFAULT_BEAM.rateHz);
  const sensors = options.geometry.planes.map((_, plane) => {
    const given = Array.isArray(options.sensors) ? options.sensors[plane] : options.sensors;
    const sensor = { ...DEFAULT_SENSOR_RESPONSE, ...given };
    return { ...sensor, noiseRateHz: scale * sensor.noiseRateHz, hotPixelRateHz: scale * sensor.hotPixelRateHz };
  });
  return { ...options, beam: { ...options.beam, rateHz }, sensors };
}
