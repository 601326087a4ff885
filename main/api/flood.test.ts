import { EventEmitter, once } from 'node:events';
import { createConnection } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { eventually, liveEngine } from '../control/live-engine.fixture.js';
import { LIMITS } from './paced-socket.js';
import { connect, servedCampaign } from './served-campaign.fixture.js';

const QUERIES = 3000;

async function watcherOf({ api }) {
  return (await api.remote.share.mutate({ sharing: { interface: '127.0.0.1', port: 0 } })).watch;
}

async function openSocket({ url, token }) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/trpc?connectionParams=1`);
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ method: 'connectionParams', data: { token } }));
  return socket;
}

test('a watcher that asks 3,000 times and reads nothing is not served ahead, and holds up no ramp-down', async () => {
  const engine = await liveEngine();
  await engine.command('take-data');
  const setups = vi.spyOn(engine.engine.services.setups, 'list');
  // Large answers, so that the system's own socket buffers hold few of them.
  setups.mockReturnValue(['x'.repeat(200_000)]);
  const socket = await openSocket(await watcherOf(engine));
  socket.pause();
  const request = (id) => ({ id, method: 'query', params: { path: 'setups.list' } });
  socket.send(JSON.stringify(Array.from({ length: QUERIES }, (_, id) => request(id))));
  await eventually(() => setups.mock.calls.length).toBeGreaterThan(0);
  expect((await engine.command('ramp-down')).state).toBe('safe');
  expect(setups.mock.calls.length).toBeLessThan(QUERIES / 10);

  // Nothing was refused: the answers come once it reads them.
  setups.mockReturnValue([]);
  const answered = new Set();
  socket.on('message', (message) => answered.add(JSON.parse(String(message)).result.type === 'data' && answered.size));
  socket.resume();
  await eventually(() => answered.size).toBe(QUERIES);
});

test('slow queries run a few at a time, and neither a mutation nor an operator waits for them', async () => {
  const { engine, client, address } = await servedCampaign();
  const asked = [];
  const never = (role) => () => new Promise(() => asked.push(role));
  vi.spyOn(engine.readers.watcher, 'ask').mockImplementation(never('watcher'));
  const watcher = connect(await watcherOf(client));
  for (let count = 0; count < LIMITS.backlog; count++) watcher.api.logbook.report.query().catch(() => {});
  await eventually(() => asked.length).toBe(LIMITS.queries);
  expect((await client.api.logbook.report.query()).title).toContain('Shift');

  vi.spyOn(engine.readers.operator, 'ask').mockImplementation(never('operator'));
  for (let count = 0; count < LIMITS.backlog; count++) client.api.logbook.report.query().catch(() => {});
  await client.api.control.take.mutate({ name: 'shifter' });
  expect((await connect(address).api.control.snapshot.query()).holder.name).toBe('shifter');
  await eventually(() => asked.length).toBe(2 * LIMITS.queries);
});

test('a client that has said goodbye keeps nobody from control while its connection closes', async () => {
  const { client, address } = await servedCampaign();
  const socket = await openSocket(address);
  socket.send(JSON.stringify({ id: 1, method: 'mutation', params: { path: 'control.take', input: {} } }));
  await once(socket, 'message');
  await expect(client.api.control.take.mutate()).rejects.toThrow('holds control');
  // It never reads the engine's goodbye, so the connection stays half open.
  socket.pause();
  socket.close();
  await client.api.control.take.mutate({ name: 'shifter' });
  expect((await client.api.control.snapshot.query()).holder.name).toBe('shifter');
});

test('subscriptions are limited, and one that ends makes room', async () => {
  const { client } = await servedCampaign();
  const subscribe = () =>
    new Promise((resolve, onError) => {
      const subscription = client.api.analysis.watch.subscribe(undefined, {
        onData: () => resolve(subscription),
        onError,
      });
    });
  const [first] = await Promise.all(Array.from({ length: LIMITS.subscriptions }, subscribe));
  await expect(subscribe()).rejects.toMatchObject({ data: { code: 'TOO_MANY_REQUESTS' } });
  first.unsubscribe();
  await subscribe();
});

test('a connection that piles up HTTP requests is closed', async () => {
  const { address, client } = await servedCampaign();
  const { hostname, port, host } = new URL(address.url);
  const socket = createConnection({ host: hostname, port: Number(port) }).on('error', () => {});
  let answers = '';
  socket.on('data', (bytes) => (answers += bytes));
  socket.write(`GET /status HTTP/1.1\r\nHost: ${host}\r\nAuthorization: Bearer ${address.token}\r\n\r\n`.repeat(200));
  await new Promise((resolve) => socket.on('close', resolve));
  expect(answers.split('200 OK').length).toBeLessThan(20);
  expect((await client.api.control.snapshot.query()).state).toBe('unconfigured');
});

test('a client whose last change is carried out after it has left does not keep control', async () => {
  const { api, address, engine, command } = await liveEngine();
  await api.control.release.mutate();
  const writable = new EventEmitter();
  const check = vi
    .spyOn(engine.services.storage, 'refuseUnlessWritable')
    .mockImplementation(() => once(writable, 'now'));
  const socket = await openSocket(address);
  const input = { plane: 'dut', kind: 'analysis', add: [1], reason: 'hot' };
  socket.send(JSON.stringify({ id: 1, method: 'mutation', params: { path: 'masks.edit', input } }));
  await eventually(() => check.mock.calls.length).toBe(1);
  socket.close();
  await once(socket, 'close');
  await api.engine.info.query();
  writable.emit('now');
  await eventually(() => api.masks.history.query({ plane: 'dut' })).toHaveLength(1);
  expect((await command('ramp-down')).state).toBe('safe');
});

test('calls that a client sends without waiting take effect in their order', async () => {
  const { logbook } = (await liveEngine()).api;
  const [, , notes] = await Promise.all([
    logbook.add.mutate({ text: 'Last words' }),
    logbook.sign.mutate({ name: 'next' }),
    logbook.list.query(),
  ]);
  expect(notes).toMatchObject([{ text: 'Last words', author: 'shifter' }]);
});
