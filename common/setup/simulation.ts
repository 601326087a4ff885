import { z } from 'zod';
import type { Geometry } from '../geometry/geometry.js';
import { count, live, quantity } from '../parameters/parameters.js';

export const collisionsSchema = z
  .enum(['proton-proton', 'heavy-ion'])
  .describe('What collides in a VELO; protons if left out');
export const pileUpSchema = quantity(
  undefined,
  0,
  30,
  'Mean proton collisions per crossing in a VELO (ν); if left out, 7.6 for pixels and 2.5 for strips',
);

/** The world that the emulators live in. Nothing here is known to the drivers or to the reconstruction. */
export const simulationSchema = z.strictObject({
  seed: count(0, 2 ** 32 - 1, "Decides the pixels' dispersion, the misalignment and the particles").default(1),
  beamRateHz: live(quantity('Hz', 0, 1e8, 'Particles per second during a spill')).default(5000),
  beamXMm: live(quantity('mm', -1000, 1000, 'Centre of the beam spot in x')).default(0),
  beamYMm: live(quantity('mm', -1000, 1000, 'Centre of the beam spot in y')).default(0),
  spotXMm: live(quantity('mm', 0, 1000, 'Sigma of the beam spot in x')).default(1),
  spotYMm: live(quantity('mm', 0, 1000, 'Sigma of the beam spot in y')).default(1),
  divergenceMrad: live(quantity('mrad', 0, 200, "Sigma of the particles' slopes")).default(0.5),
  spillOnS: live(quantity('s', 0.001, 1e5, 'Length of a spill')).default(1),
  spillOffS: live(quantity('s', 0, 1e5, 'Pause between spills; 0 gives a continuous beam')).default(0),
  misalignmentUm: live(quantity('um', 0, 1e4, 'Planes really stand up to this far from their positions')).default(40),
  misrotationMrad: live(quantity('mrad', 0, 500, 'Planes are really turned by up to this about the beam')).default(2),
  collisions: collisionsSchema.optional(),
  pileUp: pileUpSchema.optional(),
  packetPeriodUs: quantity('us', 5, 1e6, 'Event sources and TEL62 boards send what they have this often').default(1000),
  decays: z
    .enum(['three-track', 'natural'])
    .describe(
      'What TEL62 boards see: πππ in acceptance with three signal decays in ten, or six decays at their true shares',
    )
    .default('three-track'),
  poolEvents: count(
    1,
    1e6,
    'Events that TEL62 boards send over and over; if left out, 0.25 s of beam, from 4,096 to 204,800',
  ).optional(),
  fineTime: z.boolean().describe('TEL62 boards send a fine time with each hit').default(false),
  repeatBeam: z
    .boolean()
    .describe("For rate tests: the MuPix readout repeats a run's first 4 ms, and follows no change of beam or chips")
    .default(false),
  external: z.boolean().describe("The emulators run on their own, at the setup's addresses").default(false),
  clockStartNs: quantity('ns', 0, 1.8e19, "The clock in each run's packets starts here, to rehearse a wrap").optional(),
  sequenceStart: count(0, 2 ** 32 - 1, "The number of each source's first packet in a run").default(0),
});
export type SimulationSetup = z.output<typeof simulationSchema>;

const plane = z.string().min(1).describe('Name of the plane');
const device = z.string().min(1).describe('Name of the device');
const source = z.string().min(1).describe('Name of a plane or another source; all of them if left out').optional();
const share = (value: number): z.ZodDefault<z.ZodNumber> =>
  quantity(undefined, 0, 1, 'Share of the packets').default(value);
const packets = count(1, 1e9, 'Instead of a share, exactly the next so many packets').optional();
const fault = <Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<z.core.util.Writeable<{ kind: z.ZodLiteral<Kind> } & Shape>, z.core.$strict> =>
  z.strictObject({ kind: z.literal(kind), ...shape });

