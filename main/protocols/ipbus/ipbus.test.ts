import { describe, expect, test } from 'vitest';
import { Random } from '../../simulation/random.js';
import { AddressTable } from './address-table.js';
import { IpbusClient, IpbusRestartError } from './client.js';
import { IpbusTarget } from './target.js';
import { fieldOf, readOf, type Transaction, writeOf } from './transactions.js';
import type { IpbusLink } from './udp-link.js';

const FIFO = 0x4000;
const STATUS_REQUEST = '200000f1' + ' 00000000'.repeat(15);
const hex = (bytes) =>
  bytes &&
  Buffer.from(bytes)
    .toString('hex')
    .replace(/.{8}(?!$)/g, '$& ');
const read = (address, words = 1): Transaction => ({ kind: 'read', address, words, operands: [] });
const addOne: Transaction = { kind: 'modifySum', address: 5, words: 1, operands: [1] };
const range = (length) => Array.from({ length }, (_, index) => index);

/** Memory below 0x8000, with a FIFO in it; `lose` decides the fate of each datagram. */
function bench({ mtuBytes = 1500, lose = () => false, delay = () => false, attempts = 6 } = {}) {
  const memory = new Map([[0x7010, 0xcafe0001]]);
  const fifo: number[] = [];
  const target = new IpbusTarget(
    {
      read: (address) => (address === FIFO ? fifo.shift() : address < 0x8000 ? (memory.get(address) ?? 0) : undefined),
      write: (address, value) =>
        address < 0x8000 && !!(address === FIFO ? fifo.push(value) : memory.set(address, value)),
    },
    mtuBytes,
  );
  const wire: Uint8Array[] = [];
  let late: Uint8Array[] = [];
  const link: IpbusLink = {
    name: 'board',
    async exchange(request, isAnswer) {
      const arriving = late;
      late = [];
      wire.push(request);
      const reply = lose() ? undefined : target.handle(request);
      if (reply) wire.push(reply);
      if (reply && !lose()) (delay() ? late : arriving).push(reply);
      return arriving.find(isAnswer);
    },
  };
  const ask = (words) => hex(target.handle(Buffer.from(words.replaceAll(' ', ''), 'hex')));
  return { memory, fifo, target, wire, ask, client: new IpbusClient(link, attempts) };
}

describe('the target, against words worked out from the header layout', () => {
  test.each([
    ['a read', '200000f0 2000010f 00007010', '200000f0 20000100 cafe0001'],
    ['a little-endian read', 'f0000020 0f010020 10700000', 'f0000020 00010020 0100feca'],
    [
      'a write, then a read',
      '200001f0 2abc021f 00000010 00000007 00000008 2abd010f 00000011',
      '200001f0 2abc0210 2abd0100 00000008',
    ],
    [
      'FIFO accesses',
      '200000f0 2000023f 00004000 00000007 00000008 2001022f 00004000',
      '200000f0 20000230 20010220 00000007 00000008',
    ],
    [
      'modify bits',
      '200000f0 2000014f 00007010 ffff0000 00000030 2001010f 00007010',
      '200000f0 20000140 cafe0001 20010100 cafe0030',
    ],
    [
      'a sum that wraps',
      '200000f0 2000015f 00007010 ffffffff 2001010f 00007010',
      '200000f0 20000150 cafe0001 20010100 cafe0000',
    ],
    [
      'a read error, which ends the packet',
      '200000f0 2000020f 00007fff 2001010f 00007010',
      '200000f0 20000104 00000000',
    ],
    ['a write error', '200000f0 2000011f 00009000 00000001', '200000f0 20000015'],
    ['a cut-off write', '200000f0 2000021f 00000010 00000001', '200000f0 20000011'],
    ['an unknown type', '200000f0 2000019f 00000010', '200000f0 20000091'],
    ['a packet out of sequence', '200002f0 2000010f 00007010', undefined],
    ['another version', '100000f0 2000010f 00007010', undefined],
  ])('%s', (_, request, reply) => expect(bench().ask(request)).toBe(reply));

  test('status names the next packet, a repeat is ignored, and a resend gives the kept reply', () => {
    const { ask, memory } = bench();
    const sum = '200001f0 2000015f 00000005 00000001';
    const reply = ask(sum);
    expect(ask(STATUS_REQUEST)).toMatch(/^200000f1 000005dc 00000004 200002f0( \w{8}){12}$/);
    expect([ask(sum), ask('200001f2'), memory.get(5)]).toEqual([undefined, reply, 1]);
  });
});

