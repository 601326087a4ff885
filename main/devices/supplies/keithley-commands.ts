import { parseSetting, parseSwitch } from '../../protocols/scpi/values.js';
import type { Terminals } from './settings.js';

/** A setting that somebody may have left otherwise than a plain voltage source needs it. */
export interface Setting {
  query: string;
  isRight(reply: string): boolean;
  writes: string[];
  /** What is wrong, going on from the supply's name. A setting without one does no harm, and is merely put right. */
  problem?: string;
  /** Writing it to an output that is on would drop the voltage, or make it jump. */
  movesVoltage?: true;
  /** While it is wrong, a reading would move the voltage. It is asked for before every one. */
  guardsReading?: true;
  /** An instrument that does not know the query lacks the feature, and so cannot have been left with it. */
  mayBeAbsent?: true;
}

export interface CommandSet {
  compliance: string;
  /** Its counterpart in a current source. */
  voltageLimit: string;
  /** Answers with voltage and current first. Only while the output is on and every setting with a problem is right. */
  measurement: string;
  offState: string;
  /** Wrong while the instrument sets its own level. */
  sequence: Setting;
  /** In the order in which they are written. */
  settings: Setting[];
  /** A reading can take the source to another level than the programmed one. */
  hasTriggeredLevel: boolean;
  /** The overvoltage protection takes only these levels, or none. */
  protectionStepsV: number[];
  protectionPrefix: string;
}

/** Any longer, and a reading might not come within the link's timeout. */
const LONGEST_DELAY_S = 0.5;
const SAME_LEVEL_V = 0.001;

type Effect = Pick<Setting, 'problem' | 'movesVoltage' | 'guardsReading' | 'mayBeAbsent'>;

const choice = (header: string, word: string, effect: Effect): Setting => ({
  query: `${header}?`,
  isRight: (reply) => reply.replaceAll('"', '').startsWith(word.replaceAll('"', '')),
  writes: [`${header} ${word}`],
  ...effect,
});

const flag = (header: string, isOn: boolean, effect: Effect): Setting => ({
  ...choice(header, isOn ? 'ON' : 'OFF', effect),
  isRight: (reply) => parseSwitch(reply) === isOn,
});

/** An endless count reads as 9.9e37. */
const once = (header: string): Setting => ({
  ...choice(header, '1', { problem: 'is set to take many readings at a time' }),
  isRight: (reply) => Number(reply) === 1,
});

const undelayed = (header: string): Setting => ({
  ...choice(header, '0', { problem: 'is set to delay its readings' }),
  isRight: (reply) => parseSetting(reply) <= LONGEST_DELAY_S,
});

const hasBoth = (reply: string): boolean => reply.includes('VOLT') && reply.includes('CURR');

export const VOLTAGE_SOURCE = choice(':SOUR:FUNC', 'VOLT', {
  problem: 'is on as a current source',
  movesVoltage: true,
  guardsReading: true,
});
const TEXT_REPLIES = choice(':FORM:DATA', 'ASC', { problem: 'is set to send binary readings' });
/** With open sense leads the instrument sees 0 V, and raises its output as far as it can. */
const FOUR_WIRE: Effect = { problem: 'is set to 4-wire sensing', movesVoltage: true };
const OFFSET: Effect = { problem: 'is set to subtract an offset from its readings', mayBeAbsent: true };
const MATH: Effect = { problem: 'is set to apply a formula to its readings', mayBeAbsent: true };
const AVERAGING: Effect = { problem: 'is set to average its readings', mayBeAbsent: true };
const EXTERNAL_TRIGGER: Effect = { problem: 'is set to wait for a trigger' };

export function terminalsSetting(terminals: Terminals): Setting {
  const [word, other] = terminals === 'front' ? ['FRON', 'rear'] : ['REAR', 'front'];
  const problem = `is on at its ${other} terminals, although the setup has the sensor at the ${terminals}`;
  return choice(':ROUT:TERM', word, { problem, movesVoltage: true });
}

/** Zero passes, because it is the default, and the manual does not say what is answered while no level is pending. */
export function triggeredLevel(levelV: number): Setting {
  return {
    ...choice(':SOUR:VOLT:TRIG', levelV.toFixed(3), {
      problem: 'is set to go to another voltage at its next reading',
      guardsReading: true,
      mayBeAbsent: true,
    }),
    isRight: (reply) => [0, levelV].some((rightV) => Math.abs(parseSetting(reply) - rightV) < SAME_LEVEL_V),
  };
}

