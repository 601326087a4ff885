import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { scratchFolder } from '../../test-data.fixture.js';
import { appRouter } from '../router.js';
import { serveCampaign } from '../serve-campaign.js';
import { connect, servedCampaign } from '../served-campaign.fixture.js';
import { MAX_MESSAGE_BYTES } from '../server.js';

/** A second loopback address stands for the laboratory's network; macOS has only one. */
const NAMED = process.platform === 'darwin' ? '127.0.0.1' : '127.0.0.2';
const share = (client, settings = {}, newToken = false) =>
  client.api.remote.share.mutate({ sharing: { interface: NAMED, port: 0, ...settings }, newToken });

async function sharedCampaign(settings = {}) {
  const served = await servedCampaign();
  return { ...served, watch: (await share(served.client, settings)).watch };
}

async function request({ url, token }, path, { headers = {}, ...options } = {}) {
  const authorization = token ? { authorization: `Bearer ${token}` } : {};
  const { request } = url.startsWith('https') ? https : http;
  const sent = request(url, { path, agent: false, headers: { ...authorization, ...headers }, ...options }).end();
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, body: await text(response) };
}

async function restart(folder) {
  const served = await serveCampaign(folder);
  onTestFinished(served.close);
  return connect(served.address);
}

test('a watcher follows the state, and is refused every mutation and every path on the computer', async () => {
  const { watch, client } = await sharedCampaign();
  const { api } = connect(watch);
  expect(await api.engine.info.query()).toMatchObject({ role: 'watcher' });
  expect(await new Promise((onData) => api.control.watch.subscribe(undefined, { onData }))).toMatchObject({
    state: 'unconfigured',
  });
  expect(await api.runs.list.query()).toEqual([]);

  const closed = Object.entries(appRouter._def.procedures).filter(
    ([path, { _def }]) => _def.type === 'mutation' || /^(files\.|drafts\.|remote\.|analysis\.inspect)/.test(path),
  );
  expect(closed.length).toBeGreaterThan(40);
  for (const [path, { _def }] of closed) {
    const route = path.split('.').reduce((parent, name) => parent[name], api);
    const call = _def.type === 'mutation' ? route.mutate() : route.query();
    await expect(call, path).rejects.toMatchObject({ data: { code: 'FORBIDDEN' } });
  }
  for (const [method, path] of [
    ['GET', '/export?what=runs&format=csv'],
    ['POST', '/upload?folder=a&name=b'],
    ['POST', '/coprocessor?pipeline=velo'],
  ]) {
    expect(await request(watch, path, { method })).toMatchObject({
      status: 403,
      body: expect.stringContaining('read-only'),
    });
  }
  expect(await client.api.control.snapshot.query()).toMatchObject({ state: 'unconfigured', holder: null });
});

test('each token opens its own port only', async () => {
  const { watch, address } = await sharedCampaign();
  for (const wrong of [
    { ...watch, token: '' },
    { ...watch, token: address.token },
    { ...address, token: watch.token },
  ]) {
    await expect(connect(wrong).api.engine.info.query()).rejects.toMatchObject({ data: { code: 'UNAUTHORIZED' } });
    for (const path of ['/status', '/metrics', '/histogram']) expect((await request(wrong, path)).status).toBe(401);
  }
  expect(JSON.parse((await request(watch, '/status')).body)).toMatchObject({ mode: 'SIMULATION' });
});

test('the shared port takes its own names, and no foreign Host, Origin or oversized message', async () => {
  const { watch: named } = await sharedCampaign({ names: ['daq.invalid'] });
  expect(named.url).toMatch(/^http:\/\/daq\.invalid:/);
  const watch = { ...named, url: named.url.replace('daq.invalid', NAMED) };
  const statusWith = async (headers) => (await request(watch, '/status', { headers })).status;
  expect(await statusWith({ host: 'daq.invalid:80', origin: 'http://daq.invalid:80' })).toBe(200);
  expect(await statusWith({ host: 'other.invalid' })).toBe(403);
  expect(await statusWith({ origin: 'http://other.invalid' })).toBe(403);

  const socket = new WebSocket(`${watch.url.replace('http', 'ws')}/trpc`);
  await once(socket, 'open');
  socket.send('x'.repeat(MAX_MESSAGE_BYTES + 1));
  expect((await once(socket, 'close'))[0]).toBe(1009);
});

