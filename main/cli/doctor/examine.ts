import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { statfsSync } from 'node:fs';
import { createServer, isIPv6 } from 'node:net';
import { availableParallelism } from 'node:os';
import Database from 'better-sqlite3';
import { messageOf } from '../../../common/text/errors.js';
import { recordingSettingsSchema, type Setup } from '../../../common/setup/setup.js';
import { isOwned } from '../../api/ownership.js';
import { interfaceAddresses } from '../../api/remote/entrance.js';
import { readRemoteSettings } from '../../api/remote/settings-file.js';
import { dataLinkOf } from '../../setup/setup-tables.js';
import type { CampaignFolder } from '../../campaign/store/campaign-folder.js';
import { hasNativeSockets } from '../../dataplane/sockets/native-socket.js';
import { loadKoffi } from '../../runtime/native.js';
import { softwareVersion } from '../../runtime/version.js';
import {
  diskFinding,
  type Finding,
  ok,
  portFinding,
  socketBufferFinding,
  socketsFinding,
  WANTED_SOCKET_BUFFER_B,
  type WantedPort,
} from './findings.js';
import { gpuFindings } from './gpu-findings.js';

function sqliteFinding(): Finding {
  try {
    new Database(':memory:').close();
    return ok('SQLite', 'The addon loads');
  } catch (error) {
    const remedy = 'Run "npm rebuild better-sqlite3" with this Node. It may need Python 3, make and a C++ compiler.';
    return { check: 'SQLite', status: 'error', text: messageOf(error).split('\n')[0], remedy };
  }
}

/** Asks for less and less, because macOS refuses what is too much. */
async function grantedSocketBufferB(): Promise<number> {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  for (let bytes = WANTED_SOCKET_BUFFER_B; bytes >= 2 ** 16; bytes /= 2) {
    try {
      socket.setRecvBufferSize(bytes);
      break;
    } catch {
      continue;
    }
  }
  // Linux reports twice what it grants.
  const grantedB = socket.getRecvBufferSize() / (process.platform === 'linux' ? 2 : 1);
  socket.close();
  return grantedB;
}

async function bindingError({ protocol, host, port }: WantedPort): Promise<string | null> {
  const socket =
    protocol === 'UDP'
      ? createSocket(isIPv6(host) ? 'udp6' : 'udp4').bind(port, host)
      : createServer().listen(port, host);
  const code = await once(socket, 'listening').then(
    () => null,
    (error: NodeJS.ErrnoException) => error.code ?? error.message,
  );
  await new Promise<void>((resolve) => socket.close(() => resolve()));
  return code;
}

function dataPorts(setup: Setup): WantedPort[] {
  return setup.devices.flatMap((device): WantedPort[] => {
    const link = dataLinkOf(device, setup);
    if (!link) return [];
    return [
      {
        user: `the data of ${device.name}`,
        protocol: 'inlet' in link.transport ? 'TCP' : 'UDP',
        host: link.host,
        port: link.port,
      },
    ];
  });
}

function watchersPorts(folder: CampaignFolder): WantedPort[] {
  try {
    const { sharing } = readRemoteSettings(folder);
    if (!sharing) return [];
    const host = interfaceAddresses().get(sharing.interface) ?? sharing.interface;
    return [{ user: 'watchers', protocol: 'TCP', host, port: sharing.port }];
  } catch {
    // The engine opens no port either if its settings are damaged.
    return [];
  }
}

/** Looks at this computer only: it binds ports for a moment, and sends nothing. */
export async function examine(folder: CampaignFolder, setup: Setup | undefined): Promise<Finding[]> {
  const { platform, arch, version } = process;
  const sqlite = sqliteFinding();
  const { bavail, bsize, type } = statfsSync(folder.root);
  const { diskReserveB } = setup?.recording ?? recordingSettingsSchema.parse({});
  const findings = [
    ok(
      'Software',
      `Beamdesk ${softwareVersion}, Node ${version}, ${platform} ${arch}, ${availableParallelism()} cores`,
    ),
    sqlite,
    ...(await gpuFindings()),
    socketsFinding(hasNativeSockets(), platform, loadKoffi() !== undefined),
    socketBufferFinding(await grantedSocketBufferB(), platform),
    diskFinding(folder.root, { freeB: bavail * bsize, type }, diskReserveB),
    ok('Interfaces', [...interfaceAddresses()].map(([name, address]) => `${name} ${address}`).join(', ')),
  ];
  const hasEngine = sqlite.status === 'ok' && isOwned(folder);
  const ownPort: WantedPort = { user: 'the console', protocol: 'TCP', host: '127.0.0.1', port: 0 };
  for (const wanted of [ownPort, ...watchersPorts(folder), ...(setup ? dataPorts(setup) : [])]) {
    findings.push(portFinding(wanted, await bindingError(wanted), hasEngine));
  }
  return findings;
}
