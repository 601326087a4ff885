import { richSettingsSchema } from '../../../common/rich/rich.js';
import { hitsProblem, type ServedPipeline } from '../served-pipeline.js';
import { eventPackets } from './building/event-packet.js';
import { richPipeline } from './pipeline.js';
import { detailedResults } from './results.js';

/** Far beyond the focal plane, and small enough that sums of squares stay finite in f32. */
const MAX_RICH_POSITION_MM = 10_000;
const MAX_RICH_HITS = 2000;

const positionsOf = (payload: Uint8Array): Float32Array => new Float32Array(new Uint8Array(payload).buffer);

export const richService: ServedPipeline = {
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
