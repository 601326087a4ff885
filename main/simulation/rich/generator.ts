import { level0Word, MASS_GEV, type RichSettings, richSettingsSchema, type Ring } from '../../../common/rich/rich.js';
import { builtInChannelMap, type ChannelMap } from '../../../common/rich/rich-lattice.js';
import { Random, STREAMS } from '../random.js';
import { APPARATUS, Flight } from './apparatus.js';
import { decay, type DecayName, DECAYS, massOf, momentumOf, type Particle, type Species } from './decays.js';
import { RichResponse } from './rich-response.js';

const LIFETIME_MM = { kaon: 3712, pion: 7804.5 };
/** π⁰ → e⁺e⁻γ, treated as one more way for a photon to convert. */
const DALITZ_PER_PHOTON = 0.0117 / 2;
/** The thesis's acceptance asks this much more momentum than the Cherenkov threshold. */
const THRESHOLD_MARGIN = 1.2;
/** The thesis's "acceptance of the algorithm". */
const MIN_TRACK_HITS = 7;

export interface TrueTrack {
  species: Species;
  charge: number;
  momentumGeV: number;
  /** From the kaon's decay, not from a photon. */
  isPrimary: boolean;
  /** Radius 0 below threshold. */
  ring: Ring;
  channels: number[];
}

export interface GeneratedEvent {
  decay: DecayName;
  /** Distinct and ascending, with noise. */
  channels: number[];
  /** See `level0Word`. */
  level0: number;
  tracks: TrueTrack[];
  /** Primary tracks cross the whole radiator well above threshold, and photons reach the calorimeter. */
  isInAcceptance: boolean;
}

/** `geometrical`: `isInAcceptance`. `accepted`: each primary track leaves `MIN_TRACK_HITS`. */
export type Sample = 'all' | 'geometrical' | 'accepted';

export interface GeneratorOptions {
  seed: number;
  /** Only those that describe detector and beam matter. */
  settings?: RichSettings;
  channelMap?: ChannelMap;
  /** The mean of a Poisson distribution. */
  noiseHits?: number;
  /** Gives a decay up as soon as it cannot belong to the sample. This is faster, and a seed then gives other events. */
  rejectsEarly?: boolean;
}

/** K⁺ decays in NA62, as the RICH, the CHOD and MUV3 see them, with their truth. */
export class KaonGenerator {
  private readonly settings: RichSettings;
  private readonly channelMap: ChannelMap;
  private readonly rich: RichResponse;
  private readonly random: Random;
  private readonly noise: Random;
  private readonly noiseHits: number;
  private readonly rejectsEarly: boolean;

  constructor(options: GeneratorOptions) {
    this.settings = options.settings ?? richSettingsSchema.parse({});
    this.channelMap = options.channelMap ?? builtInChannelMap();
    this.rich = new RichResponse(this.settings, this.channelMap);
    this.random = new Random(options.seed, STREAMS.beam);
    this.noise = new Random(options.seed, STREAMS.noise);
    this.noiseHits = options.noiseHits ?? 2;
    this.rejectsEarly = options.rejectsEarly ?? false;
  }

  /** The next decay of this kind that belongs to the sample. */
  next(name: DecayName, sample: Sample = 'all'): GeneratedEvent {
    for (let tries = 0; tries < 100_000; tries++) {
      const event = this.generate(name, this.rejectsEarly ? sample : 'all');
      if (!event) continue;
      if (sample === 'geometrical' && !event.isInAcceptance) continue;
      if (sample === 'accepted' && !isAccepted(event)) continue;
      event.channels = this.withNoise(event.tracks, this.noise.poisson(this.noiseHits));
      return event;
    }
    throw new Error(`With these settings no decay to ${DECAYS[name].title} is ${sample}`);
  }

  /** The channels of these tracks, and of this many random PMTs. */
  withNoise(tracks: readonly TrueTrack[], noiseHits: number): number[] {
    const channels = new Set(tracks.flatMap((track) => track.channels));
    for (let hit = 0; hit < noiseHits; hit++) {
      channels.add(this.channelMap[this.noise.integer(this.channelMap.length)].channel);
    }
    return [...channels].sort((a, b) => a - b);
  }

