import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Ends inside `[planes.dut]`, at line 21, so that a test can add keys. */
export const SMALL_SETUP = `name = "small"
[pipeline]
kind = "telescope"
[devices.hv]
kind = "keithley-2450"
voltage = "-85V" # agreed with the sensor's owner
[planes.a]
chip = "mupix7"
position = ["0mm", "0mm", "0mm"]
[planes.b]
chip = "mupix7"
position = ["0mm", "0mm", "2cm"]
[planes.c]
chip = "mupix7"
position = ["0mm", "0mm", "60mm"]
[planes.dut]
chip = "mupix7"
role = "dut"
serial = "W3-7"
position = ["0mm", "0mm", "40mm"]
`;

/** A folder with these files, removed after the test. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'beamdesk-setup-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Differs along columns and rows, so that a transposed reading shows. */
export const TRIMS = Array.from({ length: 32 * 40 }, (_, pixel) => ((pixel % 32) + 3 * Math.floor(pixel / 32)) % 16);

export const trimTable = (separator = ',') =>
  [['row', 'column', 'trim'], ...TRIMS.map((trim, pixel) => [Math.floor(pixel / 32), pixel % 32, trim])]
    .map((cells) => cells.join(separator))
    .join('\n');
