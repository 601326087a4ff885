import { expect, test } from 'vitest';
import { parseSetup } from './load-setup.js';
import { SMALL_SETUP } from './setup.fixture.js';

const CHOD = 'name = "own"\n[pipeline]\nkind = "chod"\n[devices.slabs]\nkind = "event-source"';
const withDevice = (text: string, keys: string): string => `${text}\n[devices.other]\n${keys}`;

test.each([
  ['chod', CHOD, 'kind = "tel62"\nformat = "m2egp"', 'm2egp', '"rich"'],
  ['chod', CHOD, 'kind = "eudaq-monitor"', 'eudaq', '"telescope"'],
  ['telescope', SMALL_SETUP, 'kind = "event-source"', 'events', '"hit-count" or "chod" or "velo" or "fast-velo"'],
])(
  'the pipeline %s refuses data that it cannot read, and the remedy names those that can (%#)',
  (kind, text, keys, format, readers) => {
    expect(() => parseSetup(withDevice(text, keys))).toThrow(
      `other.kind: the pipeline "${kind}" cannot read this device's data, whose format is "${format}". ` +
        `Remove the device, or use the pipeline ${readers}.`,
    );
  },
);

test("a MuPix board's scintillators can be recorded beside a pipeline that has no planes", () => {
  const { devices } = parseSetup(withDevice(CHOD, 'kind = "mupix-readout"'));
  expect(devices.map(({ kind }) => kind)).toEqual(['event-source', 'mupix-readout']);
});
