import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Settings, SimulationSource } from '../../../common/review/analysis.js';
import { InputError } from '../../../common/text/errors.js';
import { VELO_STATUSES, type VeloResult, type VeloSettings, type VeloStatus } from '../../../common/velo/velo.js';
import { encodePixelEvent, PIXEL_PACKET } from '../../formats/velo/packet.js';
import type { Conditions } from '../../pipelines/pixel-planes.js';
import { monitoredVelo } from '../../pipelines/velo/monitoring.js';
import { veloResults } from '../../pipelines/velo/results.js';
import { type VeloSimulation, veloSimulationSchema } from '../../simulation/velo/simulation.js';
import { withValidation } from '../../simulation/velo/with-validation.js';
import type { AnalysisInput, AnalysisPass, PassOptions } from '../analysis-input.js';
import { checkedSettings } from '../analysis-settings.js';
import { simulatedEvents, type VeloEvent, type VeloEvents } from './events.js';

const LISTED_FLAGS = 5;
const NO_HITS = { moduleEnds: new Uint16Array(PIXEL_PACKET.groups), xMm: [], yMm: [], zMm: [] };

export interface VeloTally {
  events: number;
  hits: number;
  tracks: number;
  vertices: number;
  flagged: { name: string; status: VeloStatus }[];
}

const emptyTally = (): VeloTally => ({ events: 0, hits: 0, tracks: 0, vertices: 0, flagged: [] });

export function flaggedNotes({ flagged, events }: VeloTally): string[] {
  if (flagged.length === 0) return [];
  const listed = flagged.slice(0, LISTED_FLAGS).map(({ name, status }) => `\n  ${name}: ${status}`);
  return [
    `Too large to reconstruct in full: ${flagged.length} of ${events} events. The others are complete.${listed.join('')}`,
  ];
}

/** Events of either VELO, reconstructed as they are read. Those that have a truth are validated. */
export class VeloInput implements AnalysisInput {
  readonly pipeline: string;
  readonly notes: string[] = [];
  /** Of the last pass. */
  tally = emptyTally();

  constructor(
    private readonly events: VeloEvents,
    private readonly settings: VeloSettings,
    private readonly listener: { onResult?(result: VeloResult): void; onNote?(note: string): void } = {},
  ) {
    this.pipeline = events.sensors === 'pixels' ? 'velo' : 'fast-velo';
  }

  conditions(): Conditions {
    return { settings: this.settings };
  }

  createPass({ onProgress }: PassOptions): AnalysisPass {
    const { events, settings } = this;
    const tally = (this.tally = emptyTally());
    const waiting: VeloEvent[] = [];
    const pipeline = withValidation(
      monitoredVelo(events.sensors, settings),
      (validator, input, results, histograms) => {
        for (const found of veloResults(input, results)) {
          const { name, hits, packet, truth } = waiting.shift()!;
          const result: VeloResult = packet ? found : refuse(found, histograms);
          tally.events++;
          tally.hits += hits;
          tally.tracks += result.tracks.length;
          tally.vertices += result.vertices.length;
          if (result.status !== 'ok') tally.flagged.push({ name, status: result.status });
          if (truth) validator.add(result, truth);
          this.listener.onResult?.(result);
        }
        onProgress?.(tally.events / events.count);
      },
    );
    return {
      pipeline,
      source: this.packets(waiting),
      last: pipeline,
      settings,
      closingNotes: () => flaggedNotes(tally),
    };
  }

  private *packets(waiting: VeloEvent[]): Generator<Uint8Array> {
    let id = 0;
    const onNote = (note: string): void => {
      this.notes.push(note);
      this.listener.onNote?.(note);
    };
    for (const event of this.events.read(onNote)) {
      waiting.push(event);
      yield event.packet ?? encodePixelEvent({ ...NO_HITS, id });
      id++;
    }
  }
}

/** An event too large for a packet went through the pipeline as an empty one, which was counted as sound. */
function refuse(empty: VeloResult, histograms: HistogramSet): VeloResult {
  const { bins } = histograms.get('event-status');
  bins[VELO_STATUSES.indexOf('ok')]--;
  bins[VELO_STATUSES.indexOf('too-many-hits')]++;
  return { ...empty, status: 'too-many-hits' };
}

export function simulatedInput(
  sensors: VeloEvents['sensors'],
  source: SimulationSource,
  settings: Settings,
): VeloInput {
  if (source.paceHz !== undefined)
    throw new InputError('source.paceHz', "the VELO's simulator has no pace", 'Leave it out');
  const simulation = checkedSettings(veloSimulationSchema, { ...source.settings, sensors, seed: source.seed });
  const events = simulatedEvents(simulation as VeloSimulation, source.events ?? source.particles);
  return new VeloInput(events, settings as VeloSettings);
}
