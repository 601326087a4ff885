import type { AlarmCondition } from '../../../../common/devices/devices.js';
import { readGapPacket } from '../../../formats/gap-packet.js';
import { HIT_BYTES, HIT_PACKET_HEADER_BYTES, HIT_PACKET_MAGIC } from '../../../formats/hit-packet.js';
import type { Packet } from '../../../dataplane/rings/packet-source.js';
import type { HitQueue } from './hit-queue.js';

export type HitSink = Pick<HitQueue, 'add' | 'advance'> & Partial<Pick<HitQueue, 'addPacked' | 'addGap'>>;

/** Turns one wire format into hits. Returns why it refuses a packet, or undefined. It may keep state between packets. */
export interface HitDecoder {
  (packet: Packet, sink: HitSink): string | undefined;
  /** The source is silent or has ended: hands on the hits that it holds back. `isCutShort`: it had more to send. */
  flush?(sink: HitSink, isCutShort?: boolean): void;
  /** What it has had to pass over. */
  conditions?(): AlarmCondition[];
}

export const decodeHitPacket: HitDecoder = ({ bytes }, sink) => {
  if (bytes.length < HIT_PACKET_HEADER_BYTES) return 'too short';
  const words = new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
  const doubles = new Float64Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 3);
  const gap = readGapPacket(words, doubles);
  if (gap) return void sink.addGap?.(...gap);
  if (words[0] !== HIT_PACKET_MAGIC) return 'not a hit packet';
  const hits = words[1];
  if (bytes.length !== HIT_PACKET_HEADER_BYTES + hits * HIT_BYTES) return 'wrong length';
  sink.add(doubles, words, 1, hits + 1);
  sink.advance(doubles[1]);
  return undefined;
};
