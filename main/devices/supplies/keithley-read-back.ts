import type { ScpiSession } from '../../protocols/scpi/client.js';
import { parseSetting, parseSwitch } from '../../protocols/scpi/values.js';
import {
  type CommandSet,
  type Setting,
  terminalsSetting,
  triggeredLevel,
  VOLTAGE_SOURCE,
} from './keithley-commands.js';
import type { OutputPlan } from './output.js';
import type { Terminals } from './settings.js';

/** Few round trips for a serial link, in lines that its input buffer holds. */
const QUERIES_PER_LINE = 10;
/** A range reaches this far beyond its name; the 2410's highest one reaches further. */
const RANGE_REACH = 1.05;
const TOP_RANGE_V = 1000;
const READ_BACK_PERIOD_MS = 5000;
const UNDEFINED_HEADER = -113;
const MOST_ERRORS = 100;

const [OUTPUT, LEVEL] = [':OUTP?', ':SOUR:VOLT:LEV?'];
/** What can keep the programmed voltage from the sensor. */
const LIMITS = {
  terminals: ':ROUT:TERM?',
  protection: ':SOUR:VOLT:PROT?',
  sourceRange: ':SOUR:VOLT:RANG?',
  isSourceRangeAutomatic: ':SOUR:VOLT:RANG:AUTO?',
  measureRange: ':SENS:CURR:RANG?',
  isMeasureRangeAutomatic: ':SENS:CURR:RANG:AUTO?',
};

/** All that a Keithley tells without being triggered. */
export interface ReadBack {
  isOn: boolean;
  isCurrentSource: boolean;
  isSequenced: boolean;
  levelV: number;
  complianceA: number;
  terminals: Terminals | undefined;
  /** These three are infinite if there is no such limit. A fixed measure range limits the current too. */
  protectionV: number;
  sourceRangeV: number;
  measureRangeA: number;
  wrong: Setting[];
  /** Why some settings are not known, going on from the supply's name. The limits above may then be missing. */
  doubt: string | undefined;
}

/** The lowest step that lets `voltageV` through. */
export function protectionStepV({ protectionStepsV }: CommandSet, voltageV: number): number {
  return protectionStepsV.find((stepV) => stepV >= voltageV) ?? Infinity;
}

/**
 * Knows a Keithley's settings. Asking for all of them takes half a second on a serial link, so between two full
 * read-backs it asks only for the output's state, and for those settings with which a reading would move the voltage.
 */
export class SettingsReader {
  private replies = new Map<string, string>();
  /** Queries of features that the instrument lacks. */
  private readonly absent = new Set<string>();
  private readAllAtMs = -Infinity;
  private failure: string | undefined;

  constructor(private readonly commands: CommandSet) {}

  get isDue(): boolean {
    return performance.now() - this.readAllAtMs >= READ_BACK_PERIOD_MS;
  }

  get hasFailed(): boolean {
    return this.failure !== undefined;
  }

  expire(): void {
    this.readAllAtMs = -Infinity;
  }

  /** Until the next full read-back, only the output's state is known. */
  fail(reason: string): void {
    [this.replies, this.failure, this.readAllAtMs] = [new Map<string, string>(), reason, performance.now()];
  }

  async readAll(session: ScpiSession, plan: OutputPlan): Promise<ReadBack> {
    this.failure = undefined;
    const settings = this.settingsFor(plan);
    await this.ask(session, [...Object.values(LIMITS), ...settings.map(({ query }) => query)], settings);
    this.readAllAtMs = performance.now();
    return this.findings(plan);
  }

  async readOutput(session: ScpiSession, plan: OutputPlan): Promise<ReadBack> {
    const wasOff = !parseSwitch(this.replies.get(OUTPUT) ?? '1');
    const guards = this.settingsFor(plan).filter(
      ({ guardsReading, query }) => guardsReading && this.replies.has(query),
    );
    await this.ask(
      session,
      guards.map(({ query }) => query),
      guards,
    );
    const found = this.findings(plan);
    // Whoever has switched it on may have set anything else too.
    return wasOff && found.isOn ? this.readAll(session, plan) : found;
  }

