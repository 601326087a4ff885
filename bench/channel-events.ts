import { type AdcEvent, encodeAdcPacket } from '../main/pipelines/channel-events/packets.js';
import { correctionsFromGeometry } from '../main/pipelines/chod/corrections.js';
import { SLABS, TICK_NS } from '../main/pipelines/chod/layout.js';
import { chodPipeline } from '../main/pipelines/chod/pipeline.js';
import { hitCountPipeline } from '../main/pipelines/hit-count/pipeline.js';
import { Random } from '../main/simulation/random.js';
import { hodoscopeEvent } from '../main/simulation/chod/hodoscope.js';
import type { Pipeline } from '../main/dataplane/pipeline.js';
import type { Trigger } from '../main/dataplane/batch/trigger.js';
import { uploadRates } from './floors.js';
import { type Benchmark, median, rateOnWorkers, repeated, type SideFigure, timeRuns } from './measure.js';

type Hits = AdcEvent['hits'];

/** About what a datagram holds. */
const PACKET_HITS = 12_000;
/** Uploaded with each event. */
const INDEX_BYTES = 4;
const DISTINCT_PACKETS = 16;
/** As much memory as the upload benchmark reads, so that neither finds its data in the cache. */
const POOL_BYTES = 2 ** 25;
/** `gpu` is a software driver. */
const RUN_BYTES = { fast: 2 ** 28, cpu: 2 ** 23, gpu: 2 ** 19 };

interface Detector {
  pipeline: Pipeline;
  meanHits: number;
  nextHits: () => Hits;
  /** The decision, worked out without the pipeline. */
  passes: (hits: Hits) => boolean;
}

/** Both are bound by moving their data, so each is held against the upload rate, measured in the same run. */
function transferBenchmark(description: string, create: (random: Random) => Detector): Benchmark {
  return {
    description,
    async run(backend, isFast, seed) {
      const { pipeline, meanHits, nextHits, passes } = create(new Random(seed));
      const packetEvents = Math.floor(PACKET_HITS / (2 + meanHits));
      let passing = 0;
      const distinct = Array.from({ length: DISTINCT_PACKETS }, () => {
        const events = Array.from({ length: packetEvents }, (_, id) => ({ id, hits: nextHits() }));
        passing += events.filter(({ hits }) => passes(hits)).length;
        return encodeAdcPacket(events);
      });
      const distinctBytes = distinct.reduce((sum, { length }) => sum + length, 0);
      const copies = isFast ? Math.ceil(POOL_BYTES / distinctBytes) : 1;
      const laps = Math.ceil(RUN_BYTES[isFast ? 'fast' : backend.identity.kind] / (copies * distinctBytes));
      const pool = repeated(distinct, copies).map((packet) => packet.slice());
      const work = { pipeline, backend, packets: repeated(pool, laps), batchEvents: 2 ** 18 };
      const expected = laps * copies * passing;
      const count = ({ histograms }: Trigger): number => {
        const [rejected, passed] = histograms.get('decisions').bins;
        if (passed !== expected) throw new Error(`${passed} events passed, and ${expected} should have`);
        return rejected + passed;
      };
      const { rates, profile } = await timeRuns(work, count);
      const beside: SideFigure[] = [];
      if (isFast) {
        const uploadRate = median(await uploadRates(backend, isFast));
        const eventBytes = distinctBytes / (DISTINCT_PACKETS * packetEvents) + INDEX_BYTES;
        const share = (rate: number): number => (100 * rate * eventBytes) / uploadRate;
        beside.push({ label: 'share of the upload rate', value: share(median(rates)), unit: '%' });
        // A GPU that reads batches where they are built leaves a worker nothing to copy.
        if (!backend.direct) {
          const workerRate = await rateOnWorkers(work, 1, count);
          beside.push(
            { label: 'with one worker', value: workerRate, unit: 'events/s' },
            { label: 'its share', value: share(workerRate), unit: '%' },
          );
        }
      }
      return { unit: 'events/s', rates, profile, beside, check: `${expected} events pass, as counted directly` };
    },
  };
}

export const hitCountBenchmark = transferBenchmark('Hits over per-channel thresholds, 20 hits an event', (random) => {
  const [channels, meanHits, countThreshold] = [2048, 20, 10];
  const thresholdsAdc = Array.from({ length: channels }, () => 400 + random.integer(200));
  const nextHit = (): Hits[number] => ({ channel: random.integer(channels), adc: random.integer(1000) });
  return {
    pipeline: hitCountPipeline({ thresholdsAdc, countThreshold }),
    meanHits,
    nextHits: () => Array.from({ length: random.poisson(meanHits) }, nextHit),
    passes: (hits) => hits.filter(({ channel, adc }) => adc > thresholdsAdc[channel]).length > countThreshold,
  };
});

export const chodBenchmark = transferBenchmark('CHOD times corrected by table, 4 hits an event', (random) => {
  const hodoscope = { slabWidthMm: 35, lightDelayNs: 6.5 };
  const [windowNs, minCrossings] = [1.2, 2];
  const delayTicks = (crossed: number): number =>
    Math.round(((crossed + 0.5) * hodoscope.slabWidthMm * hodoscope.lightDelayNs) / 1000 / TICK_NS);
  const isCrossing = (one: Hits[number], other: Hits[number]): boolean => {
    const gapTicks = one.adc - delayTicks(other.channel - SLABS) - (other.adc - delayTicks(one.channel));
    return one.channel < SLABS && other.channel >= SLABS && Math.abs(gapTicks) * TICK_NS <= windowNs;
  };
  const corrections = correctionsFromGeometry(hodoscope.slabWidthMm, 1000 / hodoscope.lightDelayNs);
  return {
    pipeline: chodPipeline({ corrections, windowNs, minCrossings }),
    meanHits: 4,
    nextHits: () => hodoscopeEvent(random, hodoscope).hits,
    passes: (hits) => hits.flatMap((one) => hits.filter((other) => isCrossing(one, other))).length >= minCrossings,
  };
});
