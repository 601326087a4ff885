import type { ScpiSession } from '../../formats/scpi/client.js';
import { parseSetting, parseSwitch } from '../../formats/scpi/values.js';
import { type CommandSet, type Setting, terminalsSetting, VOLTAGE_SOURCE } from './keithley-commands.js';
import type { OutputPlan } from './output.js';
import type { Terminals } from './settings.js';

/** Few round trips for a serial link, in lines that its input buffer holds. */
const QUERIES_PER_LINE = 10;
/** A range reaches this far beyond its name; the 2410's highest one reaches further. */
const RANGE_REACH = 1.05;
const TOP_RANGE_V = 1000;

/** All that a Keithley tells without being triggered. */
export interface Survey {
  isOn: boolean;
  isCurrentSource: boolean;
  isSequenced: boolean;
  levelV: number;
  complianceA: number;
  terminals: Terminals;
  /** These three are infinite if there is no such limit. A fixed measure range limits the current too. */
  protectionV: number;
  sourceRangeV: number;
  measureRangeA: number;
  wrong: Setting[];
}

async function askAll(session: ScpiSession, queries: string[]): Promise<Map<string, string>> {
  const replies = new Map<string, string>();
  for (let first = 0; first < queries.length; first += QUERIES_PER_LINE) {
    const asked = queries.slice(first, first + QUERIES_PER_LINE);
    const answer = await session.query(asked.join(';'));
    const parts = answer.split(';');
    if (parts.length !== asked.length) throw new Error(`The instrument answered ${asked.join(';')} with ${answer}`);
    asked.forEach((query, index) => replies.set(query, parts[index].trim()));
  }
  return replies;
}

/** The lowest step that lets `voltageV` through. */
export function protectionStepV({ protectionStepsV }: CommandSet, voltageV: number): number {
  return protectionStepsV.find((stepV) => stepV >= voltageV) ?? Infinity;
}

export async function survey(session: ScpiSession, commands: CommandSet, plan: OutputPlan): Promise<Survey> {
  const { sequence, compliance, protectionPrefix } = commands;
  const settings = [...commands.settings, ...(plan.terminals ? [terminalsSetting(plan.terminals)] : [])];
  const basics = {
    isOn: ':OUTP?',
    level: ':SOUR:VOLT:LEV?',
    compliance: `${compliance}?`,
    terminals: ':ROUT:TERM?',
    protection: ':SOUR:VOLT:PROT?',
    sourceRange: ':SOUR:VOLT:RANG?',
    isSourceRangeAutomatic: ':SOUR:VOLT:RANG:AUTO?',
    measureRange: ':SENS:CURR:RANG?',
    isMeasureRangeAutomatic: ':SENS:CURR:RANG:AUTO?',
  };
  // On a line of its own, since the 2450's reply has semicolons in it.
  const isSequenced = !sequence.isRight(await session.query(sequence.query));
  const replies = await askAll(session, [
    ...new Set([...Object.values(basics), ...settings.map(({ query }) => query)]),
  ]);
  const reply = (name: keyof typeof basics): string => replies.get(basics[name])!;
  const protection = reply('protection').replace(protectionPrefix, '');
  const sourceRangeV = parseSwitch(reply('isSourceRangeAutomatic')) ? Infinity : parseSetting(reply('sourceRange'));
  const measureRangeA = parseSwitch(reply('isMeasureRangeAutomatic')) ? Infinity : parseSetting(reply('measureRange'));
  return {
    isOn: parseSwitch(reply('isOn')),
    isCurrentSource: !VOLTAGE_SOURCE.isRight(replies.get(VOLTAGE_SOURCE.query)!),
    isSequenced,
    levelV: parseSetting(reply('level')),
    complianceA: parseSetting(reply('compliance')),
    terminals: reply('terminals').startsWith('REAR') ? 'rear' : 'front',
    protectionV: protection === 'NONE' ? Infinity : protectionStepV(commands, Math.abs(parseSetting(protection))),
    sourceRangeV: sourceRangeV >= TOP_RANGE_V ? Infinity : reachOf(sourceRangeV),
    measureRangeA: reachOf(measureRangeA),
    wrong: [...(isSequenced ? [sequence] : []), ...settings.filter((one) => !one.isRight(replies.get(one.query)!))],
  };
}

/** An instrument may give a range by its name, as 20, or by its reach, as 21. A name has one significant digit. */
function reachOf(range: number): number {
  const isName = Number(range.toPrecision(1)) === range;
  return isName ? range * RANGE_REACH : range;
}
