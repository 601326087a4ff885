import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../common/text/errors.js';
import { scratchFolder } from '../test-data.fixture.js';
import type { RemoteService } from './calls.js';
import { compiledPath } from './paths.js';
import { Subprocess } from './subprocess.js';
import { Thread } from './thread.js';

interface Service {
  append(value: number): Float64Array;
  refuse(): never;
  fail(): never;
  hang(): Promise<never>;
  exit(): never;
}

const urlOf = (module: string): string => JSON.stringify(pathToFileURL(compiledPath(module)));

/** Writes a module that offers `Service` in the way that `serving` says. Returns its path, from dist/. */
function serviceModule(serving: string): string {
  const path = join(scratchFolder(), 'service.mjs');
  const source = `
    import { InputError } from ${urlOf('common/text/errors.js')};
    import { serveParent } from ${urlOf('main/runtime/subprocess.js')};
    import { serve } from ${urlOf('main/runtime/thread.js')};
    const values = [];
    const service = {
      append: (value) => (values.push(value), Float64Array.from(values)),
      refuse() { throw new InputError('a.csv, line 3', 'the row is short', 'Add a cell'); },
      fail() { throw new RangeError('out of range'); },
      hang: () => new Promise(() => {}),
      exit: () => process.exit(3),
    };
    ${serving};`;
  writeFileSync(path, source);
  return relative(compiledPath(''), path);
}

type Started = [remote: RemoteService<Service>, end: () => Promise<void>];

function startThread(): Started {
  const thread = new Thread<Service>(serviceModule('serve(service)'));
  onTestFinished(() => thread.terminate());
  return [thread, () => thread.terminate()];
}

function startSubprocess(): Started {
  const child = new Subprocess<Service>(serviceModule('serveParent(service, () => {})'), 'it has ended');
  onTestFinished(() => child.kill());
  return [child, () => child.close()];
}

describe.each([
  ['a thread', startThread, 'its thread has ended'],
  ['a child process', startSubprocess, 'it has ended (3)'],
])('%s', (_, start, deathMessage) => {
  test('takes calls in their order, and keeps typed arrays', async () => {
    const [remote] = start();
    const answers = await Promise.all([5, NaN, 7].map((value) => remote.call('append', value)));
    expect(answers).toEqual([Float64Array.of(5), Float64Array.of(5, NaN), Float64Array.of(5, NaN, 7)]);
  });

  test("tells a fault in the user's input from any other", async () => {
    const [remote] = start();
    const refusal = await remote.call('refuse').catch((error: unknown) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal).toMatchObject({ place: 'a.csv, line 3', problem: 'the row is short', remedy: 'Add a cell' });
    await expect(remote.call('fail')).rejects.toStrictEqual(new Error('out of range'));
  });

  test('rejects waiting and later calls when it dies', async () => {
    const [remote] = start();
    const waiting = await Promise.allSettled([remote.call('hang'), remote.call('exit')]);
    expect(waiting).toEqual(Array(2).fill({ status: 'rejected', reason: new Error(deathMessage) }));
    await expect(remote.call('append', 1)).rejects.toThrow(deathMessage);
  });

  test('leaves no rejection unhandled when it is ended during a call', async () => {
    const onUnhandled = vi.fn();
    process.on('unhandledRejection', onUnhandled);
    onTestFinished(() => void process.off('unhandledRejection', onUnhandled));
    const [remote, end] = start();
    await Promise.all([expect(remote.call('hang')).rejects.toThrow('ended'), end()]);
    await setImmediate();
    expect(onUnhandled).not.toHaveBeenCalled();
  });
});
