import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { eventually, liveEngine } from '../../control/live-engine.fixture.js';
import { encodeEvent, FLAG, nameHash } from '../../formats/eudaq/event.js';
import { range, tluEvent } from '../../formats/eudaq/eudaq.fixture.js';
import { dataHeader, dataRecord } from '../../formats/fei4/fei4.fixture.js';
import { heartbeat, pixelWord, timepix3Bundle } from '../../formats/timepix3/timepix3.fixture.js';
import { scratchFolder } from '../../test-data.fixture.js';
import { setupWith } from './eudaq.fixture.js';

const TRIGGERS = 40;
const ticksOf = (trigger: number) => 40_000 * (trigger + 1);

/** With a hit in the middle of the matrix, as the next two. */
function alpideEvent(plane: number, trigger: number) {
  const block = Buffer.from('aaaaaaaa 00000000 0000000000000000 a000d04200b0ffff bbbbbbbb'.replaceAll(' ', ''), 'hex');
  block.writeUInt32LE(trigger, 4);
  block.writeUInt32LE(2 * ticksOf(trigger), 8);
  return encodeEvent({ description: `ALPIDE_plane_${plane}`, stream: plane, trigger, blocks: [block] });
}

function usbpixEvent(trigger: number) {
  const words = [...range(16).map(dataHeader), dataRecord(41, 169, 5), 0xf8_0000, trigger];
  const blocks = [new Uint8Array(Uint32Array.from(words).buffer)];
  return encodeEvent({ description: 'USBPIXI4B', stream: nameHash('Producer.usbpix'), blocks });
}

const pixelAt = (trigger: number) => pixelWord(128, 128, ticksOf(trigger));

/** Follows a file of these events to its end. A plane is its name, its chip and perhaps its role. */
async function followed(events: Uint8Array[], planes: string[][], keys = '') {
  const path = join(scratchFolder(), 'run.raw');
  writeFileSync(path, Buffer.concat(events));
  const sections = planes.map(
    ([name, chip, role], at) =>
      `[planes.${name}]\nchip = "${chip}"\nposition = ["0mm", "0mm", "${30 * at}mm"]\n${role ? `role = "${role}"` : ''}`,
  );
  const device = `kind = "eudaq-file"\npath = ${JSON.stringify(path)}\npatience = "20s"\n${keys}`;
  const daq = await liveEngine({ setup: setupWith(device, sections) });
  await daq.command('take-data');
  await eventually(async () => (await daq.snapshot()).acquisition?.sources[0].recorded).toBe(events.length);
  const { summary, conditions } = (await daq.stop()).acquisition;
  const duts = summary.planes.filter(({ isDut }) => isDut);
  const efficiencies = duts.map(({ efficiency }) => `${efficiency.matched} of ${efficiency.total}`);
  return { tracks: summary.tracks, efficiencies, alarms: conditions.map(({ code, subject }) => `${code}/${subject}`) };
}

const alpides = range(3).map((plane) => [`ALPIDE_${plane}`, 'alpide']);
const telescopeEvents = (trigger: number) => [
  tluEvent(trigger, 25 * ticksOf(trigger)),
  ...range(3).map((plane) => alpideEvent(plane, trigger)),
];
const collected = (subEvents: Uint8Array[]) => encodeEvent({ description: 'All', flags: FLAG.container, subEvents });

it.for([
  ['as they come', (events: Uint8Array[]) => events],
  ['from a collector', (events: Uint8Array[]) => [collected(events)]],
] as const)('tracks ALPIDE, FE-I4 and Timepix3 events %s, and judges the last from its T0 on', async ([, packed]) => {
  const stream = nameHash('Producer.timepix');
  const events = range(TRIGGERS).flatMap((trigger) =>
    packed([
      ...telescopeEvents(trigger),
      usbpixEvent(trigger),
      timepix3Bundle(stream, [
        ...(trigger === 20 ? heartbeat(ticksOf(trigger)) : []),
        ...(trigger % 4 === 1 ? [] : [pixelAt(trigger)]),
      ]),
    ]),
  );
  expect(await followed(events, [...alpides, ['fe', 'fei4', 'dut'], ['tpx', 'timepix3', 'dut']])).toEqual({
    tracks: TRIGGERS,
    efficiencies: ['40 of 40', '15 of 20'],
    alarms: [],
  });
});

it('tracks a telescope of Timepix3 producers without triggers, and names a plane that two of them share', async () => {
  const streams = [0, 1, 2, nameHash('Producer.other')];
  const events = [heartbeat(0), ...range(TRIGGERS).map((trigger) => [pixelAt(trigger)])].flatMap((words) =>
    streams.map((stream) => timepix3Bundle(stream, words)),
  );
  const planes = range(3).map((id) => [`p${id}`, 'timepix3']);
  expect(await followed(events, planes, 'triggerless = true')).toMatchObject({
    tracks: TRIGGERS,
    alarms: ['shared-plane/p0'],
  });
});
