import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { simulationRequest } from '../control/analyses/fake-job.fixture.js';
import { scratchFolder } from '../test-data.fixture.js';
import { serveCampaign } from './serve-campaign.js';
import { connect, servedCampaign } from './served-campaign.fixture.js';
import { MAX_MESSAGE_BYTES } from './server.js';

/** Unlike fetch, sends the path and the Host header as given. */
async function request(address, path, headers = {}) {
  const [response] = await once(get(address.url, { path, headers }), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const openSocket = (address, headers = {}) => new WebSocket(`${address.url.replace('http', 'ws')}/trpc`, { headers });

test.each([undefined, '', 'wrong'])('the token %j opens nothing', async (token) => {
  const { address, client, jobs } = await servedCampaign();
  const { analysis } = connect({ ...address, token }).api;
  await expect(analysis.start.mutate(simulationRequest)).rejects.toMatchObject({ data: { code: 'UNAUTHORIZED' } });
  const watchError = await new Promise((onError) => analysis.watch.subscribe(undefined, { onError }));
  expect(watchError).toMatchObject({ data: { code: 'UNAUTHORIZED' } });
  expect(jobs).toEqual([]);

  await client.api.analysis.start.mutate(simulationRequest);
  const path = '/histogram?source=analysis/1&id=all&xBins=1&yBins=1';
  const headers = token === undefined ? {} : { authorization: `Bearer ${token}` };
  expect((await request(address, path, headers)).status).toBe(401);
  expect((await request(address, path, { authorization: `Bearer ${address.token}` })).status).toBe(200);
});

test.each([
  { origin: 'http://other.invalid' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { host: 'other.invalid', origin: 'http://other.invalid' },
])('%j is refused over HTTP and WebSocket', async (headers) => {
  const { address } = await servedCampaign();
  expect((await request(address, '/', headers)).status).toBe(403);
  const [error] = await once(openSocket(address, headers), 'error');
  expect(error.message).toContain('403');
});

test('malformed and oversized messages cost only their own connection', async () => {
  const { address, client } = await servedCampaign();
  const socket = openSocket(address, { origin: address.url });
  await once(socket, 'open');
  socket.send('{not json');
  expect(String((await once(socket, 'message'))[0])).toContain('PARSE_ERROR');
  socket.send('x'.repeat(MAX_MESSAGE_BYTES + 1));
  expect((await once(socket, 'close'))[0]).toBe(1009);
  expect(await client.api.engine.info.query()).toMatchObject({ pid: process.pid });
});

test('the page needs no token, comes with its policy, and gives away nothing beside it', async () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'page'));
  writeFileSync(join(root, 'page/index.html'), 'console');
  writeFileSync(join(root, 'beside.json'), '{}');
  const { address } = await servedCampaign({ pageFolder: join(root, 'page') });
  const page = await request(address, '/');
  expect(page).toMatchObject({ status: 200, body: 'console' });
  expect(page.headers['content-security-policy']).toContain("script-src 'self';");
  for (const path of ['/../beside.json', '/%2e%2e/beside.json', '/..%2fbeside.json', '/absent.js', '//', '/%']) {
    expect((await request(address, path)).status, path).toBe(404);
  }
});

test('a browser may keep the bundle, but neither the page that names it nor a refusal', async () => {
  const pageFolder = scratchFolder();
  mkdirSync(join(pageFolder, 'assets'));
  for (const name of ['index.html', 'assets/index-1a2b.js']) writeFileSync(join(pageFolder, name), '');
  const { address } = await servedCampaign({ pageFolder });
  const cachingOf = async (path) => (await request(address, path)).headers['cache-control'];
  expect(await cachingOf('/assets/index-1a2b.js')).toContain('immutable');
  for (const path of ['/', '/assets/absent.js', '/status']) expect(await cachingOf(path), path).toBe('no-store');
});

test('one engine owns a folder, and only its user can read the token', async () => {
  const { folder, address, client, close } = await servedCampaign();
  expect(address.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(await serveCampaign(folder)).toBeNull();
  expect(JSON.parse(readFileSync(folder.engineAddress, 'utf8'))).toEqual(address);
  expect(statSync(folder.engineAddress).mode & 0o777).toBe(0o600);

  await close();
  expect(existsSync(folder.engineAddress)).toBe(false);
  expect(readFileSync(folder.log, 'utf8')).not.toContain(address.token);
  await expect(client.api.engine.info.query()).rejects.toThrow(/No connection/);
  await expect(connect(address).api.engine.info.query()).rejects.toThrow(/No connection/);
});
