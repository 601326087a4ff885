import { describe, expect, test } from 'vitest';
import { geometrySchema } from '../../../../common/geometry/geometry.js';
import { histogramOffsets, HistogramSet } from '../../../../common/histograms/histogram.js';
import { telescopeSettingsSchema } from '../../../../common/telescope/telescope.js';
import { triggerSettingsSchema } from '../../../../common/trigger/trigger.js';
import { setupOfChips } from '../../../devices/mupix/readout.fixture.js';
import { MupixEncoder } from '../../../formats/mupix/encoder.js';
import { SCINTILLATOR_HIT_WORD } from '../../../formats/mupix/packet.js';
import { Random } from '../../../simulation/random.js';
import { BatchSlot } from '../../../dataplane/batch/batch-slot.js';
import { PulledSource } from '../../../dataplane/rings/packet-source.js';
import { FRAME, FRAME_KIND, frameStartTicks, HEADER, HIT } from '../layout.js';
import { BACKENDS } from '../telescope.fixture.js';
import { mupixInput } from './mupix-input.js';
import { timeReferenceHistograms } from '../building/time-reference.js';
import { TelescopePipeline } from '../pipeline.js';
import { openBackend } from '../../../dataplane/backends/open-backend.js';
import { Trigger } from '../../../dataplane/batch/trigger.js';

const setup = setupOfChips(['mupix7', 'mupix10', 'mupix7']);
const OFFSETS_NS = [0, -700, 300];
setup.planes.forEach(({ geometry }, plane) => (geometry.timeOffsetNs = OFFSETS_NS[plane]));
// The first plane stands last, so that layers and planes differ.
setup.planes[0].geometry.positionMm = [0, 0, 500];
const layouts = [...setup.planes.map(({ chip }) => setup.chips[chip].hitWord), SCINTILLATOR_HIT_WORD];

/** A beam that is in turn sparse and without a pause, with showers, and with some hits late or outside the matrix. */
function makeRun() {
  const random = new Random(3);
  const run = { packets: [], hits: [], coincidencesNs: [], late: 0, impossible: 0 };
  const encoders = layouts.map(
    (layout, source) =>
      new MupixEncoder(source, layout, { run: 1, startClockNs: 0n }, (bytes) => run.packets.push(bytes.slice())),
  );
  const addHit = (plane, timeNs) => {
    const { binNs } = layouts[plane].time;
    encoders[plane].add(random.integer(32), random.integer(40), timeNs);
    run.hits.push({ plane, timeNs: (Math.floor(timeNs / binNs) + 0.5) * binNs + OFFSETS_NS[plane] });
  };
  let timeNs = 5000;
  for (let particle = 0; particle < 6000; particle++) {
    timeNs += random.integer(particle % 2000 < 1000 ? 4000 : 80);
    for (const column of [0, 1, 2]) encoders[3].add(column, 0, timeNs);
    run.coincidencesNs.push(timeNs + 0.5);
    for (const plane of [0, 1, 2]) addHit(plane, timeNs - OFFSETS_NS[plane] + random.integer(60));
    if (particle % 700 === 699) for (let hit = 0; hit < 500; hit++) addHit(0, timeNs);
    if (particle % 900 === 899) {
      encoders[2].add(40, 0, timeNs);
      run.impossible++;
      encoders[0].add(0, 0, 0);
      run.late++;
    }
    for (const encoder of encoders) encoder.advance(timeNs - 400);
  }
  for (const encoder of encoders) encoder.flush();
  return run;
}

const run = makeRun();

function pipelineOf(input) {
  const geometry = geometrySchema.parse({ planes: setup.planes.map(({ geometry }) => geometry) });
  const settings = telescopeSettingsSchema.parse({ showerHits: 200 });
  return new TelescopePipeline({ geometry, settings, timing: 'triggerless' }, input);
}

/** Each frame as text, whichever batch it is in. */
function build(options, batchEvents, packets = run.packets) {
  const specs = timeReferenceHistograms(setup);
  const histograms = new HistogramSet(specs, new Float64Array(histogramOffsets(specs).length));
  const pipeline = pipelineOf({ ...mupixInput(setup, histograms), ...options });
  const builder = pipeline.createBuilder();
  const slot = new BatchSlot(batchEvents);
  const room = new Uint32Array(pipeline.maxInputWords(batchEvents));
  const frames: { kind: number; ownStartTicks: number; text: string }[] = [];
  const finished: { packets: number; frames: number }[] = [];
  let lentBatches = 0;
  const open = () => (slot.open(room, 0), builder.open(slot));
  const turnOver = () => {
    const { lent, inputWords } = builder.close();
    const words = (lent?.words ?? room).slice(0, inputWords);
    lent?.words.fill(0xdead);
    lent?.giveBack();
    lentBatches += Number(lent !== undefined);
    for (let frame = words[HEADER.contextFrames]; frame < words[HEADER.frameCount]; frame++) {
      const at = words[HEADER.framesAt] + FRAME.size * frame;
      const first = HEADER.size + HIT.size * words[at + FRAME.firstHit];
      const hits = words.subarray(first, first + HIT.size * words[at + FRAME.hitCount]);
      const text = `${words.subarray(at + FRAME.hitCount, at + FRAME.size).join()}: ${hits.join()}`;
      const ownStartTicks = frameStartTicks(words, at) + words[at + FRAME.ownStart];
      frames.push({ kind: words[at + FRAME.kind], ownStartTicks, text });
    }
    finished.push({ packets: builder.finishedPackets(), frames: frames.length });
    open();
  };
  open();
  for (const bytes of packets) {
    builder.accept({ bytes, link: 0, arrivalMs: 0 });
    while (builder.isFull) turnOver();
  }
  builder.endOfData();
  while (slot.events > 0) turnOver();
  return { frames, reference: histograms.sums, accounts: builder.accounts(), finished, builder, lentBatches };
}

