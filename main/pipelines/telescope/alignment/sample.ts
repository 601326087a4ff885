import { BatchSlot } from '../../../dataplane/batch/batch-slot.js';
import { maxInputWords } from '../building/batch-writer.js';
import { FrameBuilder, type HitInput } from '../building/frame-builder.js';
import type { Candidate } from '../cpu/candidate.js';
import { Clusterer } from '../cpu/clusterer.js';
import { Clusters } from '../cpu/clusters.js';
import { TrackFinder } from '../cpu/track-finder.js';
import type { TelescopeModel } from '../model.js';

const FRAMES_PER_BATCH = 8192;

/** Builds packets into batches that stay in memory, for alignment to pass over many times. */
export function buildBatches(model: TelescopeModel, input: HitInput, packets: Iterable<Uint8Array>): Uint32Array[] {
  const builder = new FrameBuilder(model, input);
  const slot = new BatchSlot(FRAMES_PER_BATCH);
  const words = new Uint32Array(maxInputWords(model, FRAMES_PER_BATCH));
  const batches: Uint32Array[] = [];
  const open = (): void => {
    slot.open(words, 0);
    builder.open(slot);
  };
  const turnOver = (): void => {
    const { lent, inputWords } = builder.close();
    batches.push((lent?.words ?? words).slice(0, inputWords));
    open();
  };
  open();
  for (const bytes of packets) {
    builder.accept({ bytes, link: 0, arrivalMs: 0 });
    while (builder.isFull) turnOver();
  }
  builder.endOfData();
  while (slot.events > 0) turnOver();
  return batches;
}

/** Clusters are in local coordinates, so they stay valid while the planes move. */
export function clusterBatches(model: TelescopeModel, batches: Uint32Array[]): Clusters[] {
  return batches.map((batch) => {
    const clusters = new Clusters(model.layers.length);
    new Clusterer(model, clusters).run(batch);
    return clusters;
  });
}

export type TrackVisitor = (track: Candidate, clusters: Clusters, frame: number) => void;

/** Visits the sample's tracks, up to the frame after which those so far are enough. Returns their number. */
export function visitTracks(
  model: TelescopeModel,
  sample: Clusters[],
  isEnough: (tracks: number) => boolean,
  visit: TrackVisitor,
): number {
  let tracks = 0;
  for (const clusters of sample) {
    let frame = clusters.firstFrame;
    const finder = new TrackFinder(model, clusters, (track) => {
      tracks++;
      visit(track, clusters, frame);
    });
    for (; frame < clusters.endFrame && !isEnough(tracks); frame++) {
      if (!finder.isShower(frame)) finder.find(frame, model.mainSearch);
    }
  }
  return tracks;
}
