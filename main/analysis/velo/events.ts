import { MAX_VELO_HITS, type VeloTruth } from '../../../common/velo/velo.js';
import { readEventFile } from '../../formats/velo/json-event.js';
import { encodePixelEvent, hitCountOf, PIXEL_PACKET, STRIP_PACKET } from '../../formats/velo/packet.js';
import { simulateVeloEvent, type VeloSimulation } from '../../simulation/velo/simulation.js';

export interface VeloEvent {
  /** For messages. */
  name: string;
  hits: number;
  /** None if the event has more hits than a packet can hold. */
  packet?: Uint8Array;
  truth?: VeloTruth;
}

export interface VeloEvents {
  sensors: VeloSimulation['sensors'];
  count: number;
  read(onNote: (note: string) => void): Iterable<VeloEvent>;
}

export const fileEvents = (paths: string[]): VeloEvents => ({
  sensors: 'pixels',
  count: paths.length,
  *read(onNote) {
    for (const [id, name] of paths.entries()) {
      const { event, truth, truthProblem } = readEventFile(name, id);
      if (truthProblem) onNote(`${truthProblem}. The event is reconstructed, but not validated.`);
      const hits = event.xMm.length;
      yield { name, hits, packet: hits > MAX_VELO_HITS ? undefined : encodePixelEvent(event), truth };
    }
  },
});

export const simulatedEvents = (simulation: VeloSimulation, count: number): VeloEvents => ({
  sensors: simulation.sensors,
  count,
  *read() {
    const format = simulation.sensors === 'pixels' ? PIXEL_PACKET : STRIP_PACKET;
    for (let id = 0; id < count; id++) {
      const { packet, truth } = simulateVeloEvent(simulation, id);
      yield { name: `event ${id}`, hits: hitCountOf(format, packet), packet, truth };
    }
  },
});
