import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi, type TestContext } from 'vitest';
import { scratchFolder } from '../test-data.fixture.js';
import { runCommand } from './cli.fixture.js';

const PLANES = ['a', 'b', 'c'];

/** Analyses one straight track, on a computer without a desktop session. */
function analyze(backend: string): ReturnType<typeof runCommand> {
  vi.stubEnv('XDG_RUNTIME_DIR', undefined);
  vi.stubEnv('NODEVICE_SELECT', undefined);
  const folder = scratchFolder();
  const planes = PLANES.map(
    (name, index) => `[${name}]
type = "demo"
number_of_pixels = 64, 64
pixel_pitch = 50um, 50um
position = 0mm, 0mm, ${20 * index}mm
material_budget = 0.0005
role = "${index === 0 ? 'reference' : 'none'}"
`,
  );
  writeFileSync(join(folder, 'planes.geo'), planes.join('\n'));
  writeFileSync(
    join(folder, 'hits.csv'),
    `event,plane,column,row\n${PLANES.map((name) => `0,${name},23,45\n`).join('')}`,
  );
  const inputs = ['--geometry', 'planes.geo', '--momentum', '5GeV', 'hits.csv'];
  return runCommand(folder, '--backend', backend, 'analyze', 'telescope', ...inputs);
}

/** Leaves the Vulkan loader one driver, whose library is missing. */
function installBrokenDriver(context: TestContext): void {
  const hasLoader = process.platform === 'linux' && execFileSync('/sbin/ldconfig', ['-p']).includes('libvulkan.so.1');
  context.skip(!hasLoader, 'There is no Vulkan loader; install libvulkan1');
  const manifest = join(scratchFolder(), 'broken_icd.json');
  const driver = { library_path: 'libvulkan_broken.so', api_version: '1.3.0' };
  writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.0', ICD: driver }));
  vi.stubEnv('VK_ICD_FILENAMES', manifest);
}

test.each(['auto', 'gpu'])("the back end %s prints nothing of this computer's drivers", async (backend) => {
  vi.stubEnv('VK_ICD_FILENAMES', undefined);
  expect(await analyze(backend)).toMatchObject({ status: 0, stderr: '' });
});

test('a broken driver leaves a good run quiet', async (context) => {
  installBrokenDriver(context);
  expect(await analyze('auto')).toMatchObject({ status: 0, stderr: '' });
});

test('a broken driver is named to whoever asks for a GPU, and by doctor', async (context) => {
  installBrokenDriver(context);
  // Hides Chromium, whose software driver would step in.
  vi.stubEnv('PATH', '');
  vi.stubEnv('BEAMDESK_CHROMIUM', undefined);
  expect(await analyze('gpu')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^[^\n]*finds no adapter.*libvulkan_broken\.so.*\n$/),
  });
  const { stdout, stderr } = await runCommand(scratchFolder(), 'doctor');
  expect(stdout).toMatch(/GPU +None.*libvulkan_broken\.so/);
  expect(stderr).toBe('');
});
