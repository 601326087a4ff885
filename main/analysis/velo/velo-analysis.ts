import type { HistogramSet } from '../../../common/histograms/histogram.js';
import type { Alarm, BackendChoice, BackendIdentity } from '../../../common/runs/trigger.js';
import { MAX_VELO_HITS, type VeloResult, type VeloStatus, type VeloTruth } from '../../../common/velo/velo.js';
import { readEventFile } from '../../formats/velo/json-event.js';
import { encodePixelEvent, hitCountOf, PIXEL_PACKET, STRIP_PACKET } from '../../formats/velo/packet.js';
import { reconstructVelo } from '../../pipelines/velo/reconstruct.js';
import { simulateVeloEvent, type VeloSimulation } from '../../simulation/velo/simulation.js';
import { VeloValidator } from '../../simulation/velo/validation.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import type { Pipeline } from '../../dataplane/pipeline.js';

export interface VeloInput {
  /** For messages. */
  name: string;
  hits: number;
  /** None if the event has more hits than a packet can hold. */
  packet?: Uint8Array;
  truth?: VeloTruth;
}

export interface VeloAnalysis {
  backend: BackendIdentity;
  events: number;
  hits: number;
  tracks: number;
  vertices: number;
  flagged: { name: string; status: VeloStatus }[];
  /** Of the events that have truth; a refused one counts as finding nothing. */
  validation: HistogramSet;
}

const NO_HITS = encodePixelEvent({
  id: 0,
  moduleEnds: new Uint16Array(PIXEL_PACKET.groups),
  xMm: [],
  yMm: [],
  zMm: [],
});

export function* fileEvents(paths: string[], onNote: (note: string) => void): Generator<VeloInput> {
  for (const [id, name] of paths.entries()) {
    const { event, truth, truthProblem } = readEventFile(name, id);
    if (truthProblem) onNote(`${truthProblem}. The event is reconstructed, but not validated.`);
    const hits = event.xMm.length;
    yield { name, hits, packet: hits > MAX_VELO_HITS ? undefined : encodePixelEvent(event), truth };
  }
}

export function* simulatedEvents(simulation: VeloSimulation, count: number): Generator<VeloInput> {
  const format = simulation.sensors === 'pixels' ? PIXEL_PACKET : STRIP_PACKET;
  for (let id = 0; id < count; id++) {
    const { packet, truth } = simulateVeloEvent(simulation, id);
    yield { name: `event ${id}`, hits: hitCountOf(format, packet), packet, truth };
  }
}

/** Reconstructs events as they are read. Truth goes round the pipeline, straight to the validator. */
export async function analyzeVelo(
  pipeline: Pipeline,
  choice: BackendChoice,
  inputs: Iterable<VeloInput>,
  listeners: { onResult?(result: VeloResult): void; onAlarm?(alarm: Alarm): void } = {},
): Promise<VeloAnalysis> {
  const backend = await openBackend(choice);
  const validator = new VeloValidator();
  const totals = { events: 0, hits: 0, tracks: 0, vertices: 0 };
  const flagged: VeloAnalysis['flagged'] = [];
  const waiting: VeloInput[] = [];
  function* packets(): Generator<Uint8Array> {
    for (const input of inputs) {
      waiting.push(input);
      yield input.packet ?? NO_HITS;
    }
  }
  const onResult = (found: VeloResult): void => {
    const [{ name, hits, packet, truth }] = waiting.splice(0, 1);
    const result: VeloResult = packet ? found : { ...found, status: 'too-many-hits' };
    totals.events++;
    totals.hits += hits;
    totals.tracks += result.tracks.length;
    totals.vertices += result.vertices.length;
    if (result.status !== 'ok') flagged.push({ name, status: result.status });
    if (truth) validator.add(result, truth);
    listeners.onResult?.(result);
  };
  try {
    await reconstructVelo({
      pipeline,
      backend,
      packets: packets(),
      onResult,
      onAlarm: (alarm) => listeners.onAlarm?.(alarm),
    });
  } finally {
    backend.dispose();
  }
  return { backend: backend.identity, ...totals, flagged, validation: validator.histograms };
}
