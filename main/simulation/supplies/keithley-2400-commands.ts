import { choiceArgument, type Command, CommandError, numberArgument } from '../../protocols/scpi/interpreter.js';
import { BINARY_BLOCK, OFF_STATES, SENSE_CURRENT, sharedCommands, SOURCE_VOLTAGE } from './keithley-shared-commands.js';
import { format, FUNCTIONS, type SourceMeter } from './source-meter.js';

const ELEMENTS = ['VOLTage', 'CURRent', 'RESistance', 'TIME', 'STATus'];
const SENSE_FUNCTIONS = [...FUNCTIONS, 'RESistance'];
const PROTECTIONS_V = {
  'keithley-2450': [20, 40, 60, 80, 100, 120, 160],
  'keithley-2410': [20, 40, 100, 200, 300, 400, 500],
};
const NOT_A_NUMBER = 9.91e37;
const COMPLIANCE_STATUS_BIT = 8;
const MAX_READINGS = 2500;

function readingOf({ state, output, sensedV }: SourceMeter): string {
  const values: Record<string, number> = {
    // What is sourced but not sensed is reported as programmed.
    VOLT: state.sensed.includes('VOLT') ? sensedV : (state.pointV ?? output.settings.levelV),
    CURR: state.sensed.includes('CURR') ? output.currentA : NOT_A_NUMBER,
    RES: NOT_A_NUMBER,
    TIME: performance.now() / 1000,
    STAT: output.isLimited ? COMPLIANCE_STATUS_BIT : 0,
  };
  return state.elements.map((element) => format(values[element])).join(',');
}

/** Undefined for a fixed source. A staircase is spread over the trigger count. */
function pointOf({ state }: SourceMeter, trigger: number): number | undefined {
  const { mode, listV, sweepStartV, sweepStopV, triggerCount } = state;
  if (mode === 'LIST') return listV[trigger % listV.length];
  return mode === 'SWE' ? sweepStartV + ((sweepStopV - sweepStartV) * trigger) / (triggerCount - 1 || 1) : undefined;
}

/** Runs the trigger model: every point of a sweep is sourced, and auto output-off switches around each. */
function read(meter: SourceMeter): string {
  const { output, state } = meter;
  if (!output.settings.isOn && !state.isAutoOff) throw new CommandError('803');
  // The trigger never comes, and so no reply does.
  if (state.armSource !== 'IMM' || state.triggerSource !== 'IMM') throw new CommandError('-214');
  if (state.armCount * state.triggerCount > MAX_READINGS) throw new CommandError('-221');
  if (state.mode === 'FIX' && state.triggeredV !== undefined) {
    output.set({ levelV: state.triggeredV });
    meter.change({ triggeredV: undefined });
  }
  const readings = Array.from({ length: state.armCount * state.triggerCount }, (_, cycle) => {
    meter.change({ pointV: pointOf(meter, cycle % state.triggerCount) });
    output.set({ isOn: true });
    const reading = readingOf(meter);
    // Offset-compensated ohms take a second measurement with the source at zero.
    if (state.isOffsetCompensated && state.sensed.includes('RES')) meter.change({ pointV: 0 });
    output.set({ isOn: !state.isAutoOff });
    return reading;
  });
  meter.change({ pointV: undefined });
  return state.format === 'ASC' ? readings.join(',') : BINARY_BLOCK;
}

