import { MASS_GEV } from '../../../common/rich/rich.js';
import type { Random } from '../random.js';

export type Species = keyof typeof MASS_GEV | 'photon' | 'neutrino';

/** Momenta in GeV. */
export interface Particle {
  species: Species;
  charge: number;
  px: number;
  py: number;
  pz: number;
}

type Product = readonly [species: Species, charge: number];
interface DecayMode {
  title: string;
  branchingRatio: number;
  products: Product[];
}
const mode = (title: string, branchingRatio: number, ...products: Product[]): DecayMode => ({
  title,
  branchingRatio,
  products,
});

/** Table 6.1 of Pantaleo's thesis. The signal's branching ratio is an upper limit. */
export const DECAYS = {
  signal: mode('π⁻μ⁺μ⁺', 1.1e-9, ['pion', -1], ['muon', 1], ['muon', 1]),
  threePions: mode('π⁺π⁺π⁻', 5.59e-2, ['pion', 1], ['pion', 1], ['pion', -1]),
  pionMuonPair: mode('π⁺μ⁺μ⁻', 9.4e-8, ['pion', 1], ['muon', 1], ['muon', -1]),
  twoPions: mode('π⁺π⁰', 2.066e-1, ['pion', 1], ['neutralPion', 0]),
  muonSemileptonic: mode('π⁰μ⁺ν', 3.353e-2, ['neutralPion', 0], ['muon', 1], ['neutrino', 0]),
  electronSemileptonic: mode('π⁰e⁺ν', 5.07e-2, ['neutralPion', 0], ['electron', 1], ['neutrino', 0]),
};
export type DecayName = keyof typeof DECAYS;
export const DECAY_NAMES = Object.keys(DECAYS) as DecayName[];

export const massOf = (species: Species): number =>
  species === 'photon' || species === 'neutrino' ? 0 : MASS_GEV[species];
export const momentumOf = ({ px, py, pz }: Particle): number => Math.sqrt(px * px + py * py + pz * pz);

type Momentum = [number, number, number];

/** Two or three products, flat in phase space. */
export function decay(parent: Particle, products: readonly Product[], random: Random): Particle[] {
  const parentMass = massOf(parent.species);
  const momentum: Momentum = [parent.px, parent.py, parent.pz];
  const masses = products.map(([species]) => massOf(species));
  let momenta: Momentum[];
  if (products.length === 2) momenta = split(momentum, parentMass, masses[0], masses[1], random);
  else {
    const pairMass = drawPairMass(parentMass, masses, random);
    const [first, pair] = split(momentum, parentMass, masses[0], pairMass, random);
    momenta = [first, ...split(pair, pairMass, masses[1], masses[2], random)];
  }
  return momenta.map(([px, py, pz], index) => ({
    species: products[index][0],
    charge: products[index][1],
    px,
    py,
    pz,
  }));
}

function restMomentum(parent: number, first: number, second: number): number {
  const product = (parent ** 2 - (first + second) ** 2) * (parent ** 2 - (first - second) ** 2);
  return Math.sqrt(Math.max(0, product)) / (2 * parent);
}

/** The mass of the last two products. Its density is the product of the two steps' momenta. */
function drawPairMass(parent: number, [first, second, third]: number[], random: Random): number {
  const [lowest, highest] = [second + third, parent - first];
  const bound = restMomentum(parent, first, lowest) * restMomentum(highest, second, third);
  for (;;) {
    const mass = lowest + (highest - lowest) * random.uniform();
    if (random.uniform() * bound < restMomentum(parent, first, mass) * restMomentum(mass, second, third)) return mass;
  }
}

/** An isotropic two-body decay in flight. */
function split(parent: Momentum, parentMass: number, first: number, second: number, random: Random): Momentum[] {
  const size = restMomentum(parentMass, first, second);
  const cosine = 2 * random.uniform() - 1;
  const azimuth = 2 * Math.PI * random.uniform();
  const transverse = size * Math.sqrt(1 - cosine * cosine);
  const [x, y, z] = [transverse * Math.cos(azimuth), transverse * Math.sin(azimuth), size * cosine];
  const [px, py, pz] = parent;
  const parentEnergy = Math.sqrt(px * px + py * py + pz * pz + parentMass ** 2);
  const energy = Math.sqrt(size * size + first * first);
  const boost = (energy + (x * px + y * py + z * pz) / (parentEnergy + parentMass)) / parentMass;
  const boosted: Momentum = [x + boost * px, y + boost * py, z + boost * pz];
  return [boosted, [px - boosted[0], py - boosted[1], pz - boosted[2]]];
}
