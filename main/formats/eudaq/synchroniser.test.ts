import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { encodeEvent, type EventContent, FLAG, parseEvent } from './event.js';
import { PROPERTY, range } from './eudaq.fixture.js';
import { EventDecoder } from './event-decoder.js';
import { Splitter } from './splitter.js';
import { faultsOf, type OnAssigned } from './stream.js';
import { Synchroniser } from './synchroniser.js';

type Streams = Record<string, Partial<EventContent>[]>;

const EPOCH_NS = 1_790_000_000_000_000_000n;
const span = (beginUs: number, endUs = beginUs) =>
  [beginUs, endUs].map((us) => EPOCH_NS + 1000n * BigInt(us)) as [bigint, bigint];
const numbered = (...triggers: number[]) => triggers.map((trigger) => ({ trigger }));

/** `turns` says which stream goes next. Checks on the way that no promise of completeness is broken. */
function build(streams: Streams, { turns = [] as number[], settings = {} } = {}) {
  const triggers: Record<string, number[][]> = Object.fromEntries(Object.keys(streams).map((name) => [name, []]));
  let promised = -Infinity;
  const [building, senders] = [buildingSchema.parse(settings), Object.keys(streams)];
  const onAssigned: OnAssigned = ({ source, counter }, numbers) => {
    triggers[senders[source]][counter] = [...numbers];
    for (const number of numbers) expect(number).toBeGreaterThanOrEqual(promised);
  };
  const synchroniser = new Synchroniser(building, onAssigned, { senders });
  const decoder = new EventDecoder({ building });
  const splitter = new Splitter(decoder.keepsWhole, (event, part) => {
    decoder.decode(event, part);
    synchroniser.add(part);
  });
  const queues = Object.entries(streams).map(([sender, events]) => ({ sender, events, counter: 0 }));
  for (let turn = 0; queues.some(({ events, counter }) => counter < events.length); turn++) {
    const open = queues.filter(({ events, counter }) => counter < events.length);
    const queue = open[(turns[turn] ?? turn) % open.length];
    const { sender, events } = queue;
    const description = sender === 'tlu' ? 'TluRawDataEvent' : 'Data';
    const counter = queue.counter++;
    const blocks = sender === 'tlu' ? [] : [Uint8Array.of(1)];
    splitter.split(
      parseEvent(encodeEvent({ description, counter, blocks, ...events[counter] })),
      senders.indexOf(sender),
    );
    if (queues.every((other) => other.counter > 0)) promised = Math.max(promised, synchroniser.completeBefore);
  }
  synchroniser.finish();
  const faults = synchroniser
    .accounts()
    .flatMap((account) => faultsOf(account).map((fault) => `${account.name} ${fault}`));
  return { triggers, faults };
}

it('builds the same events by number and by time in every order of arrival', () => {
  const streams = {
    tlu: [100, 250, 260, 900, 2000].map((us, trigger) => ({ trigger, timeNs: span(us) })),
    ni: numbered(0, 1, 3, 4),
    frames: [span(0, 200), span(200, 400), span(400, 600), span(800, 1000), span(2000)].map((timeNs) => ({ timeNs })),
  };
  const property = fc.property(fc.array(fc.nat(5), { minLength: 14, maxLength: 14 }), (turns) => {
    expect(build(streams, { turns })).toEqual({
      triggers: { tlu: [[0], [1], [2], [3], [4]], ni: [[0], [1], [3], [4]], frames: [[0], [1, 2], [], [3], [4]] },
      faults: ['ni skipped 1 triggers'],
    });
  });
  fc.assert(property, PROPERTY);
});

it('builds by time alone, against the producer named', () => {
  const a = [10, 500].map((us) => ({ timeNs: span(us) }));
  const b = [{ timeNs: span(490, 510), trigger: 77 }];
  expect(build({ a, b }, { settings: { buildBy: 'time', timeReference: 'a' } }).triggers).toEqual({
    a: [[0], [1]],
    b: [[1]],
  });
  expect(build({ a }).faults).toEqual(['a sent 2 events with no trigger number or time to build them by']);
});

