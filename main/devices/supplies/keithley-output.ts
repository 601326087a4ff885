import { messageOf } from '../../../common/text/errors.js';
import { SerialQueue } from '../../runtime/serial-queue.js';
import { type ScpiClient, ScpiRefusal, type ScpiSession } from '../../protocols/scpi/client.js';
import { parseNumber, parseSetting, parseSwitch } from '../../protocols/scpi/values.js';
import { describeV } from './describe.js';
import { SET_2400, SET_2410, SET_2450 } from './keithley-commands.js';
import { protectionStepV, type ReadBack, SettingsReader } from './keithley-read-back.js';
import type { Leftovers, Output, OutputPlan, OutputState } from './output.js';

/** The overvoltage protection is accurate to 5 %, so it may act from this share of its level. */
const PROTECTION_ONSET = 0.95;
/** A current within this share of a fixed range's reach is held down by the range. */
const FULL_SCALE = 0.99;
/** A current source is brought down to this voltage limit, which every measure range takes, and then switched off. */
const LOWEST_VOLTAGE_LIMIT_V = 1.1;

const problemsOf = ({ wrong, doubt }: ReadBack): string[] => [
  ...new Set([doubt, ...wrong.map(({ problem }) => problem)].filter((one) => one !== undefined)),
];

/** Where a setting could move the voltage, the voltage is not known, and nothing is written beside it either. */
const mayBeMended = ({ isOn, wrong, doubt }: ReadBack): boolean =>
  !doubt && (!isOn || !wrong.some(({ movesVoltage }) => movesVoltage));

/** A Keithley 2450 or 2410 as a voltage source. */
export class KeithleyOutput implements Output {
  readonly resolutionV = 0.001;
  private commands;
  private reader;
  /** Keeps other steps off the link while one opens it anew. */
  private readonly queue = new SerialQueue();
  /** As last read. Its voltage limit then serves as its level, so that it can be ramped down. */
  private isLiveCurrentSource = false;

  constructor(
    private readonly client: ScpiClient,
    model: '2450' | '2410',
  ) {
    this.commands = model === '2410' ? SET_2410 : SET_2450;
    this.reader = new SettingsReader(this.commands);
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
    this.forget();
  }

  read(plan: OutputPlan, isShuttingDown: boolean): Promise<OutputState> {
    return this.queue.run(() => {
      const isReadBackDue = !isShuttingDown && this.reader.isDue;
      const step = async (session: ScpiSession, isFirstTry = true): Promise<OutputState> => {
        const found = await (isReadBackDue && isFirstTry
          ? this.reader.readAll(session, plan)
          : this.reader.readOutput(session, plan));
        return this.measure(session, found, plan);
      };
      return isReadBackDue || isShuttingDown ? this.orUnchecked(step) : this.client.exclusively(step);
    });
  }

  forget(): void {
    this.reader = new SettingsReader(this.commands);
  }

  async mend(plan: OutputPlan): Promise<boolean> {
    let found = await this.readAll(plan);
    const stopsSequence = found.isSequenced && !found.isOn;
    if (stopsSequence) {
      await this.write(...this.commands.sequence.writes);
      // Until it was stopped, it could have switched the output on.
      found = await this.readAll(plan);
    }
    if (!mayBeMended(found)) return stopsSequence;
    const writes = [...found.wrong.flatMap((setting) => setting.writes), ...this.protectionWrites(found, plan)];
    if (writes.length > 0) await this.write(...writes);
    return stopsSequence || writes.length > 0;
  }

  /** The source range is fixed, because changing it in a ramp can make the output glitch. */
  async prepare(plan: OutputPlan): Promise<void> {
    await this.mend(plan);
    // In the normal off state the terminals are held at 0 V; in the others a sensor may keep or gather charge.
    await this.write(`:SOUR:VOLT:RANG ${plan.maxV}`, `${this.commands.offState} NORM`);
    const found = await this.readAll(plan);
    if (found.doubt) throw new Error(`The supply ${found.doubt}, so it was not switched on`);
    const [lost] = [...found.wrong.flatMap(({ writes }) => writes.slice(-1)), ...this.protectionWrites(found, plan)];
    if (lost) throw new Error(`The supply does not keep the setting "${lost}", so it was not switched on`);
  }

