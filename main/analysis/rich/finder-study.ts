import type { RichEventResult, RichSettings } from '../../../common/rich/rich.js';
import type { RichEvent } from '../../pipelines/rich/building/event-packet.js';
import { reconstructEvents } from './reconstruct.js';
import { KaonGenerator, type TrueTrack } from '../../simulation/rich/generator.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { matchedRings } from './matching.js';

const NOISE_HITS = 2;

export interface FinderSamples {
  /** One, two and three tracks of each accepted signal decay, with two noise hits. */
  byTracks: { channels: number[]; tracks: TrueTrack[] }[][];
  signal: RichEvent[];
  /** In geometrical acceptance. */
  threePions: RichEvent[];
}

/** All are fractions. */
export interface FinderFigures {
  /** For one, two and three tracks: of the true rings, those found; of the found rings, those that match none. */
  efficiency: number[];
  unmatched: number[];
  /** Of signal events. */
  twoOrMoreRings: number;
  threeRings: number;
  signalKept: number;
  threePionsRejected: number;
}

export function finderSamples(events: number, seed: number, settings: RichSettings): FinderSamples {
  const generator = new KaonGenerator({ seed, settings });
  const signal = Array.from({ length: events }, () => generator.next('signal', 'accepted'));
  const byTracks = [1, 2, 3].map((length) =>
    signal.map((event, index) => {
      const tracks = Array.from({ length }, (_, track) => event.tracks[(index + track) % 3]);
      return { channels: generator.withNoise(tracks, NOISE_HITS), tracks };
    }),
  );
  return {
    byTracks,
    signal,
    threePions: Array.from({ length: events }, () => generator.next('threePions', 'geometrical')),
  };
}

/** How well these settings find rings and select the signal, against the generator's truth. */
export async function measureFinder(
  samples: FinderSamples,
  settings: RichSettings,
  backend: Backend,
): Promise<FinderFigures> {
  const results: RichEventResult[] = [];
  const events = [...samples.byTracks.flat(), ...samples.signal, ...samples.threePions];
  await reconstructEvents(events, { settings, backend }, (result) => results.push(result));

  const size = samples.signal.length;
  const part = (sample: number): RichEventResult[] => results.slice(sample * size, (sample + 1) * size);
  const share = (sample: number, isCounted: (result: RichEventResult) => boolean): number =>
    part(sample).filter(isCounted).length / size;
  const matching = samples.byTracks.map((sample, index) => {
    let [matched, found] = [0, 0];
    part(index).forEach(({ rings }, event) => {
      matched += matchedRings(
        sample[event].tracks.map(({ ring }) => ring),
        rings,
      );
      found += rings.length;
    });
    return { efficiency: matched / (size * (index + 1)), unmatched: (found - matched) / Math.max(found, 1) };
  });
  return {
    efficiency: matching.map(({ efficiency }) => efficiency),
    unmatched: matching.map(({ unmatched }) => unmatched),
    twoOrMoreRings: share(3, ({ rings }) => rings.length >= 2),
    threeRings: share(3, ({ rings }) => rings.length === 3),
    signalKept: share(3, ({ conditions }) => conditions.accepted),
    threePionsRejected: share(4, ({ conditions }) => !conditions.accepted),
  };
}