it('follows a legal wrap without complaint', () => {
  const { triggers, faults } = build({
    tlu: numbered(32_766, 32_767, 32_768, 32_769),
    dut: numbered(32_766, 32_767, 0, 1),
  });
  expect([triggers.dut, faults]).toEqual([triggers.tlu, []]);
  expect(build({ tlu: numbered(2 ** 32 - 1, 0) })).toEqual({
    triggers: { tlu: [[2 ** 32 - 1], [2 ** 32]] },
    faults: [],
  });
});

it('pairs nothing with a repeated or a stray number, and believes a leap that the next number bears out', () => {
  expect(build({ dut: numbered(0, 1, 0, 1, 4, 16_389, 6, 5000, 5001) })).toEqual({
    triggers: { dut: [[0], [1], [], [], [4], [], [6], [5000], [5001]] },
    faults: [
      'dut skipped 4996 triggers',
      'dut repeated 2 trigger numbers',
      'dut sent 1 trigger numbers far from their neighbours',
    ],
  });
});

it('notices a counter that has slipped by one, from its times and from its end', () => {
  const timed = (timesUs: number[]) => timesUs.map((us, trigger) => ({ trigger, timeNs: span(us) }));
  const tlu = timed([0, 100, 400, 450, 1000]);
  expect(build({ tlu, dut: timed([7000, 7100, 7400, 7450, 8000]) }).faults).toEqual([]);
  expect(build({ tlu, dut: timed([0, 100, 450, 1000]) }).faults).toEqual([
    'dut lacks the last 1 triggers',
    'dut disagrees with the time reference on 2 triggers',
  ]);
});

it('passes on the markers of a run without building them', () => {
  const dut = [{ flags: FLAG.first, blocks: [] }, { trigger: 0 }, { flags: FLAG.last, blocks: [] }];
  expect(build({ dut })).toEqual({ triggers: { dut: [[], [0], []] }, faults: [] });
});

it('notices a stream on another clock, but not one that only sends between the triggers too', () => {
  const tlu = Array.from({ length: 1100 }, (_, trigger) => ({ trigger, timeNs: span(100 * trigger + 5) }));
  const frames = (fromUs: number) =>
    Array.from({ length: 2200 }, (_, frame) => ({ timeNs: span(fromUs + 50 * frame, fromUs + 50 * frame + 50) }));
  expect(build({ tlu, dut: frames(0) }).faults).toEqual([]);
  for (const offsetUs of [1e9, -1e9]) {
    expect(build({ tlu, dut: frames(offsetUs) }).faults).toEqual([
      'dut sent 2200 events in a row whose times meet no trigger',
    ]);
  }
});

it('goes on matching by time after one trigger with a corrupt time', () => {
  const tlu = [5, 105, 1e9, 305, 405].map((us, trigger) => ({ trigger, timeNs: span(us) }));
  const dut = [0, 100, 200, 300, 400].map((us) => ({ timeNs: span(us, us + 50) }));
  const { triggers } = build({ tlu, dut }, { turns: [0, 0, 0, 0, 0] });
  expect(triggers.dut).toEqual([[0], [1], [], [3], [4]]);
});

it.for(range(25, 8))('follows a counter of %i bits through its wrap', (bits) => {
  const triggers = [-3, -2, 1, 2].map((step) => 2 ** bits + step);
  const built = build({ dut: numbered(...triggers.map((trigger) => trigger % 2 ** bits)) });
  expect(built).toEqual({
    triggers: { dut: triggers.map((trigger) => [trigger]) },
    faults: ['dut skipped 2 triggers'],
  });
});

it('follows a short counter through many wraps, and takes no restart for one', () => {
  const triggers = range(1000);
  expect(build({ dut: numbered(...triggers.map((trigger) => trigger % 256)) })).toEqual({
    triggers: { dut: triggers.map((trigger) => [trigger]) },
    faults: [],
  });
  expect(build({ dut: numbered(...range(900), 0, 1) }).faults).toEqual(['dut repeated 2 trigger numbers']);
});
