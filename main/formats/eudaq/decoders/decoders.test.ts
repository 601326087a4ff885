import fc from 'fast-check';
import { expect, it } from 'vitest';
import { niBlocks } from '../../../simulation/eudaq/ni-encoder.js';
import { encodeEvent, type EventContent, parseEvent } from '../event.js';
import { EventDecoder } from '../event-decoder.js';
import { EventPart } from '../event-part.js';
import { adeniumEvent, damaged, PROPERTY, sixPlanes } from '../eudaq.fixture.js';
import { adeniumDecoder } from './adenium.js';
import type { Decoder } from '../../decoder.js';
import { niDecoder } from './ni.js';
import { tluDecoder } from './tlu.js';
import { loadUserDecoder } from './user-decoder.js';

function decoded(decoder: Decoder, content: Partial<EventContent>) {
  const found: unknown[][] = [];
  const sink = { hit: (...hit: unknown[]) => found.push(hit), triggerInputs: (times: unknown[]) => found.push(times) };
  decoder.start()(parseEvent(encodeEvent({ description: decoder.descriptions[0], ...content })), sink);
  return found;
}

const script = (body: string) => `const description = 'Mine', chip = 'Mine';\nfunction decode(event, hit) { ${body} }`;

it('takes the rows from the pivot on from the first NI frame, and the others from the second', () => {
  const pixels = [[9 * 1152 + 5, 10 * 1152 + 6]];
  // Each block has both pixels, in different sensors: a pivot of 96 puts the edge at row 10.
  const blocks = [niBlocks(pixels, 0, 9152)[0], niBlocks([[], ...pixels], 0, 9152)[0]];
  blocks[0].set([96, 0], 4);
  expect(decoded(niDecoder, { blocks })).toEqual([
    [0, 6, 10],
    [1, 5, 9],
  ]);
});

it('reads the four forms of a TLU event', () => {
  const inputs = [25, null, null, null, null, 50];
  const words = Uint32Array.from([0b100001 << 16, 0, 32 << 24, 7, 64 << 16, 0]);
  expect(decoded(tluDecoder, { tags: { TRIGGER: '100001', FINE_TS0: '32', FINE_TS1: '9', FINE_TS5: '64' } })).toEqual([
    inputs,
  ]);
  expect(decoded(tluDecoder, { blocks: [Uint8Array.from([32, 9, 9, 9, 9, 64, 0b100001])] })).toEqual([inputs]);
  expect(decoded(tluDecoder, { blocks: [new Uint8Array(words.buffer)] })).toEqual([inputs]);
  expect(decoded(tluDecoder, { tags: { trigger: '0010' } })).toEqual([[null, NaN, null, null, null, null]]);
});

it('reads an Adenium count of two bytes', () => {
  const block = Uint8Array.from([4, 0x81, 0x02, ...Array<number>(3 * 258).fill(1)]);
  expect(decoded(adeniumDecoder, { blocks: [block] })).toEqual(Array(258).fill([4, 32, 129]));
});

it.for([
  { decoder: niDecoder, blocks: niBlocks([[5, 6, 400_000], [], [600_000, 600_001], [1], [2], [3]], 1, 4000) },
  { decoder: adeniumDecoder, blocks: [parseEvent(adeniumEvent(3)).blocks.get(0)!] },
  { decoder: tluDecoder, blocks: [new Uint8Array(24)] },
])('$decoder.chip: a damaged block gives real pixels, or its place and no pixel', ({ decoder, blocks }) => {
  const {
    descriptions: [description],
    columns = 1,
    rows = 1,
  } = decoder;
  let refused = 0;
  const property = fc.property(damaged(blocks[0]), ({ bytes }) => {
    const events = new EventDecoder({ planes: sixPlanes(columns, rows), building: { buildBy: 'trigger' } });
    events.decode(parseEvent(encodeEvent({ description, blocks: blocks.with(0, bytes) })), new EventPart());
    const { hits, remarks } = events.collector;
    const bad = remarks.all.find(({ kind }) => kind === 'undecodable');
    if (bad) refused++;
    if (bad) expect([hits.count, bad.detail]).toEqual([0, expect.stringMatching(/^event 0, (block \d, byte|column)/)]);
    for (let hit = 0; hit < hits.count; hit++) {
      const pixel = hits.words[4 * hit + 2];
      expect(pixel >>> 16 < columns && (pixel & 0xffff) < rows).toBe(true);
    }
  });
  fc.assert(property, PROPERTY);
  expect(refused).toBeGreaterThan(10);
});

it("gives a user's decoder the event, and nothing of the engine", () => {
  const body = `hit(event.trigger, event.blocks.get(1)[1], Number(event.tags.get('row')), typeof process === 'undefined' ? 7 : 0)`;
  const blocks = [Uint8Array.of(1), Uint8Array.of(2, 3)];
  expect(decoded(loadUserDecoder(script(body), 'my.js'), { trigger: 5, blocks, tags: { row: '4' } })).toEqual([
    [5, 3, 4, 7, NaN],
  ]);
});

it("says what is wrong with a user's decoder, and gives up one that never returns", () => {
  expect(() => loadUserDecoder(script('hit('), 'my.js')).toThrow('my.js, line 2: ');
  expect(() => loadUserDecoder('const chip = "x"', 'my.js')).toThrow('my.js: a declaration is missing');
  expect(() => decoded(loadUserDecoder(script('throw new Error("bad")'), 'my.js'), {})).toThrow('my.js, line 2: bad');
  expect(() => decoded(loadUserDecoder(script('for (;;) hit(0, 0, 0)'), 'my.js'), {})).toThrow('more than 65536 hits');
  expect(() => decoded(loadUserDecoder(script('for (;;);'), 'my.js'), {})).toThrow('is no longer used');
});

it('lets a script keep the blocks of an earlier event, which begin their buffer as they always have', () => {
  const source = `let kept; ${script('kept ??= event.blocks.get(0); hit(new DataView(kept.buffer).getUint8(0), 0, 0)')}`;
  const decode = loadUserDecoder(source, 'my.js').start();
  const sensors: number[] = [];
  // Far enough for the script to be called without a time limit.
  for (let byte = 7; byte < 40; byte++) {
    const event = parseEvent(encodeEvent({ description: 'Mine', blocks: [Uint8Array.of(byte)] }));
    decode(event, { hit: (sensor) => sensors.push(sensor) });
  }
  expect(sensors).toEqual(Array(33).fill(7));
});

it("makes all that it gives a script in the script's own context", () => {
  const body = `const given = [hit, event, event.setTrigger, event.tags, event.blocks.get(0).buffer, event.subEvents[0], this];
    hit(given.filter((it) => !(it instanceof Object)).length, typeof require + typeof process === 'undefinedundefined', 0)`;
  const content = { blocks: [Uint8Array.of(1)], subEvents: [adeniumEvent(1)] };
  expect(decoded(loadUserDecoder(script(body), 'my.js'), content)).toEqual([[0, 1, 0, 1, NaN]]);
});

it('lets a script make no code from text', () => {
  const decoder = loadUserDecoder(script(`hit.constructor('return 1')()`), 'my.js');
  expect(() => decoded(decoder, {})).toThrow('Code generation from strings disallowed');
});
