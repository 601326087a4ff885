import type { Geometry } from '../../../common/geometry/geometry.js';
import type { TelescopeSettings } from '../../../common/telescope/telescope.js';
import type { HitSource, SourcePacket } from '../../formats/hit-source.js';
import { buildingThreads, spareThreads } from '../../pipelines/telescope/building/building-threads.js';
import type { TelescopeSetup } from '../../pipelines/telescope/model.js';
import { HIT_PACKET_INPUT, TelescopePipeline } from '../../pipelines/telescope/pipeline.js';
import type { AnalysisInput } from '../analysis-input.js';
import { PacedSource } from '../paced-source.js';

/** Frames are built on a thread for each so many hits. More threads would wait for the one that reads the hits. */
const BUILDING = { hitsPerThread: 2e6, maxThreads: 3 };

export interface Hits {
  geometry: Geometry;
  hits: HitSource;
  settings: TelescopeSettings;
  /** How far off the geometry is known to be, until it has been aligned. */
  misalignmentUm?: number;
  /** Set if the hits come at their own pace: how long they take. */
  durationMs?: number;
}

function* bytesOf(packets: Iterable<SourcePacket>): Generator<Uint8Array> {
  for (const { bytes } of packets) yield bytes;
}

function* noting(packets: Iterable<SourcePacket>, onProgress?: (share: number) => void): Generator<SourcePacket> {
  for (const packet of packets) {
    onProgress?.(packet.progress);
    yield packet;
  }
}

/** Pixel hits that have been read from files, or are simulated. */
export function hitInput({ geometry, hits, settings, misalignmentUm, durationMs }: Hits): AnalysisInput {
  const { timing, notes, damage, hitCount = 0 } = hits;
  const wanted = Math.min(BUILDING.maxThreads, spareThreads(), Math.floor(hitCount / BUILDING.hitsPerThread));
  // They start while the input is aligned.
  const threads = buildingThreads(wanted).length;
  const unaligned = { ...settings, misalignmentUm: settings.misalignmentUm ?? misalignmentUm };
  const conditions = (aligned?: Geometry): TelescopeSetup =>
    aligned ? { geometry: aligned, timing, settings } : { geometry, timing, settings: unaligned };
  return {
    pipeline: 'telescope',
    notes,
    damage,
    conditions,
    createPass({ aligned, onProgress, isDetailed }) {
      const setup = { ...conditions(aligned), keepTracks: isDetailed };
      const pipeline = new TelescopePipeline(setup, { ...HIT_PACKET_INPUT, threads });
      const packets = noting(hits.packets(), onProgress);
      const source = durationMs && !isDetailed ? new PacedSource(packets, durationMs) : bytesOf(packets);
      return { pipeline, source, last: pipeline, settings: setup.settings };
    },
    hits: () => bytesOf(hits.packets()),
    close: () => hits.close(),
  };
}
