import { type Command, CommandError, numberArgument, switchArgument } from '../../protocols/scpi/interpreter.js';
import { format, FUNCTIONS, RANGE_REACH, type SourceMeter } from './source-meter.js';

export const SOURCE_VOLTAGE = ':SOURce[1]:VOLTage';
export const SENSE_CURRENT = '[:SENSe[1]]:CURRent[:DC]';
export const OFF_STATES = ['NORMal', 'HIMPedance', 'ZERO', 'GUARd'];
/** Stands for a reading in a binary format. */
export const BINARY_BLOCK = '#0\x7f\x01';

const RANGES_V = { 'keithley-2450': [0.02, 0.2, 2, 20, 200], 'keithley-2410': [0.2, 2, 20, 1000] };
const RANGES_A = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1];
/** A current limit cannot be less than this share of a fixed measure range. */
const LEAST_SHARE_OF_RANGE = 1e-3;

function rangeFor(value: number, ranges: number[]): number {
  return ranges.find((range) => Math.abs(value) <= range * RANGE_REACH) ?? Math.max(...ranges);
}

function rangeCommands(meter: SourceMeter, branch: string, key: 'rangeV' | 'rangeA'): Command[] {
  const { output, kind, maxV } = meter;
  const [ranges, max] = key === 'rangeV' ? [RANGES_V[kind], maxV] : [RANGES_A, 1.05];
  const needed = (): number => rangeFor(key === 'rangeV' ? output.settings.levelV : output.currentA, ranges);
  return [
    {
      header: `${branch}:RANGe[:UPPer]`,
      set: ([word]) => {
        const range = rangeFor(numberArgument(word, -max, max), ranges);
        if (key === 'rangeV' && range < needed()) throw new CommandError('-221');
        meter.change({ [key]: range });
      },
      query: () => format(meter.state[key] ?? needed()),
    },
    {
      header: `${branch}:RANGe:AUTO`,
      set: ([word]) => {
        // What is sourced is measured on the source's range.
        if (key === 'rangeA' && meter.state.source === 'CURR') throw new CommandError('823');
        meter.change({ [key]: switchArgument(word) ? undefined : (meter.state[key] ?? needed()) });
      },
      query: () => String(Number(meter.state[key] === undefined)),
    },
  ];
}

/** What both command sets have. They differ in the `compliance` branch. */
export function sharedCommands(meter: SourceMeter, compliance: string): Command[] {
  const { output, kind, maxV } = meter;
  const highestLevelV = (): number => {
    const { rangeV } = meter.state;
    return rangeV === undefined || rangeV === Math.max(...RANGES_V[kind]) ? maxV : rangeV * RANGE_REACH;
  };
  return [
    { header: '*RST', set: () => meter.reset() },
    { header: ':ABORt', set: () => meter.triggerModel.stop() },
    {
      header: ':OUTPut[1][:STATe]',
      set: ([word]) => output.set({ isOn: switchArgument(word) }),
      query: () => String(Number(output.settings.isOn)),
    },
    {
      header: `${SOURCE_VOLTAGE}[:LEVel][:IMMediate][:AMPLitude]`,
      set: ([word]) => {
        if (meter.state.mode !== 'FIX' || meter.triggerModel.isRunning) throw new CommandError('-221');
        output.set({ levelV: numberArgument(word, -highestLevelV(), highestLevelV()) });
      },
      query: () => format(output.settings.levelV),
    },
    {
      header: `${compliance}[:LEVel]`,
      set: ([word]) => {
        const complianceA = numberArgument(word, 1e-9, 1.05);
        if (complianceA < LEAST_SHARE_OF_RANGE * (meter.state.rangeA ?? 0)) throw new CommandError('822');
        output.set({ complianceA });
      },
      query: () => format(output.settings.complianceA),
    },
    {
      // It does not tell of the lower limit that a fixed measure range imposes.
      header: `${compliance}[:LEVel]:TRIPped`,
      query: () => String(Number(output.isLimited && Math.abs(output.currentA) > 0.999 * output.settings.complianceA)),
    },
    meter.choice(':SOURce[1]:FUNCtion[:MODE]', 'source', FUNCTIONS),
    meter.number(':SOURce[1]:CURRent[:LEVel][:IMMediate][:AMPLitude]', 'sourceA', -1.05, 1.05),
    meter.choice(':ROUTe:TERMinals', 'terminals', ['FRONt', 'REAR']),
    meter.choice(':FORMat[:DATA]', 'format', ['ASCii', 'REAL', 'SREal']),
    ...rangeCommands(meter, SOURCE_VOLTAGE, 'rangeV'),
    ...rangeCommands(meter, SENSE_CURRENT, 'rangeA'),
  ];
}
