import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { messageOf } from '../../../../common/text/errors.js';
import { compiledPath } from '../../../runtime/paths.js';

// The Vulkan loader reads the process's environment, so a thread that gets here must be started with SHARE_ENV.

type AdapterKind = 'hardware' | 'software' | 'none';

/** What the Vulkan drivers that are installed on this computer offer. */
export interface DriverProbe {
  /** The best adapter that Dawn accepts. */
  adapter: AdapterKind;
  /** What the loader, the drivers and Dawn objected to. May be empty. */
  complaints: string;
  /** The best adapter for the Vulkan back end, or else why there is none. */
  vulkan: { adapter: AdapterKind; problem: string };
}

const NO_LOADER = 'The Vulkan loader (libvulkan.so.1) is not installed';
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
  const { isFinal, ...probe } = lacksLoader()
    ? ({
        isFinal: true,
        adapter: 'none',
        complaints: NO_LOADER,
        vulkan: { adapter: 'none', problem: NO_LOADER },
      } as const)
    : await probeInChild();
  if (!isFinal) return probe;
  if (probe.adapter === 'hardware' || probe.vulkan.adapter === 'hardware') skipLavapipe();
  process.env[KEPT_PROBE] = JSON.stringify(probe);
  return probe;
}

/** The result is not final if the child gave no answer, and may do so next time. */
function probeInChild(): Promise<DriverProbe & { isFinal: boolean }> {
  const script = compiledPath('main/dataplane/backends/gpu/probe.child.js');
  return new Promise((resolve) => {
    execFile(process.execPath, [script], { timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL' }, (error, out, said) => {
      const adapter = /^adapter: (\w+)$/m.exec(out)?.[1] as AdapterKind | undefined;
      const unanswered = `The search for a GPU ended without an answer (${error?.signal ?? error?.code})`;
      const [, vulkan = 'none', problem = unanswered] = /^vulkan: (\w+) ?(.*)$/m.exec(out) ?? [];
      // Indented lines only say where in Dawn's source the complaint arose.
      const lines = said.split('\n').filter((line) => /^\S/.test(line));
      if (!adapter) lines.push(unanswered);
      const complaints = new Set(lines.map((line) => line.replace(/^(warning|error): |[.\s]+$/gi, '')));
      resolve({
        // A driver that hangs would cost that time again at every run's start, so it is not tried twice.
        isFinal: adapter !== undefined || error?.killed === true,
        adapter: adapter ?? 'none',
        complaints: [...complaints].join('; '),
        vulkan: { adapter: vulkan as AdapterKind, problem },
      });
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
  // Where the system has no Vulkan loader, both back ends find Chromium's by name once it is in the process.
  keepLoaded(join(dirname(manifest), 'libvulkan.so.1'));
  return true;
}

/** Loads a library for as long as the process lasts, if it is there. */
export function keepLoaded(library: string): void {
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
