import { VELO_STATUSES, type VeloResult, type VeloTrack } from '../../../common/velo/velo.js';
import { record } from '../../dataplane/layout.js';
import { PACKET_WORD } from '../../formats/velo/packet.js';
import { BACKWARD, EVENT, eventAt, HEADER, NO_VERTEX, RESULT, TRACK, TRACKS_OFFSET, VERTEX } from './layout.js';

/** A reply: this header, the vertices, the tracks, then their hits as u16, track after track, padded to a word. */
const REPLY = record('tag', 'id', 'status', 'vertexCount', 'trackCount');
const REPLY_TAG = new TextEncoder().encode('VTR1');

export function veloEventCount(input: Uint32Array): number {
  return input[HEADER.eventCount];
}

export function veloEventId(input: Uint32Array, event: number): number {
  return input[input[eventAt(input, event) + EVENT.packetAt] + PACKET_WORD.id];
}

/** A view of the packet of a batch's event, unless that was refused for its size. */
export function veloPacket(input: Uint32Array, event: number): Uint8Array | undefined {
  const at = eventAt(input, event);
  if (input[at + EVENT.isRefused]) return undefined;
  const start = input[at + EVENT.packetAt];
  const end = event + 1 < veloEventCount(input) ? input[at + EVENT.size + EVENT.packetAt] : input[HEADER.eventsAt];
  return new Uint8Array(input.buffer, input.byteOffset + 4 * start, 4 * (end - start));
}

/** Leaves out the room for tracks and hits that an event did not need, which is about half of all. */
export function copyUsedResults(input: Uint32Array, from: Uint32Array, to: Uint32Array): void {
  for (let event = 0; event < veloEventCount(input); event++) {
    const at = eventAt(input, event);
    const start = input[at + EVENT.resultAt];
    const listAt = start + TRACKS_OFFSET + TRACK.size * input[at + EVENT.trackRoom];
    to.set(from.subarray(start, start + TRACKS_OFFSET + TRACK.size * from[start + RESULT.trackCount]), start);
    to.set(from.subarray(listAt, listAt + Math.ceil(from[start + RESULT.listLength] / 2)), listAt);
  }
}

/** The results of a batch's event, copied into a payload of their own. The same for both VELO pipelines. */
export function veloReply(input: Uint32Array, results: Uint32Array, event: number): Uint8Array {
  const at = eventAt(input, event);
  const resultAt = input[at + EVENT.resultAt];
  const [vertexCount, trackCount] = [results[resultAt + RESULT.vertexCount], results[resultAt + RESULT.trackCount]];
  const parts = [
    [RESULT.size, VERTEX.size * vertexCount],
    [TRACKS_OFFSET, TRACK.size * trackCount],
    [TRACKS_OFFSET + TRACK.size * input[at + EVENT.trackRoom], Math.ceil(results[resultAt + RESULT.listLength] / 2)],
  ];
  const words = new Uint32Array(parts.reduce((sum, [, length]) => sum + length, REPLY.size));
  words.set([veloEventId(input, event), results[resultAt + RESULT.status], vertexCount, trackCount], REPLY.id);
  let end = REPLY.size;
  for (const [offset, length] of parts) {
    words.set(results.subarray(resultAt + offset, resultAt + offset + length), end);
    end += length;
  }
  const bytes = new Uint8Array(words.buffer);
  bytes.set(REPLY_TAG);
  return bytes;
}

export function decodeVeloReply(bytes: Uint8Array): VeloResult {
  if (!REPLY_TAG.every((byte, at) => bytes[at] === byte)) throw new Error('This is not a VELO reply');
  // Copied, because the bytes may start anywhere.
  const { buffer } = new Uint8Array(bytes);
  const [words, reals, halves] = [new Uint32Array(buffer), new Float32Array(buffer), new Uint16Array(buffer)];
  const vertices = Array.from({ length: words[REPLY.vertexCount] }, (_, vertex) => {
    const at = REPLY.size + VERTEX.size * vertex;
    const [xMm, yMm, zMm] = reals.subarray(at + VERTEX.x);
    return { xMm, yMm, zMm, tracks: words[at + VERTEX.tracks] };
  });
  const tracksAt = REPLY.size + VERTEX.size * vertices.length;
  let listAt = 2 * (tracksAt + TRACK.size * words[REPLY.trackCount]);
  const tracks = Array.from({ length: words[REPLY.trackCount] }, (_, track): VeloTrack => {
    const at = tracksAt + TRACK.size * track;
    const summary = words[at + TRACK.summary];
    const vertex = (summary >>> 8) & 0xff;
    return {
      hits: Array.from(halves.subarray(listAt, (listAt += summary & (BACKWARD - 1)))),
      xMm: reals[at + TRACK.x],
      yMm: reals[at + TRACK.y],
      slopeX: reals[at + TRACK.slopeX],
      slopeY: reals[at + TRACK.slopeY],
      isBackward: (summary & BACKWARD) !== 0,
      vertex: vertex === NO_VERTEX ? null : vertex,
      impactParameterMm: vertex === NO_VERTEX ? null : (summary >>> 16) / 1000,
    };
  });
  return { id: words[REPLY.id], status: VELO_STATUSES[words[REPLY.status]], tracks, vertices };
}

export function veloResult(input: Uint32Array, results: Uint32Array, event: number): VeloResult {
  return decodeVeloReply(veloReply(input, results, event));
}

export function* veloResults(input: Uint32Array, results: Uint32Array): Generator<VeloResult> {
  for (let event = 0; event < veloEventCount(input); event++) yield veloResult(input, results, event);
}