const whole = build({ threads: 0, sliceHits: Infinity }, 10_000);

test('every hit is in a frame or counted as dropped', () => {
  expect(whole.accounts[1]).toMatchObject({
    received: run.hits.length + run.late + run.impossible,
    passed: run.hits.length,
    waiting: 0,
    dropped: { 'too late': run.late, 'impossible pixel or time': run.impossible },
  });
  expect(new Set(whole.frames.map(({ kind }) => kind)).size).toBe(FRAME_KIND.size);
  expect(whole.builder.finishedPackets()).toBe(run.packets.length);
});

test('the time reference equals a count over all pairs of hit and coincidence', () => {
  const expected = new Float64Array(3 * 256);
  let near = 0;
  for (const { plane, timeNs } of run.hits) {
    while (run.coincidencesNs[near] < timeNs - 2000) near++;
    for (const referenceNs of run.coincidencesNs.slice(near, near + 200)) {
      const differenceNs = timeNs - referenceNs;
      if (Math.abs(differenceNs) < 512) expected[256 * plane + (((differenceNs + 512) / 4) | 0)]++;
    }
  }
  expect(whole.reference).toEqual(expected);
});

describe.each([
  { threads: 0, sliceHits: 1, batchEvents: 3 },
  { threads: 1, sliceHits: 3000, batchEvents: 10_000 },
  { threads: 2, sliceHits: 1100, batchEvents: 50 },
])('with %o', ({ batchEvents, ...options }) => {
  test('frames, counts and the time reference are the same', () => {
    const { frames, accounts, reference } = build(options, batchEvents);
    expect(frames).toEqual(whole.frames);
    expect(accounts).toEqual(whole.accounts);
    expect(reference).toEqual(whole.reference);
  });

  test('they are the same when a packet holds the watermark back until the end', () => {
    const packets = [...run.packets.slice(1), run.packets[0]];
    const { frames, accounts } = build(options, batchEvents, packets);
    expect(frames).toEqual(build({ threads: 0, sliceHits: Infinity }, 10_000, packets).frames);
    expect(accounts[1].passed).toBe(run.hits.length + run.late);
  });
});

test.each(BACKENDS)('%s: batches that lie in the memory of threads give the same histograms', async (kind) => {
  const histogramsOf = async (threads) => {
    // On a busy machine, the time between packets would otherwise count as silence.
    const source = new PulledSource(run.packets);
    const read = source.read.bind(source);
    source.read = (packet = read()) => packet && { ...packet, arrivalMs: 0 };
    const trigger = new Trigger({
      pipeline: pipelineOf({ ...mupixInput(setup), threads, sliceHits: 1500 }),
      backend: await openBackend(kind),
      source,
      settings: triggerSettingsSchema.parse({}),
      onAlarm: ({ what }) => expect.fail(what),
    });
    await trigger.run();
    trigger.backend.dispose();
    return Buffer.from(trigger.histograms.sums.buffer);
  };
  expect(build({ threads: 2, sliceHits: 1500 }, 10_000).lentBatches).toBeGreaterThan(5);
  expect((await histogramsOf(2)).equals(await histogramsOf(0))).toBe(true);
});

test('no packet is called finished while one of its hits is not in a batch', () => {
  const { finished, frames } = build({ threads: 2, sliceHits: 1100 }, 50);
  const decode = mupixInput(setup).createDecoder();
  let latestNs = -Infinity;
  const add = (times, words, first, end) => {
    for (let slot = first; slot < end; slot++) {
      latestNs = Math.max(latestNs, times[2 * slot] + OFFSETS_NS[words[4 * slot + 3] & 15]);
    }
  };
  const latestAfterNs = run.packets.map(
    (bytes) => (decode({ bytes, link: 0, arrivalMs: 0 }, { add, advance() {} }), latestNs),
  );
  const early = finished.filter(
    (count) => 16 * latestAfterNs[count.packets - 1] >= frames[count.frames]?.ownStartTicks,
  );
  expect(early).toEqual([]);
  expect(finished[finished.length >> 1].packets).toBeGreaterThan(run.packets.length / 4);
});

test('a packet whose markers do not add up is refused whole', () => {
  const [short, miscounted] = [run.packets[0].slice(0, -4), run.packets[0].slice()];
  miscounted[12]--;
  const { accounts } = build({ threads: 0 }, 10, [short, miscounted]);
  expect([accounts[0].dropped, accounts[1].received]).toEqual([{ 'broken markers': 2 }, 0]);
});