export const faultSchema = z.discriminatedUnion('kind', [
  fault('silent-plane', { plane }),
  fault('lost-packets', { source, share: share(0.05), packets }),
  fault('delayed-packets', {
    source,
    share: share(0.05),
    packets,
    delayS: quantity('s', 0, 600, 'How long a packet is held').default(0.2),
  }),
  fault('held-block', { source, delayS: quantity('s', 0, 600, 'How long after the stop it is sent').default(0.2) }),
  fault('duplicated-packets', { source, share: share(0.05), packets }),
  fault('stuck-sequence-bit', {
    source,
    bit: count(0, 31, 'The bit, counted from the lowest').default(2),
    value: count(0, 1, 'What it always reads').default(0),
  }),
  fault('hot-pixel', {
    plane,
    column: count(0, 32_767, 'Column of the pixel').default(5),
    row: count(0, 32_767, 'Row of the pixel').default(5),
    rateHz: quantity('Hz', 0, 1e7, 'How often it fires').default(5000),
    ignoresMask: z.boolean().describe('It fires even when masked on the chip').default(false),
  }),
  fault('hv-trip', { device: z.string().min(1).describe('Name of the supply; all of them if left out').optional() }),
  fault('beam-loss', {}),
  fault('knocked-plane', {
    plane,
    xUm: quantity('um', -1e5, 1e5, 'Shift in x').default(100),
    yUm: quantity('um', -1e5, 1e5, 'Shift in y').default(0),
  }),
  fault('power-cycle', {}),
  fault('cut-link', { device }),
  fault('lost-ipbus-packets', { share: share(0.1) }),
]);
/** As it is asked for: whatever has a default may be left out. */
export type Fault = z.input<typeof faultSchema>;
export type ActiveFault = z.output<typeof faultSchema>;
export type FaultKind = Fault['kind'];

export const FAULT_TEXTS: Record<FaultKind, { title: string; help: string }> = {
  'silent-plane': { title: 'Silent plane', help: 'A plane gives no hits, but its link stays alive.' },
  'lost-packets': { title: 'Lost packets', help: 'The board counts packets as sent that never arrive.' },
  'delayed-packets': { title: 'Delayed packets', help: 'Some packets arrive late, and so out of order.' },
  'held-block': { title: 'Held last block', help: "A source's last packet of a run arrives well after the stop." },
  'duplicated-packets': { title: 'Duplicated packets', help: 'Some packets arrive twice.' },
  'stuck-sequence-bit': { title: 'Stuck sequence bit', help: 'One bit of the packet numbers never changes.' },
  'hot-pixel': { title: 'Hot pixel', help: 'One pixel fires at a high rate, whatever the threshold.' },
  'hv-trip': { title: 'HV trip', help: 'A sensor draws too much current, and its supply reaches compliance.' },
  'beam-loss': { title: 'Beam loss', help: 'No particles come; noise goes on.' },
  'knocked-plane': { title: 'Knocked plane', help: 'A plane moves sideways, as after a careless access.' },
  'power-cycle': { title: 'Power cycle', help: 'The readout board restarts, and forgets its run and its settings.' },
  'cut-link': { title: 'Cut link', help: 'A device can no longer be reached, but goes on working.' },
  'lost-ipbus-packets': { title: 'Lost IPbus packets', help: 'Some register requests and replies never arrive.' },
};

export interface PlaneTruth {
  name: string;
  /** Particles that crossed the matrix, and those of them that fired a pixel. */
  crossed: number;
  detected: number;
  /** Hits that no particle or injection caused. */
  noiseHits: number;
  /** Hits for which the link had no room. */
  overflowHits: number;
  /** Magnitude of the bias on the sensor. */
  biasV: number;
  /** Of the plane that was asked for, by row * columns + column. Thresholds are distances from the baseline. */
  pixels?: { thresholdV: number[]; noiseV: number[]; noiseRateHz: number[] };
}

/** What really happened in the current or last run, for tests and rehearsals. Plain JSON. */
export interface EmulatorTruth {
  run: number;
  isRunning: boolean;
  /** Detector time since the start of the run. */
  elapsedS: number;
  particles: number;
  /** Of `elapsedS`, the time without beam and noise because the computer could not keep up. */
  skippedS: number;
  /** Of `skippedS`, the time in which a repeated beam was simulated. */
  startUpS?: number;
  /** Lost packets count as sent; duplicates count once. */
  sources: { name: string; packets: number; hits: number | null; lostPackets: number }[];
  planes: PlaneTruth[];
  geometry: Geometry;
  /** The true output of each supply's channels, by device. */
  suppliesV: Record<string, number[]>;
  faults: ActiveFault[];
}