  /** A ramp-down begins here, with its one full read-back. It does not wait for one that has failed before. */
  async stopSequence(plan: OutputPlan): Promise<void> {
    const { isSequenced, doubt } = await this.readAll(plan, () => this.reader.isDue && !this.reader.hasFailed);
    if (!isSequenced && !doubt) return;
    await this.write(...this.commands.sequence.writes).catch((error: unknown) => {
      if (isSequenced || !(error instanceof ScpiRefusal)) throw error;
    });
  }

  /** A fixed measure range refuses a limit far below it, and overrides one above it. */
  setCompliance(complianceA: number): Promise<void> {
    return this.write(':SENS:CURR:RANG:AUTO ON', `${this.commands.compliance} ${complianceA}`);
  }

  setLevel(levelV: number): Promise<void> {
    const command = this.isLiveCurrentSource
      ? `${this.commands.voltageLimit} ${(levelV + LOWEST_VOLTAGE_LIMIT_V).toFixed(3)}`
      : `:SOUR:VOLT:LEV ${levelV.toFixed(3)}`;
    // Unlike other writes, it leaves the full read-back true.
    return this.queue.run(() => this.client.exclusively((session) => session.write(command)));
  }

  async switchTo(isOn: boolean): Promise<void> {
    await this.write(`:OUTP ${isOn ? 'ON' : 'OFF'}`);
    this.isLiveCurrentSource = false;
  }

  private leftoversOf(found: ReadBack, plan: OutputPlan): Leftovers | undefined {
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
  private protectionWrites({ levelV, protectionV }: ReadBack, { overvoltageV, maxV, voltageV }: OutputPlan): string[] {
    const wantedV = protectionStepV(this.commands, overvoltageV ?? maxV);
    // A tighter one is somebody's care for this sensor. It goes only when the setup asks for a voltage that it would hold.
    const isKept =
      overvoltageV === undefined && protectionV < wantedV && Math.abs(voltageV) <= PROTECTION_ONSET * protectionV;
    if (isKept || wantedV === protectionV || Math.abs(levelV) > PROTECTION_ONSET * Math.min(wantedV, protectionV))
      return [];
    return [`:SOUR:VOLT:PROT ${wantedV === Infinity ? 'NONE' : this.commands.protectionPrefix + wantedV}`];
  }

  private async measure(session: ScpiSession, found: ReadBack, plan: OutputPlan): Promise<OutputState> {
    const { compliance, voltageLimit, measurement } = this.commands;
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
  }

  private readAll(plan: OutputPlan, isWanted = (): boolean => true): Promise<ReadBack> {
    return this.queue.run(() =>
      this.orUnchecked((session, isFirstTry) =>
        isFirstTry && isWanted() ? this.reader.readAll(session, plan) : this.reader.readOutput(session, plan),
      ),
    );
  }

  /** A step that fails is tried again without the settings. Failing on them would keep a ramp-down from the supply. */
  private async orUnchecked<Result>(
    step: (session: ScpiSession, isFirstTry: boolean) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await this.client.exclusively((session) => step(session, true));
    } catch (error) {
      // Only a timeout: a link that was closed for any other reason is not this driver's to open.
      if (messageOf(error).includes('no reply to')) await this.client.connect();
      this.reader.fail(messageOf(error));
      return this.client.exclusively((session) => step(session, false));
    }
  }

  private write(...commands: string[]): Promise<void> {
    return this.queue.run(() => {
      this.reader.expire();
      return this.client.exclusively((session) => writeAll(session, commands));
    });
  }
}

async function writeAll(session: ScpiSession, commands: string[]): Promise<void> {
  for (const command of commands) await session.write(command);
}
