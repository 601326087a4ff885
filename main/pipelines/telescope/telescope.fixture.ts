import { type Geometry, geometrySchema, type Pair, type Plane } from '../../../common/geometry/geometry.js';
import type { HistogramSet } from '../../../common/histograms/histogram.js';
import { compose, rotationOf, transpose } from '../../../common/geometry/rotation.js';
import { moments } from '../../../common/histograms/moments.js';
import type { AlignmentMethod, AlignmentReport, AlignmentScope } from '../../../common/planes/alignment.js';
import type { TrackingSummary, Timing } from '../../../common/planes/summary.js';
import { type TelescopeSettings, telescopeSettingsSchema } from '../../../common/telescope/telescope.js';
import { triggerSettingsSchema } from '../../../common/trigger/trigger.js';
import { type Hit, HitPacketWriter, unpackHits } from '../../formats/hit-packet.js';
import {
  type ParticleTruth,
  TelescopeSimulation,
  type TelescopeSimulationOptions,
} from '../../simulation/telescope/telescope-simulation.js';
import type { Backend } from '../../dataplane/backends/backend.js';
import { PulledSource } from '../../dataplane/rings/packet-source.js';
import { readTracks, type Track } from './results.js';
import { summarise } from './summary.js';
import { measureResolutionMm } from '../../simulation/telescope/measure-resolution.js';
import { openBackend } from '../../dataplane/backends/open-backend.js';
import { Trigger } from '../../dataplane/batch/trigger.js';
import { alignTelescope } from './alignment/align.js';
import { HIT_PACKET_INPUT, TelescopePipeline } from './pipeline.js';

export const IS_LONG = Boolean(process.env.BEAMDESK_LONG);
export const BOTH_BACKENDS = ['cpu', 'gpu'] as const;
/** A software GPU is slow, so the short suite holds the CPU to the truth, and the GPU to the CPU. */
export const BACKENDS = IS_LONG ? BOTH_BACKENDS : (['cpu'] as const);
export const DEGREE_RAD = Math.PI / 180;

/** Hits, and what the analysis is told about them. */
export interface Data {
  geometry: Geometry;
  timing: Timing;
  packets: Uint8Array[];
  settings?: Partial<TelescopeSettings>;
}

export interface SimulatedData extends Data {
  particles: ParticleTruth[];
  hotPixels: number[][];
  totCalibrations: TelescopeSimulation['totCalibrations'];
}

export interface Outcome {
  tracks: Track[];
  summary: TrackingSummary;
  histograms: HistogramSet;
}

/** Planes of 256 x 128 pixels of 50 um and 0.1 % X0 with their true resolution, unless told otherwise. */
export function telescope(planes: number | Partial<Plane>[], common: Partial<Plane> = {}, gapMm = 25): Geometry {
  const changes = typeof planes === 'number' ? Array.from({ length: planes }, () => ({})) : planes;
  const usual = { columns: 256, rows: 128, pitchMm: [0.05, 0.05], materialBudget: 0.001, ...common };
  const geometry = geometrySchema.parse({
    planes: changes.map((plane, at) => ({ ...usual, name: `p${at}`, positionMm: [0, 0, gapMm * at], ...plane })),
  });
  return withPlanes(geometry, (plane) => ({ resolutionMm: trueResolutionMm(plane) }));
}

const resolutionsMm = new Map<string, Pair>();

function trueResolutionMm(plane: Plane): Pair {
  const key = String([plane.pitchMm, plane.orientationRad]);
  const resolutionMm = resolutionsMm.get(key) ?? measureResolutionMm(plane);
  resolutionsMm.set(key, resolutionMm);
  return resolutionMm;
}

export function withPlanes(geometry: Geometry, change: (plane: Plane, at: number) => Partial<Plane> | false): Geometry {
  return { ...geometry, planes: geometry.planes.map((plane, at) => ({ ...plane, ...change(plane, at) })) };
}

export type Conditions = Partial<Omit<TelescopeSimulationOptions, 'geometry'>>;

export function simulate(geometry: Geometry, conditions: Conditions = {}): SimulatedData {
  const particles: ParticleTruth[] = [];
  const options = { timing: 'triggered', seed: 1, particles: 2000, momentumGeV: 5, ...conditions } as const;
  const simulation = new TelescopeSimulation({ ...options, geometry, onParticle: (truth) => particles.push(truth) });
  const packets = Array.from(simulation.packets(), ({ bytes }) => bytes.slice());
  const settings = { momentumGeV: options.momentumGeV };
  const { hotPixels, totCalibrations } = simulation;
  return { geometry, timing: options.timing, packets, settings, particles, hotPixels, totCalibrations };
}

export const hitsOf = ({ packets }: Pick<Data, 'packets'>): Hit[] => packets.flatMap(unpackHits);

/** In the order given, with the tightest watermarks that are true. */
export function packetsOf(hits: Hit[], hitsPerPacket = 500): Uint8Array[] {
  const earliestFrom = [...hits.map(({ time }) => time), Infinity];
  for (let at = hits.length - 1; at >= 0; at--) earliestFrom[at] = Math.min(earliestFrom[at], earliestFrom[at + 1]);
  const writer = new HitPacketWriter();
  return hits.flatMap(({ plane, column, row, charge, time }, at) => {
    writer.add(plane, column, row, charge, time);
    return writer.hitCount === hitsPerPacket || at === hits.length - 1 ? writer.take(earliestFrom[at + 1]).slice() : [];
  });
}

/** Kept for as long as the test process lives, so that the driver can reuse compiled shaders. */
const backends = new Map<string, Backend>();