function triggerCommands(meter: SourceMeter): Command[] {
  const { maxV } = meter;
  return [
    meter.choice(`${SOURCE_VOLTAGE}:MODE`, 'mode', ['FIXed', 'LIST', 'SWEep']),
    meter.number(`${SOURCE_VOLTAGE}:STARt`, 'sweepStartV', -maxV, maxV),
    meter.number(`${SOURCE_VOLTAGE}:STOP`, 'sweepStopV', -maxV, maxV),
    {
      header: ':SOURce[1]:LIST:VOLTage',
      set: ([first, ...rest]) =>
        meter.change({ listV: [first, ...rest].map((word) => numberArgument(word, -maxV, maxV)) }),
    },
    {
      header: `${SOURCE_VOLTAGE}[:LEVel]:TRIGgered[:AMPLitude]`,
      set: ([word]) => meter.change({ triggeredV: numberArgument(word, -maxV, maxV) }),
      query: () => format(meter.state.triggeredV ?? meter.output.settings.levelV),
    },
    meter.flag(':SOURce[1]:CLEar:AUTO', 'isAutoOff'),
    meter.number(':SOURce[1]:DELay', 'sourceDelayS', 0, 9999.999),
    meter.number(':ARM[:SEQuence[1]][:LAYer[1]]:COUNt', 'armCount', 1, MAX_READINGS),
    meter.choice(':ARM[:SEQuence[1]][:LAYer[1]]:SOURce', 'armSource', ['IMMediate', 'TLINk', 'MANual', 'BUS']),
    meter.number(':TRIGger[:SEQuence[1]]:COUNt', 'triggerCount', 1, MAX_READINGS),
    meter.choice(':TRIGger[:SEQuence[1]]:SOURce', 'triggerSource', ['IMMediate', 'TLINk']),
    meter.number(':TRIGger[:SEQuence[1]]:DELay', 'triggerDelayS', 0, 999.9999),
  ];
}

/** A value between two steps takes the lower one, and one above the highest takes none. */
function protectionCommand(meter: SourceMeter): Command {
  const { maxV, kind } = meter;
  const stepsV = PROTECTIONS_V[kind];
  return {
    header: `${SOURCE_VOLTAGE}:PROTection[:LEVel]`,
    set: ([word]) => {
      const askedV = /^none$/i.test(word) ? maxV : Math.abs(numberArgument(word, -maxV, maxV));
      const stepV = stepsV.findLast((candidateV) => candidateV <= askedV) ?? stepsV[0];
      meter.change({ protectionV: askedV > Math.max(...stepsV) ? Infinity : stepV });
    },
    query: () => format(Math.min(meter.state.protectionV, maxV)),
  };
}

/** The SCPI of the 2400 series, which a 2450 can be set to as well. */
export function commands2400(meter: SourceMeter): Command[] {
  return [
    ...sharedCommands(meter, `${SENSE_CURRENT}:PROTection`),
    ...triggerCommands(meter),
    protectionCommand(meter),
    meter.number('[:SENSe[1]]:VOLTage[:DC]:PROTection[:LEVel]', 'voltageLimitV', 2e-4, meter.maxV),
    meter.choice(':OUTPut[1]:SMODe', 'offState', OFF_STATES),
    meter.flag(':SYSTem:RSENse', 'isFourWire'),
    meter.choice('[:SENSe[1]]:RESistance:MODE', 'ohmsMode', ['MANual', 'AUTO']),
    meter.flag('[:SENSe[1]]:RESistance:OCOMpensated', 'isOffsetCompensated'),
    meter.flag('[:SENSe[1]]:AVERage[:STATe]', 'isAveraging'),
    meter.flag(':CALCulate[1]:STATe', 'isMathOn'),
    meter.flag(':CALCulate2:NULL:STATe', 'isRelative'),
    meter.flag('[:SENSe[1]]:FUNCtion:CONCurrent', 'isConcurrent'),
    {
      header: '[:SENSe[1]]:FUNCtion[:ON]',
      set: (words) => {
        const { isConcurrent, sensed } = meter.state;
        const named = words.map((word) => choiceArgument(word, SENSE_FUNCTIONS));
        meter.change({ sensed: isConcurrent ? [...new Set([...sensed, ...named])] : named.slice(-1) });
      },
      query: () => meter.state.sensed.map((name) => (name === 'RES' ? '"RES"' : `"${name}:DC"`)).join(','),
    },
    {
      header: ':FORMat:ELEMents[:SENSe[1]]',
      set: (words) => {
        const named = words.map((word) => choiceArgument(word, ELEMENTS));
        const inOrder = ELEMENTS.map((element) => choiceArgument(element, ELEMENTS));
        meter.change({ elements: inOrder.filter((element) => named.includes(element)) });
      },
      query: () => meter.state.elements.join(','),
    },
    { header: ':READ', query: () => read(meter) },
    {
      // In this command set a measurement switches the output on.
      header: ':MEASure[:CURRent[:DC]]',
      query: () => {
        meter.output.set({ isOn: true });
        return read(meter);
      },
    },
    { header: ':SYSTem:LOCal', set: () => undefined },
  ];
}
