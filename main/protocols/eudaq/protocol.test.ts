import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleData } from '../../test-data.fixture.js';
import { formatConfiguration, parseConfiguration } from '../../formats/eudaq/configuration.js';
import { damaged, PROPERTY } from '../../formats/eudaq/eudaq.fixture.js';
import { FieldWriter, MalformedBytes } from '../../formats/eudaq/fields.js';
import { encodeStatus, MessageSplitter, parseStatus, type Status } from './messages.js';

const STARTED: Status = { level: 1, state: 'running', message: 'Started', tags: { EventN: '20' } };

function split(bytes: Buffer, chunkBytes: number, messages: Buffer[] = []) {
  const splitter = new MessageSplitter(1000);
  for (let at = 0; at < bytes.length; at += chunkBytes) {
    splitter.push(bytes.subarray(at, at + chunkBytes), (message) => messages.push(message));
  }
  return messages;
}

it.for(['producer', 'collector'])("reads and writes every status that EUDAQ's %s sent", (sender, context) => {
  const wire = readFileSync(sampleData(context, 'eudaq2', `wire-from-${sender}.bin`));
  const [, ...messages] = split(wire, 7);
  const statuses = messages.map(parseStatus);
  expect([...new Set(statuses.map(({ state }) => state))].slice(0, 5)).toEqual([
    'uninitialised',
    'unconfigured',
    'configured',
    'running',
    'stopped',
  ]);
  expect(statuses.map(encodeStatus)).toEqual(messages);
});

it('hands on every message before any damage, in chunks of any size, and fails only with a place', () => {
  const message = new FieldWriter().block(encodeStatus(STARTED)).finish();
  const property = fc.property(
    damaged(Buffer.concat(Array(6).fill(message))),
    fc.integer({ min: 1, max: 99 }),
    ({ bytes, from }, chunkBytes) => {
      const messages: Buffer[] = [];
      try {
        split(bytes, chunkBytes, messages).forEach(parseStatus);
      } catch (error) {
        expect(error).toBeInstanceOf(MalformedBytes);
      }
      const intact = Math.floor(from / message.length);
      expect(messages.slice(0, intact).map(parseStatus)).toEqual(Array(intact).fill(STARTED));
    },
  );
  fc.assert(property, PROPERTY);
});

it('reads a configuration as EUDAQ does', () => {
  const text = `top = 1\r\n# [Producer.old]\n[Producer.a]\n #x = 2\n x=3 ; why\ny = "a;b"\nnonsense\n[Producer.b]\n[Producer.a]\nz = a = b`;
  const sections = [...parseConfiguration(text)].map(([name, keys]) => [name, Object.fromEntries(keys)]);
  expect(sections).toEqual([
    ['', { top: '1' }],
    ['Producer.a', { x: '3', y: 'a;b', z: 'a = b' }],
    ['Producer.b', {}],
  ]);
});

it('passes on any configuration with the values that it read', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab=#;"\' []\n'), maxLength: 60, size: 'max' });
  const property = fc.property(text, (given) => {
    const read = parseConfiguration(given);
    expect(parseConfiguration(formatConfiguration(read))).toEqual(read);
  });
  fc.assert(property, PROPERTY);
});
