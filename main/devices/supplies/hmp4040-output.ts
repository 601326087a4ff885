import type { ScpiClient, ScpiSession } from '../../formats/scpi/client.js';
import { parseNumber, parseSetting, parseSwitch } from '../../formats/scpi/values.js';
import type { Output, OutputState } from './output.js';

const CONSTANT_CURRENT_BIT = 1;

/** One channel of an HMP4040. The selection is shared with other clients, so every step makes its own. */
export class Hmp4040Output implements Output {
  readonly resolutionV = 0.001;

  constructor(
    private readonly client: ScpiClient,
    private readonly channel: number,
  ) {}

  read(): Promise<OutputState> {
    return this.selected(async (session) => {
      const status = parseSetting(await session.query(`STAT:QUES:INST:ISUM${this.channel}:COND?`));
      const isOn = parseSwitch(await session.query('OUTP:STAT?'));
      return {
        isOn,
        levelV: parseSetting(await session.query('VOLT?')),
        complianceA: parseSetting(await session.query('CURR?')),
        measuredV: parseNumber(await session.query('MEAS:VOLT?')),
        currentA: parseNumber(await session.query('MEAS:CURR?')),
        isLimited: isOn && (status & CONSTANT_CURRENT_BIT) !== 0,
      };
    });
  }

  /** It has one function and one range. */
  prepare(): Promise<void> {
    return Promise.resolve();
  }

  setCompliance(complianceA: number): Promise<void> {
    return this.selected((session) => session.write(`CURR ${complianceA.toFixed(4)}`));
  }

  setLevel(levelV: number): Promise<void> {
    return this.selected((session) => session.write(`VOLT ${levelV.toFixed(3)}`));
  }

  switchTo(isOn: boolean): Promise<void> {
    return this.selected((session) => session.write(`OUTP:STAT ${Number(isOn)}`));
  }

  private selected<Result>(step: (session: ScpiSession) => Promise<Result>): Promise<Result> {
    return this.client.exclusively(async (session) => {
      await session.write(`INST:NSEL ${this.channel}`);
      return step(session);
    });
  }
}
