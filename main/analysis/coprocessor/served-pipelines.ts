import { richSettingsSchema } from '../../../common/rich/rich.js';
import { type PacketFormat, packetProblem, PIXEL_PACKET, STRIP_PACKET } from '../../formats/velo/packet.js';
import { PASSED } from '../../pipelines/channel-events/layout.js';
import { MAX_PACKET_WORDS } from '../../pipelines/channel-events/packets.js';
import { hitCountSchema } from '../../pipelines/hit-count/definition.js';
import { hitCountPipeline } from '../../pipelines/hit-count/pipeline.js';
import { eventPackets } from '../../pipelines/rich/building/event-packet.js';
import { richPipeline } from '../../pipelines/rich/pipeline.js';
import { detailedResults } from '../../pipelines/rich/results.js';
import { pixelVeloPipeline } from '../../pipelines/velo/pixels/pipeline.js';
import { veloReply } from '../../pipelines/velo/results.js';
import { fastVeloPipeline } from '../../pipelines/velo/strips/pipeline.js';
import type { Pipeline } from '../../dataplane/pipeline.js';

/** A pipeline whose events stand alone, with the payloads of docs/coprocessor.md. */
export interface ServedPipeline {
  create(): Pipeline;
  /** Why the payload is no event of this pipeline; undefined if it is one. It may start at any byte. */
  problemOf(payload: Uint8Array): string | undefined;
  /** The builder's packet for a sound payload that starts on an 8-byte boundary. */
  packetOf(payload: Uint8Array): Uint8Array;
  repliesOf(input: Uint32Array, results: Uint32Array, events: number): Uint8Array[];
}

/** Far beyond the focal plane, and small enough that sums of squares stay finite in f32. */
const MAX_RICH_POSITION_MM = 10_000;
const MAX_RICH_HITS = 2000;
const MAX_ADC_HITS = MAX_PACKET_WORDS - 2;

function hitsProblem({ length }: Uint8Array, hitBytes: number, maxHits: number): string | undefined {
  if (length % hitBytes !== 0) return `it has ${length} bytes, and a hit takes ${hitBytes}`;
  return length / hitBytes > maxHits ? `it has ${length / hitBytes} hits, and the limit is ${maxHits}` : undefined;
}

const velo = (format: PacketFormat, create: () => Pipeline): ServedPipeline => ({
  create,
  problemOf: (payload) => packetProblem(format, payload),
  packetOf: (payload) => payload,
  repliesOf: (input, results, length) => Array.from({ length }, (_, event) => veloReply(input, results, event)),
});

const positionsOf = (payload: Uint8Array): Float32Array => new Float32Array(new Uint8Array(payload).buffer);

const rich: ServedPipeline = {
  create: () => richPipeline({ settings: richSettingsSchema.parse({}) }),
  problemOf(payload) {
    const problem = hitsProblem(payload, 8, MAX_RICH_HITS);
    const wild = problem ? -1 : positionsOf(payload).findIndex((mm) => !(Math.abs(mm) <= MAX_RICH_POSITION_MM));
    return wild < 0 ? problem : `the f32 at byte ${4 * wild} is no position within ±${MAX_RICH_POSITION_MM} mm`;
  },
  packetOf: (payload) => [...eventPackets([{ positionsMm: positionsOf(payload) }])][0],
  repliesOf: (_, results, events) =>
    detailedResults(results, events).map(({ rings, conditions }) => {
      const reals = rings.flatMap(({ xMm, yMm, radiusMm, hits }) => [xMm, yMm, radiusMm, hits]);
      const { buffer } = Float32Array.of(0, 0, ...reals);
      new Uint32Array(buffer).set([
        Number(conditions.tooManyHits) | (Number(conditions.tooManyRings) << 1),
        rings.length,
      ]);
      return new Uint8Array(buffer);
    }),
};

const hitCount: ServedPipeline = {
  create() {
    const { channels, thresholdAdc, countThreshold } = hitCountSchema.parse({});
    return hitCountPipeline({ thresholdsAdc: new Array<number>(channels).fill(thresholdAdc), countThreshold });
  },
  problemOf: (payload) => hitsProblem(payload, 4, MAX_ADC_HITS),
  packetOf(payload) {
    const packet = new Uint8Array(8 + payload.length);
    new Uint32Array(packet.buffer)[1] = payload.length / 4;
    packet.set(payload, 8);
    return packet;
  },
  repliesOf: (_, results) =>
    Array.from(results, (word) => new Uint8Array(Uint32Array.of(word & ~PASSED, word & PASSED ? 1 : 0).buffer)),
};

export const SERVED_PIPELINES: ReadonlyMap<string, ServedPipeline> = new Map([
  ['velo', velo(PIXEL_PACKET, pixelVeloPipeline)],
  ['fast-velo', velo(STRIP_PACKET, fastVeloPipeline)],
  ['rich', rich],
  ['hit-count', hitCount],
]);
