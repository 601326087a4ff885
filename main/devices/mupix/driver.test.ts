import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { InputError } from '../../../common/text/errors.js';
import { IpbusTarget } from '../../protocols/ipbus/target.js';
import { MupixReadout } from './driver.js';
import { mupixReadoutKind } from './kind.js';
import { setupOfChips } from './readout.fixture.js';
import { readoutSettingsSchema } from './settings.js';

const tableXml = readFileSync('resources/address-tables/mupix-readout.xml', 'utf8');
const newChip = (pixels) => ({ words: new Map([[0x101, 1]]), pixels: Buffer.alloc(pixels), isDeaf: false });

/** The documented map by its bare addresses, so that the address table is tested too. */
class Board {
  words = new Map<number, number>();
  chips = [newChip(1280), newChip(64_000)];
  writes: number[] = [];
  flushPolls = 0;
  readonly target = new IpbusTarget(this);

  read(address) {
    const chip = this.chips[this.words.get(0x100) ?? 0];
    if (address <= 2) return [0x4d555058, 1, 2][address];
    if (address === 0x12) return this.words.get(0x11) || Number(this.flushPolls-- > 0);
    if (address >= 0x20 && address < 0x30) return this.flushPolls < 0 ? address - 0x20 + 100 : 0;
    if (address === 0x10a) return crc32(chip.pixels);
    return (address > 0x100 ? chip : this).words.get(address) ?? 0;
  }

  write(address, value) {
    if (address !== 0x3 && address !== 0x100) this.writes.push(address);
    const chip = this.chips[this.words.get(0x100) ?? 0];
    if (address === 0x11 && value) this.flushPolls = 3;
    if (address > 0x100 && chip.isDeaf) return true;
    if (address === 0x109) {
      chip.pixels.writeUInt32LE(value, 4 * chip.words.get(0x108));
      chip.words.set(0x108, chip.words.get(0x108) + 1);
    } else (address > 0x100 ? chip : this).words.set(address, value);
    return true;
  }

  powerCycle() {
    this.words.clear();
    this.chips = [newChip(1280), newChip(64_000)];
    this.target.reset();
  }
}

