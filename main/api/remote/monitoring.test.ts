import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, setupFile } from '../../control/live-engine.fixture.js';
import { servedCampaign } from '../served-campaign.fixture.js';
import { AlarmWebhook } from './webhook.js';

/** A chat server on loopback, which answers with `statuses` and then with 200. */
async function receiver(statuses = []) {
  const taken = [];
  const server = createServer(async (request, response) => {
    const [message, status] = [await json(request), statuses.shift() ?? 200];
    if (status === 200) taken.push(message);
    response.writeHead(status, { location: '/moved' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { taken, url: `http://127.0.0.1:${server.address().port}/hooks/secret` };
}

async function scrape({ url, token }) {
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  for (const line of lines) expect(line).toMatch(/^beamdesk_\w+(\{(\w+="[^"]*",?)+\})? -?\d[\d.e+-]*$/);
  return Object.fromEntries(
    lines.map((line) => /^beamdesk_(.*) (\S+)$/.exec(line)).map(([, name, value]) => [name, Number(value)]),
  );
}

test('metrics follow a run, and agree with its record', async () => {
  const {
    address,
    client: { api },
  } = await servedCampaign({ backend: 'cpu' });
  await api.setups.load.mutate({ source: { name: setupFile() } });
  const idle = await scrape(address);
  expect(idle).toMatchObject({ 'state{state="unconfigured"}': 1, 'state{state="running"}': 0, recording: 0 });
  expect(idle).not.toHaveProperty('track_rate_hertz');

  await api.control.command.mutate({ command: 'take-data' });
  await eventually(async () => (await scrape(address)).events_total).toBeGreaterThan(0);
  expect(await scrape(address)).toMatchObject({ recording: 1, run_number: 1, 'device_connected{device="hv"}': 1 });
  await api.control.command.mutate({ command: 'stop' });
  const [ended, { acquisition }] = [await scrape(address), await api.runs.get.query({ run: 1 })];
  expect(ended.events_total).toBe(acquisition.trigger.events);
  expect(acquisition.sources).toHaveLength(5);
  for (const { source, sent } of acquisition.sources)
    expect(ended[`source_packets_total{source="${source}",fate="recorded"}`]).toBe(sent);
});

test('the webhook hears an alarm begin and end, and its secret is not shown', async () => {
  let freeB = 1e12;
  const {
    client: { api },
  } = await servedCampaign({ daq: { freeB: () => freeB } });
  const { taken, url } = await receiver([404, 307]);
  await expect(api.remote.webhook.mutate({ url })).rejects.toThrow(/status 404/);
  await expect(api.remote.webhook.mutate({ url })).rejects.toThrow(/status 307/);
  await expect(api.remote.webhook.mutate({ url: 'chat/hook' })).rejects.toThrow(/http:\/\//);
  const status = await api.remote.webhook.mutate({ url });
  await api.control.snapshot.query();
  freeB = 1e6;
  await eventually(() => taken.length).toBe(2);
  freeB = 1e12;
  await eventually(() => taken.map(({ event }) => event)).toEqual(['test', 'raised', 'cleared']);
  expect(taken[1]).toMatchObject({
    text: expect.stringMatching(/SIMULATION.*disk/i),
    alarm: { code: expect.stringMatching(/^disk/) },
  });
  expect(JSON.stringify([status, await api.log.list.query({})])).not.toContain('secret');
});

test('a message is tried again, order is kept, and a loss is reported', async () => {
  const { taken, url } = await receiver([500, 500, 503]);
  const losses = [];
  const alarm = (id, what) => ({
    id,
    code: what,
    what,
    remedy: '',
    severity: 'error',
    run: 7,
    clearedAtMs: null,
    acknowledged: null,
  });
  const alarms = [alarm(1, 'first'), alarm(2, '@all'), alarm(3, 'third')];
  new AlarmWebhook(url, (text) => losses.push(text), [1]).observe({
    alarms,
    atMs: 1,
    mode: 'LIVE',
    setup: { name: 'a' },
  });
  await eventually(() => taken.map(({ alarm }) => alarm.id)).toEqual([2, 3]);
  expect(losses).toEqual([expect.stringMatching(/status 500.*first/)]);
  expect(taken[0].text).not.toContain('@all');
});
