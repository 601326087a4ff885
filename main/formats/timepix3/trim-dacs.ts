import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { textLines } from '../text-file.js';
import { TIMEPIX3 } from './words.js';

/**
 * The pixels that the trim-DAC files in a device's folder mask, by 256 × column + row. After a line of titles, such a
 * file gives each pixel's column, row, trim, mask bit and test-pulse bit.
 */
export function maskedByTrimDacs(folder: string, notes: string[]): Uint8Array {
  const masked = new Uint8Array(TIMEPIX3.columns * TIMEPIX3.rows);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (!entry.name.includes('trimdac') || entry.isDirectory()) continue;
    const path = join(folder, entry.name);
    let [lines, maskCount] = [0, 0];
    for (const { text, place } of textLines(path)) {
      if (lines++ === 0 || text.trim() === '') continue;
      const [column, row, , mask] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d+)/.exec(text)?.slice(1).map(Number) ?? [];
      if (!(column < TIMEPIX3.columns && row < TIMEPIX3.rows)) {
        notes.push(`${place} gives no pixel's column, row, trim and mask. The rest of this file is passed over.`);
        break;
      }
      if (mask === 0) continue;
      masked[TIMEPIX3.rows * column + row] = 1;
      maskCount++;
    }
    if (maskCount > 0) {
      notes.push(
        `${path} masks ${maskCount} pixels. They count as inefficient unless the plane's mask_file has them too.`,
      );
    }
  }
  return masked;
}
