import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listen } from '../../protocols/eudaq/connection.js';
import { scratchFolder } from '../../test-data.fixture.js';

export const LOOPBACK = '127.0.0.1';

export async function freePort() {
  const probe = await listen('CMD', LOOPBACK, 0, () => 'Not yet');
  await probe.close();
  return probe.port;
}

/** Its full path, in quotes. */
export function savedAs(name: string, text: string) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return JSON.stringify(path);
}

const ADENIUMS = [0, 1, 2].map((z) => `[planes.p${z}]\nchip = "adenium"\nposition = ["0mm", "0mm", "${100 * z}mm"]`);

/** Three Adenium planes or these sections, and a device `eudaq` with these keys. */
export function setupWith(device: string, planes = ADENIUMS) {
  return `name = "test"
[pipeline]
kind = "telescope"
[trigger]
deadline = "60s"
[run]
drain_timeout = "20s"
device_timeout = "30s"
${planes.join('\n')}
[devices.eudaq]
${device}`;
}