  /** Undefined if a primary track is seen to miss the sample. */
  private generate(name: DecayName, sample: Sample): GeneratedEvent | undefined {
    const { random, rich, settings } = this;
    const { decayFromMm, decayToMm, beamSigmaMm, beamDivergenceRad, chod, muv3 } = APPARATUS;
    const pz = settings.beamMomentumGeV + settings.beamSpreadGeV * random.gaussian();
    const [px, py] = [pz * beamDivergenceRad * random.gaussian(), pz * beamDivergenceRad * random.gaussian()];
    const lengthMm = (LIFETIME_MM.kaon * pz) / MASS_GEV.kaon;
    const zMm =
      decayFromMm - lengthMm * Math.log1p(random.uniform() * Math.expm1((decayFromMm - decayToMm) / lengthMm));
    const vertexMm = [beamSigmaMm * random.gaussian(), beamSigmaMm * random.gaussian(), zMm];

    const tracks: TrueTrack[] = [];
    let [isInAcceptance, quadrants, muons] = [true, 0, 0];
    const follow = (particle: Particle, isPrimary: boolean): boolean => {
      const { species, charge } = particle;
      const flight = this.flightOf(particle, vertexMm);
      const momentumGeV = momentumOf(particle);
      const isFast = momentumGeV >= THRESHOLD_MARGIN * rich.thresholdGeV(massOf(species));
      if (isPrimary) isInAcceptance &&= isFast && flight.traversesRadiator();
      if (sample === 'geometrical' && !isInAcceptance) return false;
      const radiusMm = rich.radiusMm(massOf(species), momentumGeV);
      const channels = rich.channels(flight, radiusMm, random);
      const [xMm, yMm] = [settings.focalLengthMm * flight.slopeX, settings.focalLengthMm * flight.slopeY];
      const ring = { xMm, yMm, radiusMm, hits: channels.length };
      tracks.push({ species, charge, momentumGeV, isPrimary, ring, channels });
      if (flight.crosses(chod))
        quadrants |= 1 << (Number(flight.xAt(chod.zMm) > 0) + 2 * Number(flight.yAt(chod.zMm) > 0));
      const pionLifeMm = ((LIFETIME_MM.pion * momentumGeV) / MASS_GEV.pion) * random.exponential();
      const isMuon = species === 'muon' || (species === 'pion' && zMm + pionLifeMm < APPARATUS.calorimeter.zMm);
      if (isMuon && flight.crosses(muv3)) muons++;
      return sample !== 'accepted' || channels.length >= MIN_TRACK_HITS;
    };

    for (const product of decay({ species: 'kaon', charge: 1, px, py, pz }, DECAYS[name].products, random)) {
      if (product.charge !== 0 && !follow(product, true)) return undefined;
      if (product.species !== 'neutralPion') continue;
      for (const photon of decay(product, TWO_PHOTONS, random)) {
        isInAcceptance &&= this.flightOf(photon, vertexMm).crosses(APPARATUS.calorimeter);
        if (random.uniform() > DALITZ_PER_PHOTON + (7 / 9) * APPARATUS.material) continue;
        const share = random.uniform();
        follow(electronOf(photon, share, 1), false);
        follow(electronOf(photon, 1 - share, -1), false);
      }
    }
    return { decay: name, channels: [], level0: level0Word(quadrants, quadrants, muons), tracks, isInAcceptance };
  }

  private flightOf({ charge, px, py, pz }: Particle, [xMm, yMm, zMm]: number[]): Flight {
    const { kickGeV, beamMomentumGeV } = this.settings;
    const scatterGeV = charge * 0.0136 * Math.sqrt(APPARATUS.material);
    const leverMm = APPARATUS.magnetMm - zMm;
    // A slow photon may fly backwards; this sends it out of every acceptance.
    const forward = Math.max(pz, 1e-9);
    return new Flight(
      xMm + (leverMm * px) / forward,
      yMm + (leverMm * py) / forward,
      (px + charge * kickGeV + scatterGeV * this.random.gaussian()) / forward,
      (py + scatterGeV * this.random.gaussian()) / forward,
      kickGeV / beamMomentumGeV,
    );
  }
}

const TWO_PHOTONS = [
  ['photon', 0],
  ['photon', 0],
] as const;

function electronOf({ px, py, pz }: Particle, share: number, charge: number): Particle {
  return { species: 'electron', charge, px: share * px, py: share * py, pz: share * pz };
}

function isAccepted({ tracks }: GeneratedEvent): boolean {
  return tracks.every(({ isPrimary, channels }) => !isPrimary || channels.length >= MIN_TRACK_HITS);
}
