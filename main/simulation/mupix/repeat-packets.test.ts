import { expect, test } from 'vitest';
import { loadChip } from '../../formats/planes/chips.js';
import { MupixEncoder } from '../../formats/mupix/encoder.js';
import { HEADER, SCINTILLATOR_HIT_WORD, sinceRunStartNs } from '../../formats/mupix/packet.js';
import { MupixUnpacker } from '../../formats/mupix/unpacker.js';
import { delayedPacket, repeatPeriodNs } from './repeat-packets.js';

const layouts = [loadChip('mupix7').hitWord, loadChip('mupix10').hitWord, SCINTILLATOR_HIT_WORD];

test.each([1, 5000])('a packet that is %i periods later holds the same hits, as much later', (periods) => {
  const delayNs = periods * repeatPeriodNs(layouts, 4e6);
  for (const layout of layouts) {
    const packets: Uint8Array[] = [];
    const encoder = new MupixEncoder(0, layout, { run: 1, startClockNs: 2n ** 64n - 5000n }, (bytes) =>
      packets.push(bytes.slice()),
    );
    for (let hit = 0; hit < 100; hit++) encoder.add(hit % 3, 0, 1234 * hit);
    encoder.advance(200_000);
    encoder.flush();
    const timesOf = ({ buffer }: Uint8Array): number[] => {
      const [unpacker, view] = [new MupixUnpacker(), new DataView(buffer)];
      expect(unpacker.unpack(view, 100, 0, layout)).toBe(true);
      const timesNs = unpacker.times.slice(0, 200).filter((_, at) => at % 2 === 0);
      return [sinceRunStartNs(view, HEADER.watermark), ...timesNs];
    };
    expect(timesOf(delayedPacket(packets[0], layout, delayNs))).toEqual(timesOf(packets[0]).map((ns) => ns + delayNs));
  }
});
