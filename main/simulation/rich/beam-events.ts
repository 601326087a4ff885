import type { SimulationSetup } from '../../../common/setup/simulation.js';
import { level0Word } from '../../../common/rich/rich.js';
import { Random } from '../random.js';
import { DECAY_NAMES, type DecayName, DECAYS } from './decays.js';
import { type GeneratedEvent, type GeneratorOptions, KaonGenerator } from './generator.js';

const SIGNAL_SHARE = 0.3;
/** The mean number of other decays whose light falls into an event's time window. */
const PILE_UP = 0.04;
/** A slowly extracted beam is not even: this share of the events comes in spikes, with far more pile-up. */
const SPIKES = { share: 0.016, pileUp: 6 };
const CHOICE_STREAM = 7;

/** What the boards see of one trigger. */
export type BeamEvent = Pick<GeneratedEvent, 'channels' | 'level0'>;

export interface BeamOptions extends GeneratorOptions {
  decays: SimulationSetup['decays'];
}

const TOTAL_BRANCHING_RATIO = DECAY_NAMES.reduce((sum, name) => sum + DECAYS[name].branchingRatio, 0);

function byBranchingRatio(random: Random): DecayName {
  let left = random.uniform() * TOTAL_BRANCHING_RATIO;
  return DECAY_NAMES.find((name) => (left -= DECAYS[name].branchingRatio) <= 0) ?? DECAY_NAMES[0];
}

/** The other decay brings its light, its quadrants and its muons, but no noise of its own. */
function overlaid({ channels, level0 }: BeamEvent, other: GeneratedEvent): BeamEvent {
  const quadrants = level0 | other.level0;
  return {
    channels: [...new Set([...channels, ...other.tracks.flatMap((track) => track.channels)])].sort((a, b) => a - b),
    level0: level0Word(quadrants & 0xf, (quadrants >> 4) & 0xf, (level0 >> 8) + (other.level0 >> 8)),
  };
}

/** Decays with pile-up. About one event in 100 has 64 hits or more. */
export function beamEvents({ decays, ...options }: BeamOptions, count: number): BeamEvent[] {
  const generator = new KaonGenerator({ ...options, rejectsEarly: true });
  const random = new Random(options.seed, CHOICE_STREAM);
  const nextDecay = (): BeamEvent => {
    if (decays === 'natural') return generator.next(byBranchingRatio(random));
    return random.uniform() < SIGNAL_SHARE
      ? generator.next('signal', 'accepted')
      : generator.next('threePions', 'geometrical');
  };
  return Array.from({ length: count }, () => {
    let event = nextDecay();
    const others = random.poisson(random.uniform() < SPIKES.share ? SPIKES.pileUp : PILE_UP);
    for (let other = 0; other < others; other++) event = overlaid(event, generator.next(byBranchingRatio(random)));
    return { channels: event.channels, level0: event.level0 };
  });
}
