import type { Random } from '../random.js';

type Vector = [number, number, number];

export interface Particle {
  pdgCode: number;
  massMeV: number;
  originMm: Vector;
  momentumMeV: Vector;
  /** The collision that it comes from directly. */
  vertex?: number;
  isFromBeauty?: boolean;
  isFromStrange?: boolean;
}

export interface Crossing {
  verticesMm: Vector[];
  particles: Particle[];
}

export interface CollisionSettings {
  collisions: 'proton-proton' | 'heavy-ion';
  /** ν: the mean number of proton collisions in a crossing, seen or not. */
  pileUp: number;
  /** Of one proton collision, within the range of η that can reach the sensors. */
  meanCharged: number;
  /** Share of crossings with an added collision that makes a B meson. */
  beautyShare: number;
}

const VISIBLE_SHARE = 0.7;
const LUMINOUS_SIGMA_MM: Vector = [0.035, 0.035, 50];
/** Only these can reach the sensors. */
const [MIN_ETA, MAX_ETA] = [1.2, 5.5];
const CENTRAL_ION_CHARGED = 6000;
const KAONS_PER_CHARGED = 0.05;
const PION = { pdgCode: 211, massMeV: 139.57 };
const KAON = { pdgCode: 321, massMeV: 493.68 };
const PROTON = { pdgCode: 2212, massMeV: 938.27 };
const ELECTRON = { pdgCode: 11, massMeV: 0.511 };
const K_SHORT = { massMeV: 497.61, decayLengthMm: 26.84 };
const B_S = { massMeV: 5366.9, decayLengthMm: 0.455 };
const PHI_MASS_MEV = 1019.46;

/** One bunch crossing, from a simple model: flat in η, with the multiplicities and pT of LHC collisions. */
export function generateCrossing(settings: CollisionSettings, random: Random): Crossing {
  const isIon = settings.collisions === 'heavy-ion';
  const hasBeauty = !isIon && random.uniform() < settings.beautyShare;
  const count = isIon ? 1 : random.poisson(VISIBLE_SHARE * settings.pileUp) + Number(hasBeauty);
  const verticesMm = Array.from(
    { length: count },
    () => LUMINOUS_SIGMA_MM.map((sigma) => sigma * random.gaussian()) as Vector,
  );
  const particles: Particle[] = [];
  verticesMm.forEach((originMm, vertex) => {
    // Most ion collisions are glancing ones. Proton multiplicities are negative binomial.
    const mean = isIon
      ? settings.meanCharged + CENTRAL_ION_CHARGED * random.uniform() ** 4
      : (settings.meanCharged * (random.exponential() + random.exponential())) / 2;
    for (let left = random.poisson(mean); left > 0; left--) {
      const draw = random.uniform();
      const kind = draw < 0.82 ? PION : draw < 0.94 ? KAON : PROTON;
      particles.push({ ...kind, originMm, vertex, momentumMeV: softMomentum(380 + kind.massMeV / 2, random) });
    }
    for (let left = random.poisson(KAONS_PER_CHARGED * mean); left > 0; left--) {
      const parent = softMomentum(650, random);
      const decayMm = flight(originMm, parent, K_SHORT, random);
      for (const momentumMeV of decay(parent, K_SHORT.massMeV, PION.massMeV, random)) {
        particles.push({ ...PION, originMm: decayMm, momentumMeV, isFromStrange: true });
      }
    }
  });
  if (hasBeauty) particles.push(...beautyDecay(verticesMm[0], random));
  return { verticesMm, particles };
}

/** A soft particle knocked out of material, roughly along its parent. */
export function secondary(
  originMm: Vector,
  slopeX: number,
  slopeY: number,
  direction: number,
  random: Random,
): Particle {
  const sizeMeV = 20 + 500 * random.exponential();
  const spread = Math.min(0.4, 120 / sizeMeV);
  const along: Vector = [slopeX + spread * random.gaussian(), slopeY + spread * random.gaussian(), 1];
  const momentumMeV = along.map((part) => (direction * sizeMeV * part) / Math.hypot(...along)) as Vector;
  return { ...(random.uniform() < 0.6 ? ELECTRON : PION), originMm, momentumMeV };
}

/** Bs → φφ → four kaons, into the spectrometer. */
function beautyDecay(vertexMm: Vector, random: Random): Particle[] {
  const parent = momentumOf(2750 * (random.exponential() + random.exponential()), 2.2 + 2.3 * random.uniform(), random);
  const originMm = flight(vertexMm, parent, B_S, random);
  return decay(parent, B_S.massMeV, PHI_MASS_MEV, random)
    .flatMap((phi) => decay(phi, PHI_MASS_MEV, KAON.massMeV, random))
    .map((momentumMeV) => ({ ...KAON, originMm, momentumMeV, isFromBeauty: true }));
}

function softMomentum(meanPtMeV: number, random: Random): Vector {
  const eta = (MIN_ETA + (MAX_ETA - MIN_ETA) * random.uniform()) * (random.uniform() < 0.5 ? -1 : 1);
  return momentumOf((meanPtMeV * (random.exponential() + random.exponential())) / 2, eta, random);
}

function momentumOf(ptMeV: number, eta: number, random: Random): Vector {
  const azimuth = 2 * Math.PI * random.uniform();
  return [ptMeV * Math.cos(azimuth), ptMeV * Math.sin(azimuth), ptMeV * Math.sinh(eta)];
}

function flight(fromMm: Vector, momentumMeV: Vector, kind: typeof K_SHORT, random: Random): Vector {
  const mmPerMeV = (kind.decayLengthMm * random.exponential()) / kind.massMeV;
  return fromMm.map((mm, axis) => mm + mmPerMeV * momentumMeV[axis]) as Vector;
}

/** Into two particles of equal mass, isotropically in the parent's frame. */
function decay(parent: Vector, massMeV: number, daughterMassMeV: number, random: Random): Vector[] {
  const direction = [random.gaussian(), random.gaussian(), random.gaussian()];
  const scale = Math.sqrt(massMeV ** 2 / 4 - daughterMassMeV ** 2) / Math.hypot(...direction);
  const along = direction.reduce((sum, part, axis) => sum + scale * part * parent[axis], 0);
  const boost = along / (massMeV * (Math.hypot(...parent, massMeV) + massMeV));
  return [1, -1].map(
    (sign) => parent.map((part, axis) => part / 2 + sign * (scale * direction[axis] + boost * part)) as Vector,
  );
}