test('no upload or download leads out of the campaign', async () => {
  const { address, folder } = await servedCampaign();
  for (const query of ['folder=..&name=a', 'folder=a&name=..%2F..%2Fb', 'folder=a%5C..&name=b']) {
    expect((await request(address, `/upload?${query}`, { method: 'POST' })).status, query).toBe(400);
  }
  expect((await request(address, '/export?what=hits&format=csv&source=../campaign.sqlite')).status).toBe(400);
  expect(readdirSync(folder.root)).not.toContain('imports');
});

test('the link outlasts a restart, until its token is renewed or sharing ends', async () => {
  const { watch, folder, close } = await sharedCampaign();
  expect(statSync(join(folder.root, 'remote.json')).mode & 0o777).toBe(0o600);
  await close();
  const client = await restart(folder);
  const watcher = connect(watch);
  await watcher.api.engine.info.query();

  const { watch: renewed } = await share(client, { port: Number(new URL(watch.url).port) }, true);
  await expect(watcher.api.engine.info.query()).rejects.toThrow();
  expect([(await request(watch, '/status')).status, (await request(renewed, '/status')).status]).toEqual([401, 200]);
  await client.api.remote.share.mutate({ sharing: null });
  await expect(request(renewed, '/status')).rejects.toThrow(/ECONNREFUSED/);
  expect(readFileSync(folder.log, 'utf8')).not.toContain(watch.token);
});

test.each([
  [
    'copied from another computer',
    (kept) => JSON.stringify({ ...JSON.parse(kept), computer: 'elsewhere.invalid' }),
    null,
  ],
  ['with damaged settings', (kept) => kept.slice(0, 20), expect.stringContaining('remote.json')],
])('a campaign %s opens, and shares nothing', async (_, change, problem) => {
  const { folder, close } = await sharedCampaign();
  await close();
  const path = join(folder.root, 'remote.json');
  writeFileSync(path, change(readFileSync(path, 'utf8')));
  expect(await (await restart(folder)).api.remote.status.query()).toMatchObject({ watch: null, problem });
});

test('settings that cannot work are refused, and the old link goes on working', async () => {
  const { watch, client, address } = await sharedCampaign();
  const takenPort = Number(new URL(address.url).port);
  await expect(share(client, { interface: 'eht0' })).rejects.toThrow(/no interface.*127\.0\.0\.1/);
  await expect(share(client, { interface: '127.0.0.1', port: takenPort })).rejects.toThrow(/another --port/);
  await expect(share(client, { tls: { certificate: 'absent.pem', key: 'absent.pem' } })).rejects.toThrow(/PEM/);
  expect((await request(watch, '/status')).status).toBe(200);
});

test('sharing that cannot be stored leaves no port open', async () => {
  const { watch, client, folder } = await sharedCampaign();
  await client.api.remote.share.mutate({ sharing: null });
  mkdirSync(join(folder.root, 'remote.json.new'));
  await expect(share(client, { port: Number(new URL(watch.url).port) })).rejects.toThrow();
  await expect(request(watch, '/status')).rejects.toThrow(/ECONNREFUSED/);
});

test.skipIf(spawnSync('openssl', ['version']).status !== 0)('with a certificate, only TLS is spoken', async () => {
  const [certificate, key] = ['certificate.pem', 'key.pem'].map((name) => join(scratchFolder(), name));
  const words = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:${NAMED}`;
  execFileSync('openssl', [...words.split(' '), '-out', certificate, '-keyout', key], { stdio: 'ignore' });
  const { watch } = await sharedCampaign({ tls: { certificate, key } });
  const ca = readFileSync(certificate);
  expect((await request(watch, '/status', { ca, headers: { origin: watch.url } })).status).toBe(200);
  const socket = new WebSocket(`${watch.url.replace('http', 'ws')}/trpc`, { ca, origin: watch.url });
  await once(socket, 'open');
  socket.close();
  await expect(request({ ...watch, url: watch.url.replace('https', 'http') }, '/status')).rejects.toThrow();
});