describe('the client', () => {
  test('asks for status, then sends the words of the specification', async () => {
    const { client, wire } = bench();
    expect(await client.dispatch([read(0x7010)])).toEqual([[0xcafe0001]]);
    expect([hex(wire[0]), hex(wire[2])]).toEqual([STATUS_REQUEST, '200001f0 2000010f 00007010']);
  });

  test.each([128, 1500])('keeps requests and replies within an MTU of %i', async (mtuBytes) => {
    const { client, wire } = bench({ mtuBytes });
    const write: Transaction = { kind: 'write', address: 100, words: 1000, operands: range(1000) };
    expect(await client.dispatch([write, read(100, 1000), read(1099)])).toEqual([[], range(1000), [999]]);
    expect(Math.max(...wire.map(({ length }) => length))).toBeLessThanOrEqual(Math.min(1400, mtuBytes - 28));
  });

  test.each([1, 2, 3])(
    'carries out sums and FIFO accesses once when datagrams are lost or late (seed %i)',
    async (seed) => {
      const random = new Random(seed);
      const sometimes = (share) => () => random.uniform() < share;
      const { client, memory, fifo } = bench({ lose: sometimes(0.2), delay: sometimes(0.1), attempts: 60 });
      for (const round of range(200)) {
        const push: Transaction = { kind: 'writePort', address: FIFO, words: 400, operands: range(400) };
        const pop: Transaction = { kind: 'readPort', address: FIFO, words: 400, operands: [] };
        expect(await client.dispatch([addOne, push, pop])).toEqual([[round], [], range(400)]);
      }
      expect([memory.get(5), fifo]).toEqual([200, []]);
      expect(client.recoveries).toBeGreaterThan(100);
    },
  );

  test('goes from packet 0xFFFF to 1, also when that reply is lost', async () => {
    let losses: boolean[] = [];
    const { client, wire, ask, memory } = bench({ lose: () => losses.shift() ?? false });
    for (let id = 1; id < 0xffff; id++) ask(`20${id.toString(16).padStart(4, '0')}f0`);
    losses = [false, false, false, true];
    await Promise.all([client.dispatch([addOne]), client.dispatch([addOne])]);
    const requests = wire.filter((_, index) => index % 2 === 0).map((bytes) => hex(bytes).slice(0, 8));
    expect(requests).toEqual(['200000f1', '20fffff0', '200000f1', '20fffff2', '200001f0']);
    expect(memory.get(5)).toBe(2);
  });

  test('reports a restart rather than guess, and then goes on', async () => {
    const { client, target } = bench();
    for (const round of range(3)) expect(await client.dispatch([addOne])).toEqual([[round]]);
    target.reset();
    await expect(client.dispatch([addOne])).rejects.toThrow(IpbusRestartError);
    expect(await client.dispatch([read(5)])).toEqual([[3]]);
  });

  test('names a bus error and a silent board', async () => {
    await expect(bench().client.dispatch([read(0x9000)])).rejects.toThrow('bus error on reading at address 0x9000');
    await expect(bench({ lose: () => true }).client.dispatch([read(0)])).rejects.toThrow('No IPbus reply from board');
  });
});

describe('address tables', () => {
  const table = new AddressTable(
    `<node id="top"><node id="a" address="0x7000"><node id="b" address="16">
       <node id="high" mask="0xff000000"/><node id="flag" mask="0x1" permission="r"/></node>
       <node id="ram" address="0x100" mode="incremental" size="4"/></node>
     <node id="fifo" address="0x4000" mode="non-inc"/></node>`,
    'my.xml',
  );

  test('nested addresses add up, and a masked write keeps the other bits', async () => {
    const high = table.get('a.b.high');
    const [, [word]] = await bench().client.dispatch([writeOf(high, [0x81]), readOf(high)]);
    expect([word, fieldOf(high, word)]).toEqual([0x81fe0001, 0x81]);
    expect(readOf(table.get('a.ram'), 4)).toEqual(read(0x7100, 4));
    expect(readOf(table.get('fifo'), 9).kind).toBe('readPort');
  });

  test('permissions, widths and sizes hold', () => {
    expect(() => writeOf(table.get('a.b.flag'), [1])).toThrow('cannot be written');
    for (const value of [256, -1, 0.5]) expect(() => writeOf(table.get('a.b.high'), [value])).toThrow('does not fit');
    expect(() => readOf(table.get('a.ram'), 5)).toThrow('holds 4 words');
  });

  test.each([
    ['<node id="a" address="0xZ"/>', 'not a 32-bit number'],
    ['<node id="a" mode="block"/>', 'has no size'],
    ['<node id="a" permission="x"/>', 'unknown permission'],
    ['<node id="a"/><node id="a"/>', 'a is there twice'],
    ['<node address="1"/>', 'no usable id'],
    ['<node id="a" module="file://b.xml"/>', 'another file'],
    ['<node id=a/>', 'Mend the XML'],
  ])('%s is refused with its line', (node, problem) => {
    expect(() => new AddressTable(`<node>\n${node}\n</node>`, 'my.xml')).toThrow(new RegExp(`^my.xml:2: .*${problem}`));
  });
});
