import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../main/test-data.fixture.js';
import { lookAtEngine, shutDownEngine, startOrRejoinEngine } from './engine-process.js';
import { commandBesideShell } from './layout.js';

test('shells share one engine, tell its crash from its end, and start it again on the same port', async () => {
  const [command, campaign] = [commandBesideShell({ BEAMDESK_NODE: process.execPath }), scratchFolder()];
  const [first, second] = await Promise.all([1, 2].map(() => startOrRejoinEngine(command, { campaign })));
  onTestFinished(() => shutDownEngine(command, first));
  expect(second).toEqual(first);
  expect(first.pid).not.toBe(process.pid);
  const stateOf = (engine) => expect.poll(() => lookAtEngine(engine), { timeout: 60_000 });
  await stateOf(first).toMatchObject({ state: 'unconfigured' });

  process.kill(first.pid, 'SIGKILL');
  await stateOf(first).toBe('crashed');
  const third = await startOrRejoinEngine(command, { campaign, port: Number(new URL(first.url).port) });
  expect(third.url).toBe(first.url);
  await shutDownEngine(command, third);
  await stateOf(third).toBe('ended');
});
