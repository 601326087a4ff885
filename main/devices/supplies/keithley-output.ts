import type { ScpiClient, ScpiSession } from '../../formats/scpi/client.js';
import { parseNumber, parseSetting, parseSwitch } from '../../formats/scpi/values.js';
import { describeV } from './describe.js';
import { SET_2400, SET_2410, SET_2450 } from './keithley-commands.js';
import { protectionStepV, survey, type Survey } from './keithley-survey.js';
import type { Leftovers, Output, OutputPlan, OutputState } from './output.js';

/** The overvoltage protection is accurate to 5 %, so it may act from this share of its level. */
const PROTECTION_ONSET = 0.95;
/** A current within this share of a fixed range's reach is held down by the range. */
const FULL_SCALE = 0.99;
/** A current source is brought down to this voltage limit, which every measure range takes, and then switched off. */
const LOWEST_VOLTAGE_LIMIT_V = 1.1;

const problemsOf = ({ wrong }: Survey): string[] => [...new Set(wrong.flatMap(({ problem }) => problem ?? []))];

/** Where a setting could move the voltage, the voltage is not known, and nothing is written beside it either. */
const mayBeMended = ({ isOn, wrong }: Survey): boolean => !isOn || !wrong.some(({ movesVoltage }) => movesVoltage);

/** A Keithley 2450 or 2410 as a voltage source. */
export class KeithleyOutput implements Output {
  readonly resolutionV = 0.001;
  private commands;
  /** As last read. Its voltage limit then serves as its level, so that it can be ramped down. */
  private isLiveCurrentSource = false;

  constructor(
    private readonly client: ScpiClient,
    model: '2450' | '2410',
  ) {
    this.commands = model === '2410' ? SET_2410 : SET_2450;
  }

  /** A 2450 can be set to its own commands, to those of the 2400 series, or to a scripting language. */
  async detectCommandSet(): Promise<void> {
    const language = await this.client.exclusively((session) => session.query('*LANG?'));
    if (language !== 'SCPI' && language !== 'SCPI2400') {
      throw new Error(
        `The 2450 is set to the ${language} command set. Ramp down at its front panel, then choose SCPI in its settings`,
      );
    }
    this.commands = language === 'SCPI' ? SET_2450 : SET_2400;
  }

  /** The settings are asked for before every measurement, since the front panel can change them at any time. */
  read(plan: OutputPlan): Promise<OutputState> {
    return this.client.exclusively(async (session) => {
      const { compliance, voltageLimit, measurement } = this.commands;
      const found = await survey(session, this.commands, plan);
      const { isOn, levelV, terminals, measureRangeA } = found;
      const complianceA = Math.min(found.complianceA, measureRangeA);
      const state = { isOn, levelV, complianceA, terminals, leftovers: this.leftoversOf(found, plan) };
      this.isLiveCurrentSource = isOn && found.isCurrentSource;
      if (!isOn) return { ...state, measuredV: 0, currentA: 0, isLimited: false };
      if (found.isCurrentSource) {
        const limitV = Math.abs(parseSetting(await session.query(`${voltageLimit}?`)));
        const aboveLowestV = Math.max(0, limitV - LOWEST_VOLTAGE_LIMIT_V);
        return { ...state, levelV: aboveLowestV, measuredV: null, currentA: null, isLimited: false };
      }
      const values = problemsOf(found).length === 0 ? (await session.query(measurement)).split(',', 2) : [];
      const [measuredV = null, currentA = null] = values.map(parseNumber);
      const isTripped = parseSwitch(await session.query(`${compliance}:TRIP?`));
      const isAtFullScale = Math.abs(currentA ?? 0) >= FULL_SCALE * measureRangeA;
      return { ...state, measuredV, currentA, isLimited: isTripped || isAtFullScale };
    });
  }

