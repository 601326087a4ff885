import { PASSED } from '../channel-events/layout.js';
import { MAX_PACKET_WORDS } from '../channel-events/packets.js';
import { hitsProblem, type ServedPipeline } from '../served-pipeline.js';
import { hitCountPipeline } from './pipeline.js';
import { hitCountSchema } from './settings.js';

const MAX_ADC_HITS = MAX_PACKET_WORDS - 2;

export const hitCountService: ServedPipeline = {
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
