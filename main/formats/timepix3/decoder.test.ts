import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeEvent, rawEvent, readSources } from '../decoder.fixture.js';
import { damaged, PROPERTY } from '../eudaq/eudaq.fixture.js';
import { encodeEvent } from '../eudaq/event.js';
import { scratchFiles } from '../hit-files.fixture.js';
import { timepix3Decoder } from './decoder.js';
import { bytesOf, heartbeat, pixelWord, seconds, timepix3Bundle, triggerWord } from './timepix3.fixture.js';

/** Sends events as EUDAQ's producer does, with each word in a sub-event. */
function producer() {
  const decode = timepix3Decoder.start();
  return (...words: bigint[]) =>
    decodeEvent(decode, rawEvent([], { subEvents: words.map((word) => rawEvent([bytesOf([word])])) }));
}

it('keeps the clock from one event to the next, and spans the hits', () => {
  const send = producer();
  expect(send(pixelWord(2, 1, 5), ...heartbeat(seconds(900)))).toEqual({
    hits: [],
    passedOver: ["a hit comes before the run's first heartbeat"],
  });
  send(...heartbeat(0), ...heartbeat(seconds(100)));
  expect(send(pixelWord(2, 1, seconds(101), 9), pixelWord(3, 1, seconds(100), 8))).toMatchObject({
    hits: [
      [0, 2, 1, 9, 101e9],
      [0, 3, 1, 8, 100e9],
    ],
    spanNs: [100e9, 101e9],
  });
});

it("reads a producer's file without a complaint about its heartbeats, triggers and empty events", async () => {
  const raw = (...words: bigint[]) => timepix3Bundle(9, words);
  const events = [0, 10, 20, 30].flatMap((second) => [
    raw(...heartbeat(seconds(second))),
    raw(),
    encodeEvent({
      description: 'Timepix3TrigEvent',
      stream: 9,
      blocks: [bytesOf([triggerWord(second, seconds(second))])],
    }),
    raw(pixelWord(2, second, seconds(second))),
  ]);
  const { hits, notes } = await readSources(scratchFiles(Buffer.concat(events)));
  expect([hits.map(({ time }) => time / 1e9), hits[0].plane, notes]).toEqual([[0, 10, 20, 30], 'Timepix3_9', '']);
});

it("reads a producer's backlog of 40,000 words in one event", async () => {
  const words = [...heartbeat(0), ...Array<bigint>(40_000).fill(pixelWord(2, 1, 100))];
  const { hits, damage } = await readSources(scratchFiles(timepix3Bundle(0, words)));
  expect([hits.length, damage]).toEqual([40_000, []]);
});

it('joins a run whose reset it has missed', () => {
  const send = producer();
  for (let second = 500; second < 530; second++) send(...heartbeat(seconds(second)));
  expect(send(pixelWord(2, 1, seconds(530))).hits).toEqual([[0, 2, 1, 1, 530e9]]);
});

it('says that a corrupt heartbeat has misdated hits, and dates later ones rightly', () => {
  const send = producer();
  send(...[0, 1, 5000].flatMap((second) => heartbeat(seconds(second))));
  expect(send(...heartbeat(seconds(3)), pixelWord(2, 1, seconds(3)))).toMatchObject({
    hits: [[0, 2, 1, 1, 3e9]],
    passedOver: [expect.stringContaining('leapt ahead')],
  });
});

it('refuses the events after a second reset', () => {
  const send = producer();
  send(...[0, 20, 21, 0].flatMap((second) => heartbeat(seconds(second))));
  expect(() => send(...heartbeat(seconds(1)))).toThrow('a second T0');
  expect(() => send(pixelWord(2, 1, seconds(2)))).toThrow('a second T0');
});

it('refuses a block that ends within a word, and gives real pixels of any other', () => {
  const block = bytesOf([...heartbeat(0), pixelWord(9, 9, 100), triggerWord(0, 200), pixelWord(255, 255, 300)]);
  const property = fc.property(damaged(block), ({ bytes }) => {
    const decode = () => decodeEvent(timepix3Decoder.start(), rawEvent([bytes])).hits;
    if (bytes.length % 8 > 0) return void expect(decode).toThrow('it ends within a word');
    expect(decode().filter(([, column, row, , timeNs]) => !(column < 256 && row < 256 && timeNs >= 0))).toEqual([]);
  });
  fc.assert(property, PROPERTY);
});