  mend(plan: OutputPlan): Promise<boolean> {
    return this.client.exclusively(async (session) => {
      let found = await survey(session, this.commands, plan);
      const stopsSequence = found.isSequenced && !found.isOn;
      if (stopsSequence) {
        await writeAll(session, this.commands.sequence.writes);
        // Until it was stopped, it could have switched the output on.
        found = await survey(session, this.commands, plan);
      }
      if (!mayBeMended(found)) return stopsSequence;
      const writes = [...found.wrong.flatMap((setting) => setting.writes), ...this.protectionWrites(found, plan)];
      await writeAll(session, writes);
      return stopsSequence || writes.length > 0;
    });
  }

  /** The source range is fixed, because changing it in a ramp can make the output glitch. */
  async prepare(plan: OutputPlan): Promise<void> {
    await this.mend(plan);
    // In the normal off state the terminals are held at 0 V; in the others a sensor may keep or gather charge.
    await this.write(`:SOUR:VOLT:RANG ${plan.maxV}`, `${this.commands.offState} NORM`);
    const found = await this.client.exclusively((session) => survey(session, this.commands, plan));
    const [lost] = [...found.wrong.flatMap(({ writes }) => writes.slice(-1)), ...this.protectionWrites(found, plan)];
    if (lost) throw new Error(`The supply does not keep the setting "${lost}", so it was not switched on`);
  }

  stopSequence(): Promise<void> {
    const { sequence } = this.commands;
    return this.client.exclusively(async (session) => {
      if (!sequence.isRight(await session.query(sequence.query))) await writeAll(session, sequence.writes);
    });
  }

  /** A fixed measure range refuses a limit far below it, and overrides one above it. */
  setCompliance(complianceA: number): Promise<void> {
    return this.write(':SENS:CURR:RANG:AUTO ON', `${this.commands.compliance} ${complianceA}`);
  }

  setLevel(levelV: number): Promise<void> {
    if (!this.isLiveCurrentSource) return this.write(`:SOUR:VOLT:LEV ${levelV.toFixed(3)}`);
    return this.write(`${this.commands.voltageLimit} ${(levelV + LOWEST_VOLTAGE_LIMIT_V).toFixed(3)}`);
  }

  async switchTo(isOn: boolean): Promise<void> {
    await this.write(`:OUTP ${isOn ? 'ON' : 'OFF'}`);
    this.isLiveCurrentSource = false;
  }

  private leftoversOf(found: Survey, plan: OutputPlan): Leftovers | undefined {
    const { isOn, isSequenced, levelV, protectionV, sourceRangeV } = found;
    // Of an output that is off, only a trigger model matters: it can switch the output on by itself.
    if (!isOn) {
      const isRunning = isSequenced && this.commands === SET_2450;
      return isRunning ? { problems: [this.commands.sequence.problem!], areMendable: true } : undefined;
    }
    const problems = problemsOf(found);
    let areMendable = mayBeMended(found);
    const neededV = Math.max(Math.abs(levelV), Math.abs(plan.voltageV));
    if (protectionV < neededV) {
      problems.push(`is held within ${describeV(protectionV)} by its overvoltage protection`);
      areMendable &&= this.protectionWrites(found, plan).length > 0;
    }
    if (sourceRangeV < neededV) {
      problems.push(`is held within ${describeV(sourceRangeV)} by its source range`);
      areMendable = false;
    }
    return problems.length > 0 ? { problems, areMendable } : undefined;
  }

  /** None while the old or the new protection might act on the present level, since the voltage would jump. */
  private protectionWrites({ levelV, protectionV }: Survey, { overvoltageV, maxV }: OutputPlan): string[] {
    const wantedV = protectionStepV(this.commands, overvoltageV ?? maxV);
    if (wantedV === protectionV || Math.abs(levelV) > PROTECTION_ONSET * Math.min(wantedV, protectionV)) return [];
    return [`:SOUR:VOLT:PROT ${wantedV === Infinity ? 'NONE' : this.commands.protectionPrefix + wantedV}`];
  }

  private write(...commands: string[]): Promise<void> {
    return this.client.exclusively((session) => writeAll(session, commands));
  }
}

async function writeAll(session: ScpiSession, commands: string[]): Promise<void> {
  for (const command of commands) await session.write(command);
}
