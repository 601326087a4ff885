import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../../common/text/errors.js';
import type { GpuApi } from '../../../../common/trigger/trigger.js';
import { compiledPath } from '../../../runtime/paths.js';
import { driverFailure, type GpuProblem, NO_LOADER } from './problems.js';

// The Vulkan loader reads the process's environment, so a thread that gets here must be started with SHARE_ENV.

/** The best that an API finds. `unloadable`: its own library is at fault, so no other driver would help. */
export type ApiProbe =
  { offer: 'hardware'; problem?: undefined } | { offer: 'software' | 'none' | 'unloadable'; problem: GpuProblem };

/** What the Vulkan drivers that are installed on this computer offer. */
type DriverProbe = Record<GpuApi, ApiProbe>;

/** On the child's standard error, it parts what was said to Vulkan from what was said to Dawn. */
export const END_OF_VULKAN = '-- end of Vulkan --';

const PROBE_TIMEOUT_MS = 60_000;
/** Holds the result for all threads. It is named after the process, because child processes inherit it. */
const KEPT_PROBE = `BEAMDESK_GPU_PROBE_${process.pid}`;
/** Its value while `probeAhead` is at work. */
const UNDER_WAY = 'under way';
const UNDER_WAY_POLL_MS = 2;
const LAVAPIPE_MANIFESTS = 'lvp_icd*';

/**
 * Dawn and the drivers write their objections straight to standard error, and have no switch for it. So they are tried
 * in a child process, once, and this process loads only drivers that are known to work. Only Linux uses Vulkan.
 */
async function probeDrivers(): Promise<DriverProbe | undefined> {
  if (process.platform !== 'linux') return undefined;
  while (process.env[KEPT_PROBE] === UNDER_WAY) await sleep(UNDER_WAY_POLL_MS);
  const kept = process.env[KEPT_PROBE];
  return kept === undefined ? probeAndKeep() : (JSON.parse(kept) as DriverProbe);
}

/** Starts the probe while the program is still loading. Only for the main thread, which outlasts all that wait for it. */
export function probeAhead(): void {
  if (process.platform !== 'linux' || process.env[KEPT_PROBE] !== undefined) return;
  process.env[KEPT_PROBE] = UNDER_WAY;
  void probeAndKeep().finally(() => {
    if (process.env[KEPT_PROBE] === UNDER_WAY) Reflect.deleteProperty(process.env, KEPT_PROBE);
  });
}

async function probeAndKeep(): Promise<DriverProbe> {
  skipDesktopLayer();
  const noLoader: ApiProbe = { offer: 'none', problem: NO_LOADER };
  const { isFinal, ...probe } = lacksLoader()
    ? { isFinal: true, webgpu: noLoader, vulkan: noLoader }
    : await probeInChild();
  if (!isFinal) return probe;
  if (hasHardware(probe)) skipLavapipe();
  process.env[KEPT_PROBE] = JSON.stringify(probe);
  return probe;
}

const hasHardware = ({ webgpu, vulkan }: DriverProbe): boolean => [webgpu.offer, vulkan.offer].includes('hardware');

/** Makes ready the driver that an API is to open. Gives the problem if there is none that will do. */
export async function chooseDriver(api: GpuApi, allowSoftware: boolean): Promise<GpuProblem | undefined> {
  const probe = await probeDrivers();
  if (!probe) return undefined;
  const { offer, problem } = probe[api];
  if (!problem || !allowSoftware || offer === 'unloadable') return problem;
  // Both APIs take the same software driver, so that they can work side by side. It must not hide the other's GPU.
  const isSwitched = probe.webgpu.offer !== 'software' && !hasHardware(probe) && switchToSwiftShader();
  return isSwitched || offer === 'software' ? undefined : problem;
}

/** The result is not final if the child gave no answer, and may do so next time. */
function probeInChild(): Promise<DriverProbe & { isFinal: boolean }> {
  const script = compiledPath('main/dataplane/backends/probe.child.js');
  return new Promise((resolve) => {
    execFile(process.execPath, [script], { timeout: PROBE_TIMEOUT_MS, killSignal: 'SIGKILL' }, (error, out, said) => {
      const ending = error?.killed ? 'did not end' : `ended with ${error?.signal ?? `status ${error?.code ?? 0}`}`;
      const unanswered: ApiProbe = { offer: 'none', problem: driverFailure(`the search for a GPU ${ending}`) };
      const [vulkan, webgpu] = (['vulkan', 'webgpu'] as const).map((api) => {
        const answer = new RegExp(`^${api}: (\\{.*\\})$`, 'm').exec(out)?.[1];
        return answer === undefined ? unanswered : (JSON.parse(answer) as ApiProbe);
      });
      const [saidToVulkan, saidToDawn = ''] = said.split(END_OF_VULKAN);
      resolve({
        // A driver that hangs would cost that time again at every run's start, so it is not tried twice.
        isFinal: webgpu !== unanswered || error?.killed === true,
        webgpu: withComplaints(webgpu, saidToDawn),
        vulkan: withComplaints(vulkan, saidToVulkan),
      });
    });
  });
}

function withComplaints(probe: ApiProbe, said: string): ApiProbe {
  if (!probe.problem) return probe;
  // Indented lines only say where in Dawn's source the complaint arose.
  const lines = said.split('\n').filter((line) => /^\S/.test(line));
  const complaints = lines.map((line) =>
    line.replace(/^(\[Vulkan Loader\] )?(warning|error)[ |A-Z]*:\s+|[.\s]+$/gi, ''),
  );
  const all = [...new Set([...complaints, probe.problem.detail ?? ''])].filter((text) => text !== '');
  // These only follow from a complaint before them.
  const causes = all.filter((text) => !/^loader_icd_scan|vkCreateInstance/.test(text));
  const detail = (causes.length > 0 ? causes : all.slice(-1)).join('; ');
  return { ...probe, problem: { ...probe.problem, detail } };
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
function switchToSwiftShader(): boolean {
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
export function findSwiftShader(): string | undefined {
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
