import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import { InputError } from '../../../common/text/errors.js';
import { DEFAULT_BEAM } from '../../simulation/telescope/beam.js';
import { type DemoTelescope, demoTelescope } from '../../simulation/telescope/demo-telescope.js';
import { DEFAULT_SENSOR_RESPONSE } from '../../simulation/telescope/sensor-response.js';
import { TelescopeSimulation } from '../../simulation/telescope/telescope-simulation.js';
import type { PipelineAnalysis } from '../analysis-input.js';
import { withGivenConstants } from '../given-constants.js';
import { hitInput } from './hit-input.js';
import { telescopeFiles } from './open-files.js';

/** Wide enough for the simulated telescope to give tracks as it is mounted. */
const SIMULATED_MISALIGNMENT_UM = 1000;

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

export default {
  files: telescopeFiles,
  simulate({ seed, particles, paceHz, events, settings: ofSimulator, ...constants }, given) {
    if (events !== undefined || ofSimulator) {
      throw new InputError('source', "the telescope's simulator takes neither events nor settings", 'Give particles');
    }
    const settings = given as TelescopeSettings;
    const demo = demoTelescope();
    const setUp = paceHz ? atRate(demo.options, paceHz) : demo.options;
    const notes: string[] = [];
    const input = hitInput({
      geometry: withGivenConstants(demo.nominal, constants, notes),
      hits: new TelescopeSimulation({ ...setUp, seed, particles, momentumGeV: settings.momentumGeV }),
      settings,
      misalignmentUm: SIMULATED_MISALIGNMENT_UM,
      durationMs: paceHz && (1000 * particles) / paceHz,
    });
    return { ...input, notes: [...notes, ...input.notes] };
  },
} satisfies PipelineAnalysis;
