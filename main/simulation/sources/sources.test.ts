import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sourceLagOf } from '../../../common/devices/source-lag.js';
import { PacketSourceDevice } from '../../devices/sources/packet-source.js';
import { tel62Schema } from '../../devices/sources/settings.js';
import { ScpiInterpreter } from '../../protocols/scpi/interpreter.js';
import { ScpiServer } from '../../protocols/scpi/server.js';
import { loadSetup } from '../../setup/load-setup.js';
import { withParameter } from '../../setup/parameters.js';
import { sourcePort } from './control-ports.js';
import { SourceBank } from './source-bank.js';

const PATIENCE = { timeout: 60_000, interval: 10 };
const MGP_EVENT_COUNT_BYTE = 6;

const setupWith = (changes: Record<string, string>) =>
  Object.entries({ 'simulation.pool_events': '300', 'simulation.spill_off': '0s', ...changes }).reduce(
    (setup, [path, text]) => withParameter(setup, path, text),
    loadSetup('na62-rich'),
  );

async function connectedTo(server: ScpiServer): Promise<PacketSourceDevice> {
  const device = new PacketSourceDevice('jura0', tel62Schema.parse({ port: await server.listen(0), timeoutS: 60 }));
  onTestFinished(() => device.disconnect().then(() => server.close()));
  await device.connect();
  return device;
}

/** One emulated board, its driver and a listener. */
async function board(changes: Record<string, string>) {
  const bank = new SourceBank(setupWith(changes), ['jura0']);
  const packets: Buffer[] = [];
  const socket = createSocket({ type: 'udp4', recvBufferSize: 2 ** 22 }, (bytes) => packets.push(bytes));
  onTestFinished(() => bank.close().then(() => void socket.close()));
  await Promise.all([bank.prepare(), once(socket.bind(0, '127.0.0.1'), 'listening')]);
  const device = await connectedTo(sourcePort(bank, 0, 'tel62'));
  const takeRun = async (): Promise<Buffer[]> => {
    await device.start({ run: 1, dataPort: socket.address().port });
    await vi.waitUntil(() => packets.length >= 5, PATIENCE);
    const { jura0: sent } = await device.stop();
    await vi.waitUntil(() => packets.length >= sent, PATIENCE);
    return packets.splice(0);
  };
  return { bank, takeRun, readings: async () => (await device.poll()).readings };
}

test.each(['false', 'true'])(
  'with low latency %s, a board sends what it counts, and reports its lag',
  async (isLow) => {
    const { bank, takeRun, readings } = await board({ 'trigger.low_latency': isLow, 'trigger.deadline': '100s' });
    expect(sourceLagOf(await readings())).toBeNull();
    const packets = await takeRun();
    expect(packets.reduce((sum, bytes) => sum + bytes[MGP_EVENT_COUNT_BYTE], 0)).toBe(bank.count(0, 'events'));
    const [rate, ...ofRun] = await readings();
    expect([rate.path, ofRun.every(({ isOfRun }) => isOfRun)]).toEqual(['jura0.event_rate', true]);
    const { p50Ms, p99Ms, p999Ms, maxMs, overDeadlinePercent } = sourceLagOf(ofRun);
    expect([0, p50Ms, p99Ms, p999Ms, maxMs].toSorted((a, b) => a - b)).toEqual([0, p50Ms, p99Ms, p999Ms, maxMs]);
    expect([maxMs > 0, overDeadlinePercent]).toEqual([true, 0]);
  },
);

test('a board that is asked for too much counts its lag and the beam that it leaves out', async () => {
  const changes = { 'simulation.beam_rate': '100MHz', 'simulation.pool_events': '1', 'trigger.deadline': '1ms' };
  const bank = new SourceBank(setupWith({ ...changes, 'simulation.packet_period': '1ms' }), ['jura0']);
  onTestFinished(() => bank.close());
  await bank.prepare();
  await bank.change(setupWith(changes), [{ kind: 'lost-packets', share: 1 }]);
  const device = await connectedTo(sourcePort(bank, 0, 'tel62'));
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  onTestFinished(() => void socket.close());
  await once(socket, 'listening');
  await device.start({ run: 1, dataPort: socket.address().port });
  await vi.waitUntil(() => bank.count(0, 'skippedNs') > 0, PATIENCE);
  await device.stop();
  const { maxMs, overDeadlinePercent, skippedS } = sourceLagOf((await device.poll()).readings);
  expect(maxMs).toBeGreaterThanOrEqual(500);
  expect(overDeadlinePercent).toBeGreaterThan(50);
  expect(skippedS).toBeGreaterThan(0);
});

test('the same seed gives the same run, and another one between runs gives other events', async () => {
  const { bank, takeRun } = await board({});
  const [first] = await takeRun();
  expect((await takeRun())[0]).toEqual(first);
  await bank.change(setupWith({ 'simulation.seed': '2' }), []);
  expect((await takeRun())[0]).not.toEqual(first);
});

test('a real board is not asked for its lag', async () => {
  const lines: string[] = [];
  const interpreter = new ScpiInterpreter('CERN,TEL62,7,1', [{ header: ':RUN:RATE', query: () => '5' }]);
  class RealBoard extends ScpiServer {
    protected run(line: string): string | undefined {
      lines.push(line);
      return interpreter.run(line);
    }
  }
  const { readings } = await (await connectedTo(new RealBoard())).poll();
  expect([readings.length, lines.at(-1)]).toEqual([1, 'RUN:RATE?']);
});
