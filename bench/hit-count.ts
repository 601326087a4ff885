import { encodeAdcPacket } from '../main/pipelines/channel-events/packets.js';
import { hitCountPipeline } from '../main/pipelines/hit-count/pipeline.js';
import { Random } from '../main/simulation/random.js';
import { type Benchmark, timeRuns } from './measure.js';

const CHANNELS = 2048;
const PACKET_EVENTS = 256;
const MEAN_HITS = 20;
const COUNT_THRESHOLD = 10;

export const hitCountBenchmark: Benchmark = {
  description: `Hits over per-channel thresholds, ${MEAN_HITS} hits an event`,
  async run(backend, isFast) {
    const random = new Random(1);
    const below = (limit: number): number => Math.floor(limit * random.uniform());
    const thresholdsAdc = Array.from({ length: CHANNELS }, () => 400 + below(200));
    let expected = 0;
    const packets = Array.from({ length: isFast ? 8192 : 512 }, (_, packet) => {
      const events = Array.from({ length: PACKET_EVENTS }, (_, event) => ({
        id: packet * PACKET_EVENTS + event,
        hits: Array.from({ length: random.poisson(MEAN_HITS) }, () => ({ channel: below(CHANNELS), adc: below(1000) })),
      }));
      for (const { hits } of events) {
        if (hits.filter(({ channel, adc }) => adc > thresholdsAdc[channel]).length > COUNT_THRESHOLD) expected++;
      }
      return encodeAdcPacket(events);
    });
    const pipeline = hitCountPipeline({ thresholdsAdc, countThreshold: COUNT_THRESHOLD });
    const rates = await timeRuns({ pipeline, backend, packets, batchEvents: 2 ** 15 }, ({ histograms }) => {
      const [rejected, passed] = histograms.get('decisions').bins;
      if (passed !== expected) throw new Error(`${passed} events passed, and ${expected} should have`);
      return rejected + passed;
    });
    return { unit: 'events/s', rates, check: `${expected} events pass, as counted directly` };
  },
};
