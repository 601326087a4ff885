import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { messageOf } from '../../../../common/text/errors.js';
import { compiledPath } from '../../../runtime/paths.js';

// The Vulkan loader reads the process's environment, so a thread that gets here must be started with SHARE_ENV.

/** What the Vulkan drivers that are installed on this computer offer. */
export interface DriverProbe {
  /** The best adapter that Dawn accepts. */
  adapter: 'hardware' | 'software' | 'none';
  /** What the loader, the drivers and Dawn objected to. May be empty. */
  complaints: string;
}

const PROBE_TIMEOUT_MS = 60_000;
/** Holds the result for all threads. It is named after the process, because child processes inherit it. */
const KEPT_PROBE = `BEAMDESK_GPU_PROBE_${process.pid}`;
const LAVAPIPE_MANIFESTS = 'lvp_icd*';

/**
 * Dawn and the drivers write their objections straight to standard error, and have no switch for it. So they are tried
 * in a child process, once, and this process loads only drivers that are known to work. Only Linux uses Vulkan.
 */
export async function probeDrivers(): Promise<DriverProbe | undefined> {
  if (process.platform !== 'linux') return undefined;
  const kept = process.env[KEPT_PROBE];
  if (kept !== undefined) return JSON.parse(kept) as DriverProbe;
  skipDesktopLayer();
  const { adapter, complaints } = lacksLoader()
    ? ({ adapter: 'none', complaints: 'The Vulkan loader (libvulkan.so.1) is not installed' } as const)
    : await probeInChild();
  if (adapter === undefined) return { adapter: 'none', complaints };
  if (adapter === 'hardware') skipLavapipe();
  process.env[KEPT_PROBE] = JSON.stringify({ adapter, complaints });
  return { adapter, complaints };
}

/** `adapter` is undefined if the child gave no answer. */
function probeInChild(): Promise<{ adapter: DriverProbe['adapter'] | undefined; complaints: string }> {
  const script = compiledPath('main/dataplane/backends/gpu/probe.child.js');
  return new Promise((resolve) => {
    execFile(process.execPath, [script], { timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL' }, (error, out, said) => {
      const adapter = /^adapter: (\w+)$/m.exec(out)?.[1] as DriverProbe['adapter'] | undefined;
      // Indented lines only say where in Dawn's source the complaint arose.
      const lines = said.split('\n').filter((line) => /^\S/.test(line));
      if (!adapter) lines.push(`The search for a GPU ended without an answer (${error?.signal ?? error?.code})`);
      const complaints = new Set(lines.map((line) => line.replace(/^(warning|error): |[.\s]+$/gi, '')));
      // A driver that hangs would cost that time again at every run's start, so it is not tried twice.
      resolve({ adapter: adapter ?? (error?.killed ? 'none' : undefined), complaints: [...complaints].join('; ') });
    });
  });
}

/** Spares the child process. In any doubt the child is asked. */
function lacksLoader(): boolean {
  try {
    process.dlopen({ exports: {} }, 'libvulkan.so.1');
    return false;
  } catch (error) {
    return /^libvulkan\.so\.1: .*No such file/.test(messageOf(error));
  }
}

/** Mesa's layer lists the desktop's GPU first, and complains if there is no desktop. A user may steer it, though. */
function skipDesktopLayer(): void {
  const { XDG_RUNTIME_DIR, MESA_VK_DEVICE_SELECT, DRI_PRIME } = process.env;
  if (!XDG_RUNTIME_DIR && !MESA_VK_DEVICE_SELECT && !DRI_PRIME) process.env.NODEVICE_SELECT = '1';
}

/** Mesa's software driver is of no use beside a GPU, and Dawn complains of its older versions. */
function skipLavapipe(): void {
  const skipped = process.env.VK_LOADER_DRIVERS_DISABLE;
  process.env.VK_LOADER_DRIVERS_DISABLE = skipped ? `${skipped},${LAVAPIPE_MANIFESTS}` : LAVAPIPE_MANIFESTS;
}

/** Makes Chromium's software driver the only driver of this process. Returns whether there is one. */
export function switchToSwiftShader(): boolean {
  const manifest = findSwiftShader();
  if (manifest === undefined) return false;
  process.env.VK_ICD_FILENAMES = manifest;
  preload(join(dirname(manifest), 'libvulkan.so.1'));
  return true;
}

/** Where the system has no Vulkan loader, Dawn finds Chromium's by name once it is in the process. */
function preload(library: string): void {
  const RTLD_NODELETE = 0x1000;
  try {
    process.dlopen({ exports: {} }, library, constants.dlopen.RTLD_LAZY | RTLD_NODELETE);
  } catch {
    // Node always objects that it is no addon; the flag keeps it loaded regardless.
  }
}

/** Chromium ships SwiftShader beside its binary; Debian's launcher script lies apart from both. */
function findSwiftShader(): string | undefined {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  return [process.env.BEAMDESK_CHROMIUM ?? '', ...onPath]
    .filter((path) => existsSync(path))
    .map((path) => dirname(realpathSync(path)))
    .flatMap((folder) => [folder, join(folder, '../lib/chromium'), join(folder, '../lib64/chromium-browser')])
    .map((folder) => join(folder, 'vk_swiftshader_icd.json'))
    .find((path) => existsSync(path));
}