export const SET_2450: CommandSet = {
  compliance: ':SOUR:VOLT:ILIM',
  voltageLimit: ':SOUR:CURR:VLIM',
  measurement: ':MEAS:CURR? "defbuffer1",SOUR,READ',
  offState: ':OUTP:VOLT:SMOD',
  sequence: {
    query: ':TRIG:STAT?',
    isRight: (reply) => !/^(RUN|WAIT|PAUS)/.test(reply),
    writes: [':ABOR'],
    problem: 'is running a sweep or another trigger model',
    movesVoltage: true,
    guardsReading: true,
  },
  settings: [
    VOLTAGE_SOURCE,
    // Each measure function has its own choice of 2 or 4 wires, and a change of that switches the output off.
    choice(':SENS:FUNC', '"CURR"', {
      problem: 'is not set to measure current',
      movesVoltage: true,
      guardsReading: true,
    }),
    flag(':SENS:CURR:RSEN', false, FOUR_WIRE),
    choice(':SENS:CURR:UNIT', 'AMP', { problem: 'is set to show its current as a resistance or a power' }),
    flag(':SENS:CURR:REL:STAT', false, OFFSET),
    flag(':CALC:CURR:MATH:STAT', false, MATH),
    flag(':SENS:CURR:AVER', false, AVERAGING),
    once(':SENS:COUN'),
    undelayed(':SOUR:VOLT:DEL'),
    TEXT_REPLIES,
    flag(':SOUR:VOLT:READ:BACK', true, {}),
  ],
  hasTriggeredLevel: false,
  protectionStepsV: [2, 5, 10, 20, 40, 60, 80, 100, 120, 140, 160, 180],
  protectionPrefix: 'PROT',
};

/** A 2450 that stands in for a 2400. */
export const SET_2400: CommandSet = {
  compliance: ':SENS:CURR:PROT',
  voltageLimit: ':SENS:VOLT:PROT',
  // Never :MEAS?, which in this command set switches the output on.
  measurement: ':READ?',
  offState: ':OUTP:SMOD',
  sequence: choice(':SOUR:VOLT:MODE', 'FIX', {
    problem: 'is set to run a sweep or a list',
    movesVoltage: true,
    guardsReading: true,
  }),
  settings: [
    // An automatic resistance measurement chooses the source itself.
    { ...VOLTAGE_SOURCE, writes: [':SENS:RES:MODE MAN', ...VOLTAGE_SOURCE.writes] },
    flag(':SYST:RSEN', false, FOUR_WIRE),
    flag(':SOUR:CLE:AUTO', false, {
      problem: 'is set to switch its output off after each reading',
      guardsReading: true,
    }),
    flag(':SENS:RES:OCOM', false, {
      problem: 'is set to offset-compensated ohms, which go to 0 V at each reading',
      guardsReading: true,
      mayBeAbsent: true,
    }),
    once(':ARM:COUN'),
    once(':TRIG:COUN'),
    choice(':ARM:SOUR', 'IMM', EXTERNAL_TRIGGER),
    choice(':TRIG:SOUR', 'IMM', EXTERNAL_TRIGGER),
    undelayed(':TRIG:DEL'),
    undelayed(':SOUR:DEL'),
    flag(':CALC2:NULL:STAT', false, OFFSET),
    flag(':CALC1:STAT', false, MATH),
    flag(':SENS:AVER', false, AVERAGING),
    TEXT_REPLIES,
    { ...choice(':FORM:ELEM', 'VOLT,CURR', { problem: 'is set to send no voltage or no current' }), isRight: hasBoth },
    { query: ':SENS:FUNC?', isRight: hasBoth, writes: [':SENS:FUNC:CONC ON', ':SENS:FUNC "VOLT","CURR"'] },
  ],
  hasTriggeredLevel: true,
  protectionStepsV: [20, 40, 60, 80, 100, 120, 160],
  protectionPrefix: '',
};

export const SET_2410: CommandSet = { ...SET_2400, protectionStepsV: [20, 40, 100, 200, 300, 400, 500] };
