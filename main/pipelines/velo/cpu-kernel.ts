import type { VeloSettings, VeloVertex } from '../../../common/velo/velo.js';
import type { HistogramFiller } from '../../dataplane/histogram-filler.js';
import type { CpuKernel } from '../../dataplane/pipeline.js';
import { FittedTracks } from './fitted-tracks.js';
import { HISTOGRAM } from './histograms.js';
import {
  BACKWARD,
  EVENT,
  eventAt,
  FITTED,
  HEADER,
  NO_VERTEX,
  RESULT,
  STATUS,
  TRACK,
  TRACKS_OFFSET,
  VERTEX,
} from './layout.js';
import { LINE, VertexFinder } from './vertices.js';

/** What differs between the two detectors. */
export interface TrackFinder {
  /** Adds the event's tracks; false if there was no room for them. */
  find(packet: Uint16Array, trackRoom: number, tracks: FittedTracks): boolean;
  /** Writes the hits of a track, in order of z. */
  listHits(source: number, list: Uint16Array, at: number): void;
}

export function veloCpuKernel(finder: TrackFinder, settings: VeloSettings): CpuKernel {
  const reconstruction = new EventReconstruction(finder, settings);
  return (input, results, histograms) => {
    for (let event = 0; event < input[HEADER.eventCount]; event++) {
      const at = eventAt(input, event);
      const own = results.subarray(input[at + EVENT.resultAt]);
      own[RESULT.status] = input[at + EVENT.isRefused]
        ? STATUS.tooManyHits
        : reconstruction.run(input, at, own, histograms);
      histograms.addToBin(HISTOGRAM.status, own[RESULT.status], 1);
    }
  };
}

class EventReconstruction {
  private readonly fitted: FittedTracks;
  private readonly vertexFinder: VertexFinder;

  constructor(
    private readonly finder: TrackFinder,
    settings: VeloSettings,
  ) {
    this.fitted = new FittedTracks(settings);
    this.vertexFinder = new VertexFinder(settings);
  }

  /** Returns the event's status. */
  run(input: Uint32Array, at: number, words: Uint32Array, histograms: HistogramFiller): number {
    const { fitted, vertexFinder } = this;
    const trackRoom = input[at + EVENT.trackRoom];
    const packetAt = input[at + EVENT.packetAt];
    const packet = new Uint16Array(input.buffer, input.byteOffset + 4 * packetAt, 2 * (input.length - packetAt));
    fitted.count = 0;
    if (!this.finder.find(packet, trackRoom, fitted)) return STATUS.tooManyTracks;
    const survivors = fitted.survivors();
    const listLength = survivors.reduce((sum, track) => sum + (fitted.values[track + FITTED.order] % 256), 0);
    if (listLength > input[at + EVENT.listRoom]) return STATUS.tooManyTracks;

    const reals = new Float32Array(words.buffer, words.byteOffset, words.length);
    const listOffset = words.byteOffset + 4 * (TRACKS_OFFSET + TRACK.size * trackRoom);
    this.writeTracks(survivors, words, reals, new Uint16Array(words.buffer, listOffset, listLength));
    const vertices = vertexFinder.find(survivors.length);
    vertices.forEach(({ xMm, yMm, zMm, tracks }, vertex) => {
      reals.set([xMm, yMm, zMm], RESULT.size + VERTEX.size * vertex + VERTEX.x);
      words[RESULT.size + VERTEX.size * vertex + VERTEX.tracks] = tracks;
      histograms.fill(HISTOGRAM.vertexZ, zMm);
      histograms.fillMap(HISTOGRAM.vertexXy, xMm, yMm);
      histograms.fill(HISTOGRAM.vertexTracks, tracks);
    });
    for (let track = 0; track < survivors.length; track++) this.finishTrack(track, vertices, words, histograms);
    words[RESULT.vertexCount] = vertices.length;
    words[RESULT.trackCount] = survivors.length;
    words[RESULT.listLength] = listLength;
    histograms.fill(HISTOGRAM.hits, input[at + EVENT.hitCount]);
    histograms.fill(HISTOGRAM.tracks, survivors.length);
    histograms.fill(HISTOGRAM.vertices, vertices.length);
    return vertexFinder.hasOverflowed ? STATUS.tooManyVertices : STATUS.ok;
  }

  private writeTracks(survivors: number[], words: Uint32Array, reals: Float32Array, list: Uint16Array): void {
    const { values } = this.fitted;
    const { lines } = this.vertexFinder;
    let listAt = 0;
    survivors.forEach((from, track) => {
      const [to, line] = [TRACKS_OFFSET + TRACK.size * track, LINE.size * track];
      const [z, slopeX, slopeY] = [values[from + FITTED.z], values[from + FITTED.slopeX], values[from + FITTED.slopeY]];
      reals[to + TRACK.x] = lines[line + LINE.x] = values[from + FITTED.x] - slopeX * z;
      reals[to + TRACK.y] = lines[line + LINE.y] = values[from + FITTED.y] - slopeY * z;
      reals[to + TRACK.slopeX] = lines[line + LINE.slopeX] = slopeX;
      reals[to + TRACK.slopeY] = lines[line + LINE.slopeY] = slopeY;
      lines[line + LINE.beamZ] = values[from + FITTED.beamZ];
      lines[line + LINE.weight] = values[from + FITTED.weight];
      const hitCount = values[from + FITTED.order] % 256;
      words[to + TRACK.summary] = hitCount | (values[from + FITTED.farZ] < z ? BACKWARD : 0);
      this.finder.listHits(values[from + FITTED.source], list, listAt);
      listAt += hitCount;
    });
  }

  /** Gives a track its nearest vertex and impact parameter. */
  private finishTrack(track: number, vertices: VeloVertex[], words: Uint32Array, histograms: HistogramFiller): void {
    const { lines } = this.vertexFinder;
    const line = LINE.size * track;
    const [slopeX, slopeY] = [lines[line + LINE.slopeX], lines[line + LINE.slopeY]];
    const slope2 = slopeX * slopeX + slopeY * slopeY;
    let [nearest, leastMm2] = [NO_VERTEX, Infinity];
    for (let vertex = 0; vertex < vertices.length; vertex++) {
      const { xMm, yMm, zMm } = vertices[vertex];
      const missX = lines[line + LINE.x] + slopeX * zMm - xMm;
      const missY = lines[line + LINE.y] + slopeY * zMm - yMm;
      const distanceMm2 = missX * missX + missY * missY - (missX * slopeX + missY * slopeY) ** 2 / (1 + slope2);
      if (distanceMm2 < leastMm2) [nearest, leastMm2] = [vertex, distanceMm2];
    }
    const distanceUm = nearest === NO_VERTEX ? 0 : Math.min(0xffff, 1000 * Math.sqrt(Math.max(0, leastMm2)));
    const at = TRACKS_OFFSET + TRACK.size * track + TRACK.summary;
    const direction = words[at] & BACKWARD ? -1 : 1;
    histograms.fill(HISTOGRAM.trackHits, words[at] & (BACKWARD - 1));
    histograms.fill(HISTOGRAM.eta, direction * Math.asinh(1 / Math.sqrt(slope2 + 1e-12)));
    histograms.fill(HISTOGRAM.phi, Math.atan2(direction * slopeY, direction * slopeX));
    if (nearest !== NO_VERTEX) histograms.fill(HISTOGRAM.impactParameter, distanceUm);
    words[at] |= (nearest << 8) | (Math.round(distanceUm) << 16);
  }
}
