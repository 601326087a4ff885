import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi, type TestContext } from 'vitest';
import { findSwiftShader } from '../dataplane/backends/gpu/vulkan-drivers.js';
import { compiledPath } from '../runtime/paths.js';
import { scratchFolder } from '../test-data.fixture.js';
import { runCommand } from './cli.fixture.js';
import { withOldLibstdcxx, withPretendedGpu } from './preloads.fixture.js';

const PLANES = ['a', 'b', 'c'];

/** Analyses one straight track, on a computer without a desktop session. */
function analyze(backend: string, ...words: string[]): ReturnType<typeof runCommand> {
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
  return runCommand(folder, '--backend', backend, 'analyze', 'telescope', ...inputs, ...words);
}

function needLoader(context: TestContext): void {
  const hasLoader = process.platform === 'linux' && execFileSync('/sbin/ldconfig', ['-p']).includes('libvulkan.so.1');
  context.skip(!hasLoader, 'There is no Vulkan loader; install libvulkan1');
}

/** Leaves the Vulkan loader one driver, whose library is missing. */
function installBrokenDriver(context: TestContext): void {
  needLoader(context);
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
  expect(stdout).toMatch(/WebGPU +This computer has no GPU.*libvulkan_broken\.so/);
  expect(stdout).toMatch(/Vulkan +This computer has no GPU.*libvulkan_broken\.so.*\n +If there is a GPU, install/);
  expect(stderr).toBe('');
});

/** Leaves the Vulkan loader only SwiftShader, so that a GPU of this computer changes nothing. */
function installSwiftShader(context: TestContext): void {
  needLoader(context);
  const manifest = findSwiftShader();
  context.skip(manifest === undefined, 'There is no SwiftShader; install Chromium');
  vi.stubEnv('VK_ICD_FILENAMES', manifest);
}

/** What a new process opens for each choice, with or without low latency. */
function identitiesOf(...requests: [choice: string, isLowLatency: boolean][]): unknown {
  const module = pathToFileURL(compiledPath('main/dataplane/backends/open-backend.js'));
  const script = join(scratchFolder(), 'open.mjs');
  writeFileSync(
    script,
    `import { openBackend } from '${module.href}';
    const opened = [];
    for (const request of ${JSON.stringify(requests)}) opened.push(await openBackend(...request));
    process.stdout.write(JSON.stringify(opened.map(({ identity }) => identity)), () => process.exit());`,
  );
  return JSON.parse(execFileSync(process.execPath, [script], { encoding: 'utf8' }));
}

test('gpu takes WebGPU, but Vulkan for low latency; auto takes no software driver, and says why', (context) => {
  installSwiftShader(context);
  const fallbackReason = 'This computer has no GPU with a working driver.';
  expect(identitiesOf(['gpu', false], ['gpu', true], ['vulkan', false], ['auto', true])).toMatchObject([
    { kind: 'gpu', api: 'webgpu', fallbackReason },
    { kind: 'gpu', api: 'vulkan', fallbackReason },
    { kind: 'gpu', api: 'vulkan' },
    { kind: 'cpu', fallbackReason },
  ]);
});

test('with a GPU, auto takes Vulkan for low latency as its first choice', (context) => {
  installSwiftShader(context);
  withPretendedGpu();
  const vulkan = { kind: 'gpu', api: 'vulkan', adapter: 'SwiftShader', software: false };
  expect(identitiesOf(['auto', true], ['auto', false])).toEqual([
    vulkan,
    { ...vulkan, fallbackReason: 'WebGPU: The driver of SwiftShader lacks something that WebGPU needs.' },
  ]);
});

test('where Dawn cannot load, gpu takes Vulkan, and auto falls back to the CPU with both reasons', (context) => {
  installSwiftShader(context);
  withOldLibstdcxx();
  expect(identitiesOf(['gpu', false], ['auto', false])).toMatchObject([
    { api: 'vulkan', software: true },
    { kind: 'cpu', fallbackReason: expect.stringMatching(/^WebGPU: .*GLIBCXX_3\.4\.30.*Vulkan: .*no GPU/) },
  ]);
});

test('where Dawn cannot load, auto has the GPU through Vulkan, and doctor says so', async (context) => {
  installSwiftShader(context);
  withOldLibstdcxx();
  withPretendedGpu();
  const analysis = await analyze('auto', '--json');
  expect(analysis).toMatchObject({ status: 0, stderr: '' });
  const lack = expect.stringContaining('needs GLIBCXX_3.4.30');
  expect(JSON.parse(analysis.stdout)).toMatchObject({
    backend: 'gpu',
    gpu_api: 'vulkan',
    fallback_reason: lack,
    tracks: 1,
  });
  const findings = JSON.parse((await runCommand(scratchFolder(), 'doctor', '--json')).stdout);
  expect(findings.slice(2, 5)).toMatchObject([
    { check: 'GPU', status: 'ok' },
    { check: 'WebGPU', status: 'warning', text: lack, remedy: expect.stringContaining('AlmaLinux') },
    { check: 'Vulkan', status: 'ok', text: 'SwiftShader' },
  ]);
});
