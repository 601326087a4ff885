import type { Chip } from '../../../common/setup/chip.js';

const BIAS_EXAMPLE = 'bias = { polarity = "negative", working = "60V", max = "80V", max_leakage = "10uA" }';

/** A sensor file without `bias` gives zero for both limits. */
export function lacksBias({ bias }: Chip): boolean {
  return bias.maxV === 0 && bias.maxLeakageA === 0;
}

/** A loaded setup keeps its copy of a chip's file, and a built-in file is not the user's to change. */
export function changingChipFile(plane: string, chip: string, change: string): string {
  return /[./\\]/.test(chip)
    ? `${change} in ${chip} and load the setup anew`
    : `copy ${chip}.toml from Beamdesk's resources folder, ${change} in the copy, and give its path as ${plane}.chip`;
}

export function addingBias(plane: string, chip: string): string {
  return changingChipFile(plane, chip, `put the sensor's own limits on a line like ${BIAS_EXAMPLE}`);
}
