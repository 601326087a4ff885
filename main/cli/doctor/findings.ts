import type { BackendIdentity } from '../../../common/trigger/trigger.js';
import { NO_KOFFI } from '../../dataplane/backends/gpu/problems.js';

export interface Finding {
  check: string;
  /** `warning`: it works, but not at full rate or not for long. `error`: no run can be taken. */
  status: 'ok' | 'warning' | 'error';
  text: string;
  remedy: string | null;
}

export const WANTED_SOCKET_BUFFER_B = 2 ** 26;
/** What macOS grants without a change of settings, and the least that rides out a spill. */
const ENOUGH_SOCKET_BUFFER_B = 2 ** 22;
const COMFORTABLE_DISK_B = 10e9;

/** By the magic numbers of Linux's statfs. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0xff534d42, 'CIFS'],
  [0xfe534d42, 'SMB'],
  [0x5346414f, 'AFS'],
  [0x6b414653, 'AFS'],
  [0x00c36400, 'Ceph'],
]);

export const ok = (check: string, text: string): Finding => ({ check, status: 'ok', text, remedy: null });

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

export function gpuFinding(identity: BackendIdentity | undefined, reason: string): Finding {
  if (identity && !identity.software) return ok('GPU', identity.adapter);
  const found = identity ? `Only the software driver ${identity.adapter}` : 'None';
  const text = `${found}: reconstruction runs on the CPU, at a lower rate. ${reason}`;
  return {
    check: 'GPU',
    status: 'warning',
    text,
    remedy: 'See the lines for WebGPU and Vulkan. One of them is enough.',
  };
}

export function socketsFinding(isNative: boolean, platform: NodeJS.Platform, hasKoffi: boolean): Finding {
  const check = 'Sockets';
  if (isNative) return ok(check, "Read natively, many packets at a time and with the kernel's timestamps");
  const text = "Read through Node, at a lower rate and without the kernel's timestamps";
  if (platform !== 'linux') return ok(check, `${text}, as on every system but Linux`);
  const { reason, remedy } = hasKoffi
    ? { reason: 'Native sockets need glibc, on x64 or arm64', remedy: 'For the highest rates, use such a computer' }
    : NO_KOFFI;
  return { check, status: 'warning', text: `${text}. ${reason}`, remedy: `${remedy}.` };
}

export function socketBufferFinding(grantedB: number, platform: NodeJS.Platform): Finding {
  const [check, text] = ['Socket buffers', `${(grantedB / 2 ** 20).toFixed(1)} MiB for each UDP link`];
  if (grantedB >= ENOUGH_SOCKET_BUFFER_B) return ok(check, text);
  const remedy =
    platform === 'linux'
      ? `Run "sudo sysctl -w net.core.rmem_max=${WANTED_SOCKET_BUFFER_B}", and keep the setting in /etc/sysctl.d.`
      : `Raise the system's limit (macOS: "sudo sysctl -w kern.ipc.maxsockbuf=${2 * ENOUGH_SOCKET_BUFFER_B}").`;
  return { check, status: 'warning', text: `${text}: a burst of packets may be lost`, remedy };
}

export function diskFinding(folder: string, disk: { freeB: number; type: number }, reserveB: number): Finding {
  const [check, text] = ['Disk', `${gigabytes(disk.freeB)} free for ${folder}`];
  const network = NETWORK_FILE_SYSTEMS.get(disk.type >>> 0);
  if (network) {
    const remedy = 'Name a folder on a local disk with --data, and copy it elsewhere afterwards.';
    return { check, status: 'error', text: `${folder} is on ${network}, where the database is not safe`, remedy };
  }
  const remedy = 'Free some space, or name a folder on a larger disk with --data.';
  if (disk.freeB < reserveB) return { check, status: 'error', text: `${text}, less than the reserve`, remedy };
  return disk.freeB < COMFORTABLE_DISK_B ? { check, status: 'warning', text, remedy } : ok(check, text);
}

export interface WantedPort {
  /** Who needs it, and the setting that names it. */
  user: string;
  protocol: 'UDP' | 'TCP';
  host: string;
  port: number;
}

/** `errorCode` is that of binding it. A running engine may hold its own ports. */
export function portFinding(
  { user, protocol, host, port }: WantedPort,
  errorCode: string | null,
  hasEngine: boolean,
): Finding {
  const [check, place] = ['Port', `${protocol} ${host}:${port === 0 ? 'any' : port} for ${user}`];
  if (errorCode === null) return ok(check, `${place} is free`);
  if (errorCode === 'EADDRINUSE' && hasEngine) return ok(check, `${place} is in use, presumably by the running engine`);
  const reasons: Record<string, [string, string]> = {
    EADDRINUSE: ['is in use', `End the program that holds it ("lsof -i :${port}" names it), or choose another port.`],
    EACCES: ['needs privileges', 'Choose a port above 1023.'],
  };
  const [problem, remedy] = reasons[errorCode] ?? [
    `is no address of this computer (${errorCode})`,
    'Bring that interface up, or name one of the addresses under "Interfaces".',
  ];
  return { check, status: 'error', text: `${place} ${problem}`, remedy };
}
