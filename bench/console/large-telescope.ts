import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify, type TomlTable } from 'smol-toml';
import { packageRoot } from '../../main/runtime/paths.js';

export const PLANES = 8;

/** Writes an emulated telescope of planes with Mimosa26's 1152 x 576 pixels, and returns its path. */
export function writeLargeTelescope(folder: string): string {
  const chip = parse(readFileSync(join(packageRoot, 'resources/chips/mupix10.toml'), 'utf8'));
  const { time } = chip.hit_word as Record<string, TomlTable>;
  const hitWord = { row: { shift: 0, bits: 10 }, column: { shift: 10, bits: 11 }, time: { ...time, shift: 21 } };
  const large = { ...chip, name: 'large', columns: 1152, rows: 576, pitch: ['18.4um', '18.4um'], hit_word: hitWord };
  writeFileSync(join(folder, 'large.toml'), stringify(large));
  const planes = Array.from({ length: PLANES }, (_, index) => [
    `plane${index}`,
    { chip: 'large.toml', position: ['0mm', '0mm', `${20 * index}mm`] },
  ]);
  const setup = {
    name: 'large-telescope',
    pipeline: { kind: 'telescope', momentum: '120GeV' },
    trigger: { deadline: '60s' },
    run: { device_timeout: '600s', drain_timeout: '10s' },
    simulation: {},
    planes: Object.fromEntries(planes) as TomlTable,
    devices: { readout: { kind: 'mupix-readout' } },
  };
  const path = join(folder, 'large-telescope.toml');
  writeFileSync(path, stringify(setup));
  return path;
}
