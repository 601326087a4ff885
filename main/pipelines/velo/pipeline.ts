import type { VeloSettings } from '../../../common/velo/velo.js';
import { headerBytes, PACKET_WORD, type PacketFormat } from '../../formats/velo/packet.js';
import { readShaders, wgslConstants } from '../../dataplane/layout.js';
import type { Pipeline } from '../../dataplane/pipeline.js';
import { maxInputWords, VeloEventBuilder } from './builder.js';
import { type TrackFinder, veloCpuKernel } from './cpu-kernel.js';
import { CLONE } from './fitted-tracks.js';
import { HISTOGRAM, VELO_HISTOGRAMS } from './histograms.js';
import * as layout from './layout.js';
import { copyUsedResults } from './results.js';
import { FIT } from './track-fit.js';
import { PEAK, PV } from './vertices.js';

/** What one of the two detectors brings. Fit, clean-up, vertices and results are common to both. */
export interface VeloDetector {
  name: string;
  format: PacketFormat;
  room: layout.EventRoom;
  createFinder(): TrackFinder;
  /** Defines the entry point `find_tracks`, and `list_hits`. */
  finderCode(): string;
  conditions?(): Uint32Array;
}

export function veloPipeline(detector: VeloDetector, settings: VeloSettings): Pipeline {
  const { name, format, room } = detector;
  return {
    name,
    histograms: VELO_HISTOGRAMS,
    maxInputWords: (maxEvents) => maxInputWords(format, maxEvents),
    createBuilder: () => new VeloEventBuilder(format, room, settings.maxHits),
    createCpuKernel: () => veloCpuKernel(detector.createFinder(), settings),
    createGpuProgram: () => ({
      code: commonCode(format, settings) + detector.finderCode(),
      conditions: detector.conditions?.() ?? new Uint32Array(1),
      copyResults: copyUsedResults,
      // One workgroup for each event.
      passes: ['find_tracks', 'find_vertices'].map((entryPoint) => ({
        entryPoint,
        invocations: [1, { word: layout.HEADER.eventCount }],
      })),
    }),
  };
}

function commonCode(format: PacketFormat, { beamXMm, beamYMm, minVertexTracks }: VeloSettings): string {
  const { HEADER, EVENT, RESULT, VERTEX, TRACK, STATUS, FITTED, AT_BEAM } = layout;
  const records = { HEADER, EVENT, RESULT, VERTEX, TRACK, STATUS, FITTED, AT_BEAM, HISTOGRAM, PEAK };
  return [
    ...Object.entries(records).map(([prefix, fields]) => wgslConstants(prefix, fields)),
    ...Object.entries({ FIT, CLONE, PV }).map(([prefix, values]) => layout.wgslReals(prefix, values)),
    layout.wgslReals('BEAM', { xMm: beamXMm, yMm: beamYMm }),
    wgslConstants('PACKET', { ...PACKET_WORD, headerHalves: headerBytes(format) / 2 }),
    wgslConstants('', {
      tracksOffset: layout.TRACKS_OFFSET,
      maxVertices: layout.MAX_VERTICES,
      backward: layout.BACKWARD,
      noVertex: layout.NO_VERTEX,
      minVertexTracks,
    }),
    readShaders('velo/event', 'velo/fit', 'velo/tracks', 'velo/vertices'),
  ].join('');
}