  /** The sequence comes last, since the 2450's reply has semicolons in it. Only its first part is kept. */
  private settingsFor({ terminals }: OutputPlan, levelV = 0): Setting[] {
    const { settings, hasTriggeredLevel, sequence } = this.commands;
    return [
      ...settings,
      ...(hasTriggeredLevel ? [triggeredLevel(levelV)] : []),
      ...(terminals ? [terminalsSetting(terminals)] : []),
      sequence,
    ].filter(({ query }) => !this.absent.has(query));
  }

  /** An instrument drops a line from the first query that it refuses. Each begins with a sure one, so a reply comes. */
  private async ask(session: ScpiSession, queries: string[], settings: Setting[]): Promise<void> {
    const waiting = [...new Set([LEVEL, `${this.commands.compliance}?`, VOLTAGE_SOURCE.query, ...queries])];
    for (const query of waiting) this.replies.delete(query);
    while (waiting.length > 0) {
      const line = [OUTPUT, ...waiting.slice(0, QUERIES_PER_LINE - 1)];
      const parts = (await session.query(line.join(';'))).split(';', line.length);
      parts.forEach((part, index) => this.replies.set(line[index], part.trim()));
      waiting.splice(0, parts.length - 1);
      if (parts.length === line.length) continue;
      const refused = waiting.shift()!;
      const isUnknown = (await lastError(session)) === UNDEFINED_HEADER;
      if (isUnknown && settings.some(({ query, mayBeAbsent }) => mayBeAbsent && query === refused))
        this.absent.add(refused);
    }
  }

  private findings(plan: OutputPlan): ReadBack {
    const { commands, replies, failure } = this;
    const needed = (query: string): string => {
      const reply = replies.get(query);
      if (reply === undefined) throw new Error(`The supply does not answer ${query}`);
      return reply;
    };
    const rangeOf = (query: string, isAutomatic: string): number =>
      replies.has(query) && !parseSwitch(replies.get(isAutomatic) ?? '1') ? parseSetting(needed(query)) : Infinity;
    const levelV = parseSetting(needed(LEVEL));
    const settings = this.settingsFor(plan, levelV);
    const wrong = settings.filter((one) => replies.has(one.query) && !one.isRight(needed(one.query)));
    const unanswered = [...Object.values(LIMITS), ...settings.map(({ query }) => query)].find(
      (query) => !replies.has(query),
    );
    const protection = replies.get(LIMITS.protection)?.replace(commands.protectionPrefix, '') ?? 'NONE';
    const sourceRangeV = rangeOf(LIMITS.sourceRange, LIMITS.isSourceRangeAutomatic);
    const terminals = replies.get(LIMITS.terminals);
    return {
      isOn: parseSwitch(needed(OUTPUT)),
      isCurrentSource: !VOLTAGE_SOURCE.isRight(needed(VOLTAGE_SOURCE.query)),
      isSequenced: wrong.includes(commands.sequence),
      levelV,
      complianceA: parseSetting(needed(`${commands.compliance}?`)),
      terminals: terminals === undefined ? undefined : terminals.startsWith('REAR') ? 'rear' : 'front',
      protectionV: protection === 'NONE' ? Infinity : protectionStepV(commands, Math.abs(parseSetting(protection))),
      sourceRangeV: sourceRangeV >= TOP_RANGE_V ? Infinity : reachOf(sourceRangeV),
      measureRangeA: reachOf(rangeOf(LIMITS.measureRange, LIMITS.isMeasureRangeAutomatic)),
      wrong,
      doubt: unanswered && `does not tell its settings (${failure ?? `it refuses ${unanswered}`})`,
    };
  }
}

/** Empties the error queue, and gives the code of its newest entry. */
async function lastError(session: ScpiSession): Promise<number> {
  let last = 0;
  for (let entry = 0; entry < MOST_ERRORS; entry++) {
    const code = Number.parseInt(await session.query('SYST:ERR?'));
    if (!code) break;
    last = code;
  }
  return last;
}

/** An instrument may give a range by its name, as 20, or by its reach, as 21. A name has one significant digit. */
function reachOf(range: number): number {
  const isName = Number(range.toPrecision(1)) === range;
  return isName ? range * RANGE_REACH : range;
}
