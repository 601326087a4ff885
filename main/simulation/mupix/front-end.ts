import { type BiasDac, type Chip, dacVoltageV, thresholdHeightV } from '../../../common/setup/chip.js';

/** What has been written to one chip. All of it is 0 after power-up. */
export interface ChipRegisters {
  threshold: number;
  baseline: number;
  injection: number;
  dacs: Uint32Array;
  /** One byte for each pixel, padded to whole words. */
  pixels: Uint8Array;
}

/** What a chip's registers make of its amplifier and comparator. */
export interface FrontEnd {
  isOn: boolean;
  voltsPerElectron: number;
  noiseV: number;
  /** From the baseline, before dispersion and trims. */
  thresholdV: number;
  trimStepV: number;
  injectionV: number;
  timeWalkNs: number;
  /** How fast a pulse returns to the baseline. */
  dischargeNsPerV: number;
}

const BUILT_IN_V = 0.7;
/** Of the signal at the working bias, this much diffuses in from the undepleted bulk. */
const DIFFUSED_SHARE = 0.2;
const DISCHARGE_NS_PER_ELECTRON = 0.5;

export function frontEndOf(chip: Chip, registers: ChipRegisters): FrontEnd {
  const { response } = chip;
  // A DAC ignores the bits that it does not have.
  const voltageV = (name: 'threshold' | 'baseline' | 'injection'): number =>
    dacVoltageV(chip[name], registers[name] % 2 ** chip[name].bits);
  const relative = (role: BiasDac['role'], unit: (dac: BiasDac) => number = (dac) => dac.default): number => {
    const index = chip.dacs.findIndex((dac) => dac.role === role);
    if (index < 0) return 1;
    return (registers.dacs[index] % 2 ** chip.dacs[index].bits) / Math.max(1, unit(chip.dacs[index]));
  };
  const [amplifier, feedback, comparator] = [relative('amplifier'), relative('feedback'), relative('comparator')];
  const gain = ((2 * amplifier) / (1 + amplifier)) * (5 / (4 + feedback));
  const voltsPerElectron = (gain * response.gainV) / 1000;
  const trimStrength = relative('trim-strength', (dac) => 2 ** dac.bits - 1);
  return {
    isOn: amplifier > 0 && comparator > 0,
    voltsPerElectron,
    noiseV: (Math.sqrt(gain) * response.noiseElectrons * response.gainV) / 1000,
    thresholdV: thresholdHeightV(chip, voltageV('threshold'), voltageV('baseline')),
    trimStepV: (trimStrength * response.trimRangeV) / Math.max(1, 2 ** chip.trimBits - 1),
    injectionV: voltageV('injection') * response.injectionElectronsPerVolt * voltsPerElectron,
    timeWalkNs: response.timeWalkNs / (amplifier * comparator) ** 0.25,
    dischargeNsPerV: DISCHARGE_NS_PER_ELECTRON / voltsPerElectron / Math.max(0.1, feedback),
  };
}

/** Depleted depth and most probable charge at a reverse bias. */
export function depletionOf({ response, bias }: Chip, biasV: number): { depthMm: number; electrons: number } {
  const share = Math.sqrt((Math.max(0, biasV) + BUILT_IN_V) / (bias.workingV + BUILT_IN_V));
  return {
    depthMm: share * response.depletionMm,
    electrons: (DIFFUSED_SHARE + (1 - DIFFUSED_SHARE) * share) * response.signalElectrons,
  };
}
