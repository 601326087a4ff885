import { type Geometry, geometrySchema } from '../common/geometry/geometry.js';
import { loadChip } from '../main/formats/planes/chips.js';
import { unpackHits } from '../main/formats/hit-packet.js';
import { MupixEncoder } from '../main/formats/mupix/encoder.js';
import { HEADER, SCINTILLATOR_HIT_WORD } from '../main/formats/mupix/packet.js';
import type { ReadoutSetup } from '../main/pipelines/telescope/mupix/mupix-input.js';
import { delayedPacket, repeatPeriodNs } from '../main/simulation/mupix/repeat-packets.js';
import { TelescopeSimulation } from '../main/simulation/telescope/telescope-simulation.js';
import { PITCH_MM, PLANE_Z_MM } from './packed-frames.js';

export const MOMENTUM_GEV = 4;
/** Jitter can put a hit before the simulation's start. */
const START_NS = 1000;

export interface MupixBeam {
  geometry: Geometry;
  readout: ReadoutSetup;
  packets: Uint8Array[];
  hits: number;
  /** Particles that every plane saw. */
  crossingAll: number;
}

/** A readout's packets of four MuPix7 planes, without scintillator hits. One lap is simulated, and repeated at later times. */
export function mupixBeam(options: {
  lapParticles: number;
  laps: number;
  rateHz: number;
  packetBytes: number;
  /** The index of a plane that is no tracker. */
  dut?: number;
}): MupixBeam {
  const { lapParticles, laps, rateHz, packetBytes, dut } = options;
  const mupix7 = loadChip('mupix7');
  const { columns, rows } = mupix7;
  const geometry = geometrySchema.parse({
    planes: PLANE_Z_MM.map((zMm, index) => {
      return {
        name: `plane${index}`,
        columns,
        rows,
        pitchMm: PITCH_MM,
        positionMm: [0, 0, zMm],
        materialBudget: 0.001,
        isDut: index === dut,
      };
    }),
  });
  let [hits, crossingAll, latestNs] = [0, 0, 0];
  const simulation = new TelescopeSimulation({
    geometry,
    timing: 'triggerless',
    seed: 1,
    particles: lapParticles,
    momentumGeV: MOMENTUM_GEV,
    beam: { sizeMm: [0.5, 0.5], divergenceRad: [0.0005, 0.0005], rateHz },
    // Charge drifts in a thin depleted layer, so few of these large pixels' clusters have two hits.
    sensors: { diffusionMm: 0.003, thresholdElectrons: 300, timeJitterNs: 14, noiseRateHz: 1000 },
    onParticle: ({ crossings }) => (crossingAll += Number(crossings.every(({ detected }) => detected))),
  });

  const layouts = [...geometry.planes.map(() => mupix7.hitWord), SCINTILLATOR_HIT_WORD];
  const lap: Uint8Array[] = [];
  const start = { run: 1, startClockNs: 0n, maxPacketBytes: packetBytes };
  const encoders = layouts.map(
    (layout, source) => new MupixEncoder(source, layout, start, (bytes) => lap.push(bytes.slice())),
  );
  for (const { bytes } of simulation.packets()) {
    for (const { plane, column, row, time } of unpackHits(bytes)) {
      encoders[plane].add(column, row, START_NS + time);
      latestNs = Math.max(latestNs, START_NS + time);
      hits++;
    }
    const watermarkNs = START_NS + new DataView(bytes.buffer, bytes.byteOffset).getFloat64(8, true);
    for (const encoder of encoders) encoder.advance(Math.min(watermarkNs, latestNs));
    encoders[geometry.planes.length].flush();
  }
  for (const encoder of encoders) encoder.flush();

  const lapNs = repeatPeriodNs(layouts, latestNs + START_NS);
  const sequences = layouts.map(() => 0);
  const packets = Array.from({ length: laps * lap.length }, (_, index) => {
    const original = lap[index % lap.length];
    const source = original[HEADER.source];
    const bytes = delayedPacket(original, layouts[source], lapNs * Math.floor(index / lap.length));
    bytes.writeUInt32LE(sequences[source]++, HEADER.sequence);
    return new Uint8Array(bytes.buffer);
  });
  const readout = { planes: geometry.planes.map((plane) => ({ geometry: plane, chip: 'mupix7' })), chips: { mupix7 } };
  return { geometry, readout, packets, hits: laps * hits, crossingAll: laps * crossingAll };
}