export async function reconstruct(
  { geometry, timing, packets, settings }: Data,
  options: Partial<TelescopeSettings> & {
    backend?: 'cpu' | 'gpu';
    batchEvents?: number;
    /** Returns what is given each batch. */
    read?: (pipeline: TelescopePipeline) => (input: Uint32Array, results: Uint32Array) => void;
  } = {},
): Promise<Outcome> {
  const { backend: kind = 'cpu', batchEvents = 4096, read, ...changes } = options;
  const backend = backends.get(kind) ?? (await openBackend(kind));
  backends.set(kind, backend);
  const allSettings = telescopeSettingsSchema.parse({ ...settings, ...changes });
  const pipeline = new TelescopePipeline({ geometry, timing, settings: allSettings, keepTracks: true });
  const tracks: Track[] = [];
  const readBatch = read?.(pipeline);
  const trigger = new Trigger({
    pipeline,
    backend,
    source: new PulledSource(packets),
    settings: triggerSettingsSchema.parse({ batchEvents, batchTimerMs: 60_000 }),
    onResults: (input, results) => {
      tracks.push(...readTracks(pipeline.model, input, results));
      readBatch?.(input, results);
    },
    // A lost GPU would otherwise pass its tests on the CPU.
    onAlarm: ({ what }) => {
      throw new Error(what);
    },
  });
  await trigger.run();
  const { histograms, detectorTimeS } = trigger;
  return { tracks, histograms, summary: summarise(pipeline.model, histograms, detectorTimeS) };
}

/** The last report of an alignment that starts from `data.geometry`. */
export function align(data: Data, method: AlignmentMethod = 'least-squares', scope?: AlignmentScope): AlignmentReport {
  const setup = { ...data, settings: telescopeSettingsSchema.parse(data.settings ?? {}) };
  const reports = [...alignTelescope(setup, HIT_PACKET_INPUT, data.packets, method, scope)];
  return reports[reports.length - 1];
}

/** The largest errors of any plane: in x or y, about z, and about x or y. */
export function alignmentErrors(found: Geometry, truth: Geometry) {
  const errors = found.planes.map((plane, at) => {
    const r = compose(rotationOf(plane), transpose(rotationOf(truth.planes[at])));
    const offsetsMm = [0, 1].map((axis) => Math.abs(plane.positionMm[axis] - truth.planes[at].positionMm[axis]));
    return [Math.max(...offsetsMm), Math.abs(Math.atan2(r[3], r[0])), Math.acos(Math.min(1, r[8]))];
  });
  const [offsetUm, rotationMrad, tiltMrad] = [0, 1, 2].map((kind) => 1000 * Math.max(...errors.map((e) => e[kind])));
  return { offsetUm, rotationMrad, tiltMrad };
}

/**
 * Judges tracks by the truth. A track is a particle's if it is in time and all its clusters lie within 1.5 pixels of
 * the crossings. Wanted are the particles that at most `maxMissing` tracking planes missed.
 */
export function compareWithTruth({ geometry, particles, timing }: SimulatedData, tracks: Track[], maxMissing = 0) {
  const { planes } = geometry;
  const tolerance = timing === 'triggered' ? 0 : 70;
  const trackCounts = new Uint32Array(particles.length);
  const isNear = (clusterMm: Pair | null, localMm: Pair, { pitchMm }: Plane): boolean =>
    !clusterMm || clusterMm.every((value, axis) => Math.abs(value - localMm[axis]) < 1.5 * pitchMm[axis]);
  let [first, fakes] = [0, 0];
  for (const { time, clustersMm } of tracks.toSorted((a, b) => a.time - b.time)) {
    while (first < particles.length && particles[first].time < time - tolerance) first++;
    let owner = -1;
    for (let at = first; at < particles.length && particles[at].time <= time + tolerance; at++) {
      const fits = particles[at].crossings.every(({ localMm }, p) => isNear(clustersMm[p], localMm, planes[p]));
      if (fits && (owner < 0 || trackCounts[owner] > 0)) owner = at;
    }
    if (owner < 0) fakes++;
    else trackCounts[owner]++;
  }
  const wanted = [...particles.keys()].filter(
    (at) => particles[at].crossings.filter(({ detected }, p) => !detected && !planes[p].isDut).length <= maxMissing,
  );
  const found = wanted.filter((at) => trackCounts[at] > 0).length;
  const doubled = trackCounts.filter((count) => count > 1).length;
  return { wanted: wanted.length, found, foundShare: found / wanted.length, fakes, doubled };
}

/** How many tracks of either list the other lacks, by time and clusters. */
export function countDiffering(ours: Track[], theirs: Track[]): number {
  const byTime = new Map<number, Track[]>();
  for (const track of theirs) byTime.set(track.time, [...(byTime.get(track.time) ?? []), track]);
  const isSame = (a: Pair | null, b: Pair | null): boolean =>
    a && b ? Math.hypot(a[0] - b[0], a[1] - b[1]) < 1e-4 : a === b;
  const shared = ours.filter(({ time, clustersMm }) =>
    byTime.get(time)?.some((other) => other.clustersMm.every((cluster, plane) => isSame(cluster, clustersMm[plane]))),
  ).length;
  return ours.length + theirs.length - 2 * shared;
}

/** RMS of the unbiased pulls: x and y of each plane in turn. */
export function pullWidths({ histograms }: Outcome): number[] {
  return histograms.specs
    .filter(({ kind }) => kind.startsWith('pull-'))
    .map(({ id, x }) => moments(x, histograms.get(id).bins)?.rms ?? NaN);
}

export const furthestFrom = (target: number, values: number[]): number =>
  Math.max(...values.map((value) => Math.abs(value - target)));
