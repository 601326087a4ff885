import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { compiledPath } from '../../runtime/paths.js';
import { startEmulators } from './emulator-process.js';
import { presetWith } from '../mupix/rig.fixture.js';

test('refusals cross the process boundary, and calls after the end fail', async () => {
  const emulators = await startEmulators(presetWith());
  onTestFinished(() => emulators.close());
  await expect(emulators.inject({ kind: 'cut-link', device: 'hw' })).rejects.toThrow(InputError);
  await emulators.close();
  await expect(emulators.truth()).rejects.toThrow('The emulators have ended');
});

test('the emulators end when their parent is killed', async () => {
  const moduleUrl = (path: string): string => JSON.stringify(pathToFileURL(compiledPath(path)));
  const script = `
    const { startEmulators } = await import(${moduleUrl('main/simulation/emulators/emulator-process.js')});
    const { loadSetup } = await import(${moduleUrl('main/setup/load-setup.js')});
    console.log(JSON.stringify((await startEmulators(loadSetup('mupix-desy'))).ports));`;
  const parent = spawn(process.execPath, ['--input-type=module', '-e', script]);
  onTestFinished(() => void parent.kill('SIGKILL'));
  expect(String(await once(parent.stdout, 'data'))).toContain('readout');
  parent.kill('SIGKILL');
  // The child shares its parent's standard error, which stays open while either lives.
  await once(parent.stderr.resume(), 'end');
});
