import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../main/test-data.fixture.js';
import { shutDownEngine, startOrRejoinEngine } from './engine-process.js';

test('two shells share one engine, which is a process of its own', async () => {
  vi.stubEnv('BEAMDESK_DATA', scratchFolder());
  vi.stubEnv('BEAMDESK_NODE', process.execPath);
  onTestFinished(shutDownEngine);
  const [first, second] = await Promise.all([startOrRejoinEngine(), startOrRejoinEngine()]);
  expect(second).toEqual(first);
  expect(first.pid).not.toBe(process.pid);
});
