import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { sampleData } from '../../test-data.fixture.js';
import { hitsOf, readHits, scratchFiles } from '../hit-files.fixture.js';
import { openHitFiles } from '../open-hit-files.js';
import { encodeEvent, FLAG, nameHash, parseEvent } from './event.js';
import { EventFile } from './event-file.js';
import { adeniumEvent, damaged, PROPERTY, sixPlanes } from './eudaq.fixture.js';

const ADENIUM = sixPlanes(1024, 512);

const EX0_DECODER = `
  const description = 'Ex0Raw';
  const chip = 'pixel';
  function decode(event, hit) {
    for (const [sensor, block] of event.blocks) {
      block.subarray(2).forEach((charge, at) => charge > 0 && hit(sensor, at % block[0], Math.floor(at / block[0]), charge));
    }
  }`;

it('hashes names as EUDAQ does', () => {
  expect(['RawEvent', 'NiRawDataEvent', 'TluRawDataEvent'].map(nameHash)).toEqual([0x8026656d, 0x44a04a5a, 0xd8a96530]);
});

it("gives the 75 pixels of mimosa_tlu.raw that EUDAQ's converter gives", async (context) => {
  const { hits, notes, timing } = await readHits([sampleData(context, 'eudaq2', 'mimosa_tlu.raw')], ADENIUM);
  const lines = readFileSync(sampleData(context, 'eudaq2', 'mimosa_tlu.decoded.txt'), 'utf8').match(/^ +\{0: \[.*/gm)!;
  const expected = lines.flatMap((line, event) =>
    [...line.matchAll(/(\d): \[(.*?)\]/g)].flatMap(([, plane, list]) =>
      [...list.matchAll(/(\d+), (\d+)/g)].map(([, column, row]) => `${event + 1} ${plane} ${column} ${row}`),
    ),
  );
  expect(expected).toHaveLength(75);
  expect(hits.map(({ time, plane, column, row }) => `${time} ${plane} ${column} ${row}`)).toEqual(expected);
  expect([timing, notes]).toEqual(['triggered', 'The TLU gave 5 triggers; input 0 fired in 5.']);
});

it('gives the 10,472 pixels of synthetic-ni.raw', async (context) => {
  const { hits, notes } = await readHits([sampleData(context, 'eudaq2', 'synthetic-ni.raw')], sixPlanes(1152, 576));
  expect([hits.length, notes]).toEqual([10_472, '']);
});

it('writes an event byte for byte as the example producer sent it', (context) => {
  const wire = readFileSync(sampleData(context, 'eudaq2', 'wire-from-data.bin'));
  const sent = wire.subarray(34, 34 + wire.readUInt32LE(30));
  const { description, stream, run, trigger, epochNs, beginSinceEpochNs, endSinceEpochNs, blocks } = parseEvent(sent);
  const tags = { 'Plane ID': '3' };
  const ours = encodeEvent({
    description,
    stream,
    run,
    trigger,
    timeNs: [BigInt(epochNs) + BigInt(beginSinceEpochNs), BigInt(epochNs) + BigInt(endSinceEpochNs)],
    tags,
    blocks: [blocks.get(3)!],
  });
  // Its one block has the number 3, ours 0.
  expect(ours.fill(3, 83, 84)).toEqual(sent);
});

it("names events that have no decoder, and reads them with the user's", async (context) => {
  const path = sampleData(context, 'eudaq2', 'example-producer.raw');
  await expect(readHits([path], sixPlanes(16, 16))).rejects.toThrow('20 events of the kind "Ex0Raw" have no decoder');
  const { packets } = await openHitFiles([path], sixPlanes(16, 16), { decoders: { 'ex0.js': EX0_DECODER } });
  expect(hitsOf(packets()).map(({ plane, time }) => [plane, time])).toEqual([...Array(20).keys()].map((at) => [3, at]));
});

it('finds planes by the names that Corryvreckan uses, and counts hits that have none', async () => {
  const geometry = sixPlanes(1024, 512, (index) => `adenium_${6 - index}`);
  const { hits, notes } = await readHits(scratchFiles(adeniumEvent(7, { trigger: 0 })), geometry);
  expect(hits.map(({ plane, row }) => [plane, row])).toEqual([
    [5, 1],
    [4, 2],
  ]);
  expect(notes).toContain('1 hits of the sensor "Adenium_0" belong to no plane');
});

it('builds anew what a collector paired by arrival, and keeps runs apart', async () => {
  const pair = (run: number, counter: number, trigger: number) => {
    const subEvents = [
      encodeEvent({ description: 'TluRawDataEvent', trigger: counter }),
      adeniumEvent(trigger, { trigger }),
      encodeEvent({ description: 'Calorimeter', blocks: [Uint8Array.of(1)] }),
    ];
    return encodeEvent({ description: 'EventIDSyncOnline', flags: FLAG.container, run, counter, subEvents });
  };
  const paths = scratchFiles(Buffer.concat([pair(8, 0, 0), pair(8, 1, 2), pair(8, 2, 3)]), pair(9, 0, 0));
  const { hits, notes } = await readHits(paths, ADENIUM);
  expect(hits.filter(({ plane }) => plane === 0).map(({ time, column }) => `${time} ${column}`)).toEqual([
    '0 0',
    '2 2',
    '3 3',
    '4 0',
  ]);
  expect(notes).toContain('AdeniumRawDataEvent skipped 1 triggers');
  expect(notes).toContain('4 events of the kind "Calorimeter" have no decoder');
});

it('waits for the rest of an event in a growing file, also one larger than its buffer', () => {
  const large = encodeEvent({ description: 'Large', blocks: [new Uint8Array(3e6).fill(9)] });
  const [path] = scratchFiles(Buffer.concat([adeniumEvent(1), large.subarray(0, 2e6)]));
  const file = new EventFile(path);
  expect([file.next()?.description, file.next()]).toEqual(['AdeniumRawDataEvent', undefined]);
  appendFileSync(path, large.subarray(2e6));
  expect([file.next()?.blocks.get(0)?.at(-1), file.next(), file.checkEnd()]).toEqual([9, undefined, undefined]);
  file.close();
});

it('refuses lengths and depths beyond its limits at once', async () => {
  const huge = adeniumEvent(1).fill(0xff, 48, 52);
  await expect(readHits(scratchFiles(huge), ADENIUM)).rejects.toThrow('byte 52: a description would take 4294967295');
  let nested = adeniumEvent(1);
  for (let depth = 0; depth < 9; depth++) nested = encodeEvent({ description: '', subEvents: [nested] });
  await expect(readHits(scratchFiles(nested), ADENIUM)).rejects.toThrow('byte 576: events are nested more than 8');
});

it('keeps every event before any damage, and says at which byte it stopped', async () => {
  const events = [...Array(8).keys()].map((trigger) => {
    const tlu = encodeEvent({ description: 'TluRawDataEvent', trigger, tags: { TRIGGER: '000001' } });
    const subEvents = [tlu, adeniumEvent(trigger, { trigger })];
    return encodeEvent({ description: 'Sync', flags: FLAG.container, trigger, subEvents });
  });
  const { length } = events[0];
  const [path] = scratchFiles('');
  const property = fc.asyncProperty(damaged(Buffer.concat(events)), async ({ bytes, from }) => {
    writeFileSync(path, bytes);
    const intact = Math.floor(from / length);
    const source = await openHitFiles([path], ADENIUM).catch((error: unknown) => error as InputError);
    if (source instanceof Error) return void expect([source.name, intact]).toEqual(['InputError', 0]);
    const found = hitsOf(source.packets(), source.timing).map(
      ({ time, plane, column }) => `${time} ${plane} ${column}`,
    );
    for (let event = 0; event < intact; event++) expect(found).toContain(`${event} 2 ${event}`);
    if (bytes.length % length !== 0) expect(source.damage).toHaveLength(1);
    for (const text of source.damage!)
      expect(Number(/byte (\d+)/.exec(text)![1])).toBeGreaterThanOrEqual(intact * length);
  });
  await fc.assert(property, PROPERTY);
});