async function connected(setup = setupOfChips(['mupix7', 'mupix10']), settings = {}, addressOffset = 0) {
  const board = new Board();
  const moved = new IpbusTarget({
    read: (at) => board.read(at - addressOffset),
    write: (at, value) => board.write(at - addressOffset, value),
  });
  const socket = createSocket('udp4', (request, { port }) => {
    const reply = (addressOffset ? moved : board.target).handle(request);
    if (reply) socket.send(reply, port, '127.0.0.1');
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  setup.planes[0].chipMask = [33];
  setup.planes[1].trims = Array.from({ length: 64_000 }, (_, pixel) => pixel % 8);
  const device = {
    name: 'readout',
    kind: 'mupix-readout',
    settings: readoutSettingsSchema.parse({ port: socket.address().port, replyTimeoutS: 0.1, ...settings }),
  };
  const driver = new MupixReadout(device, setup);
  onTestFinished(async () => {
    await driver.disconnect();
    socket.close();
  });
  await driver.connect();
  return { board, driver, setup };
}

const codes = ({ conditions }) => conditions.map(({ code, subject }) => `${code} ${subject}`);
const entry = (list, path) => list.find((item) => item.path === path);

test('connecting and polling change nothing; configuring sets codes, masks and trims', async () => {
  const { board, driver, setup } = await connected();
  expect(entry((await driver.poll()).values, 'p0.threshold')).toMatchObject({
    requested: 0.73,
    applied: null,
    readBack: 0,
  });
  expect(board.writes).toEqual([]);
  setup.planes[1].thresholdV = 1.3;
  await driver.configure(setup);
  expect([board.chips[0].words.get(0x104), board.chips[0].words.get(0x140), board.chips[0].pixels[33]]).toEqual([
    5840, 20, 0x80,
  ]);
  expect([...board.chips[1].pixels]).toEqual(setup.planes[1].trims);
  const report = await driver.poll();
  expect(entry(report.values, 'p1.threshold')).toMatchObject({
    requested: 1.3,
    applied: 1.302,
    readBack: 1.302,
    code: 186,
  });
  expect([report.conditions, report.objections, await driver.verify()]).toEqual([[], [], false]);
});

test('apply writes only what changed', async () => {
  const { board, driver, setup } = await connected();
  await driver.configure(setup);
  board.writes = [];
  setup.planes[0].thresholdV = 0.74;
  await driver.apply(setup);
  expect(board.writes.filter((address) => address > 0x100)).toEqual([0x104]);
});

test.each([
  [{ thresholdV: 2 }, 'p1.threshold'],
  [{ baselineV: NaN }, 'p1.baseline'],
  [{ dacs: { VNPix: 64 } }, 'p1.dacs.VNPix'],
  [{ trims: [1] }, 'p1.trims'],
  [{ trims: new Array(64_000).fill(8) }, 'p1.trims'],
  [{ chipMask: [64_000] }, 'p1.chip_mask'],
])('a bad setting is refused before anything is written (%#)', async (change, place) => {
  const { board, driver, setup } = await connected();
  Object.assign(setup.planes[1], change);
  await expect(driver.configure(setup)).rejects.toMatchObject({ name: 'InputError', place });
  expect(board.writes).toEqual([]);
});

test('a run gets its number and destination first, and its counts are read after the flush', async () => {
  const { board, driver, setup } = await connected();
  await driver.configure(setup);
  await driver.start({ run: 42, dataPort: 6000 });
  expect([0x10, 0x13, 0x40, 0x41].map((address) => board.words.get(address))).toEqual([42, 2, 0x7f000001, 6000]);
  expect(board.writes.at(-1)).toBe(0x11);
  expect(await driver.stop()).toEqual({ p0: 100, p1: 101, scintillators: 102 });
});

test('a board that was left running is stopped before it is configured', async () => {
  const { board, driver, setup } = await connected();
  board.words.set(0x11, 1);
  await driver.configure(setup);
  expect([board.writes[0], board.words.get(0x11)]).toEqual([0x11, 0]);
});

test('a board that loses power in a run gets its masks back, and its counts are not believed', async () => {
  const { board, driver, setup } = await connected();
  await driver.configure(setup);
  await driver.start({ run: 7, dataPort: 6000 });
  board.powerCycle();
  expect(codes(await driver.poll())).toEqual([
    'settings-restored p0',
    'settings-restored p1',
    'readout-stopped readout',
  ]);
  expect(board.chips[0].pixels[33]).toBe(0x80);
  expect(await driver.stop()).toEqual({});
  await driver.start({ run: 8, dataPort: 6000 });
  expect(codes(await driver.poll())).toEqual([]);
});

test('a chip that does not take its settings is named until it does', async () => {
  const { board, driver, setup } = await connected();
  board.chips[0].isDeaf = true;
  await expect(driver.configure(setup)).rejects.toThrow(/p0 does not hold its threshold.*mask and trims/);
  board.chips[0].words.set(0x101, 0);
  await driver.configure(setup);
  // Its low voltage may still be off: that holds up a start, but is no alarm.
  expect(await driver.poll()).toMatchObject({ conditions: [], objections: { length: 2 } });
  await driver.start({ run: 1, dataPort: 6000 });
  const report = await driver.poll();
  expect(codes(report)).toEqual(['link-unlocked p0', 'settings-lost p0']);
  expect([report.objections.length, entry(report.values, 'p0.chip_mask').readBack]).toEqual([2, null]);
  board.chips[0] = newChip(1280);
  expect(await driver.verify()).toBe(true);
  expect(codes(await driver.poll())).toEqual(['settings-restored p0']);
});

test('rates follow the board clock across the wraps of clock and counters', async () => {
  const { board, driver } = await connected();
  const set = (clockNs: bigint, count: number) => {
    board.words.set(0x4, Number(clockNs & 0xffffffffn)).set(0x5, Number(clockNs >> 32n));
    board.words.set(0x52, count >>> 0);
    board.chips[1].words.set(0x102, (3 * count) >>> 0).set(0x101, ((count << 8) | 1) >>> 0);
  };
  set(2n ** 64n - 1001n, -100);
  expect(entry((await driver.poll()).readings, 'p1.hit_rate').value).toBeNull();
  set(2_000_000_000n - 1001n, 900);
  const report = await driver.poll();
  const rates = ['readout.coincidence_rate', 'p1.hit_rate', 'p1.link_error_rate'].map(
    (path) => entry(report.readings, path).value,
  );
  expect([rates, codes(report)]).toEqual([[500, 1500, 500], ['link-errors p1']]);
});

test('a link without lock has no hit rate, whatever its counter does', async () => {
  const { board, driver } = await connected();
  const rateAfter = async (seconds: number, isLocked: boolean) => {
    board.words.set(0x4, seconds * 1e9);
    board.chips[0].words.set(0x102, 900 * seconds).set(0x101, Number(isLocked));
    return entry((await driver.poll()).readings, 'p0.hit_rate').value;
  };
  const ratesHz = [];
  for (const [second, isLocked] of [true, true, false, true, true].entries())
    ratesHz.push(await rateAfter(second, isLocked));
  expect(ratesHz).toEqual([null, 900, null, null, 900]);
});

test('the pulser is given its pixel and period before its count', async () => {
  const { board, driver } = await connected();
  await expect(driver.pulse('p0', { count: 5, periodNs: 1e4, pixel: 1280 })).rejects.toThrow(InputError);
  await driver.pulse('p1', { count: 100, periodNs: 1e4, pixel: 1280 });
  expect([board.writes, await driver.pulsesToCome('p1')]).toEqual([[0x110, 0x111, 0x112], 100]);
});

test("a user's address table moves the registers, and one that lacks a node is refused", async () => {
  const setup = setupOfChips(['mupix7', 'mupix10']);
  setup.files = {
    'my.xml': tableXml.replace('id="mupix_readout"', 'address="0x10000"'),
    'bad.xml': tableXml.replace('"busy"', '"bussy"'),
  };
  const { board, driver } = await connected(setup, { addressTable: 'my.xml' }, 0x10000);
  await driver.configure(setup);
  expect(board.chips[0].words.get(0x104)).toBe(5840);
  const device = {
    name: 'readout',
    kind: 'mupix-readout',
    settings: readoutSettingsSchema.parse({ addressTable: 'bad.xml' }),
  };
  expect(mupixReadoutKind.check(device, setup)).toEqual([
    { key: 'addressTable', problem: 'bad.xml: it has no node run.busy', remedy: 'Add it, or rename run.bussy' },
  ]);
});
