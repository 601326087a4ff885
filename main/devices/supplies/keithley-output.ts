import type { ScpiClient, ScpiSession } from '../../formats/scpi/client.js';
import { parseNumber, parseSetting, parseSwitch } from '../../formats/scpi/values.js';
import type { Output, OutputState } from './output.js';

interface CommandSet {
  compliance: string;
  preparation: string[];
  /** Voltage and current. Only while the output is on. */
  measure(session: ScpiSession): Promise<(string | undefined)[]>;
}

const SET_2450: CommandSet = {
  compliance: ':SOUR:VOLT:ILIM',
  preparation: [':SENS:FUNC "CURR"', ':SOUR:VOLT:READ:BACK ON'],
  measure: async (session) => (await session.query(':MEAS:CURR? "defbuffer1",SOUR,READ')).split(','),
};

const SET_2400: CommandSet = {
  compliance: ':SENS:CURR:PROT',
  preparation: [':SENS:FUNC:CONC ON', ':SENS:FUNC "VOLT","CURR"', ':FORM:ELEM VOLT,CURR'],
  // Never :MEAS?, which in this command set switches the output on.
  async measure(session) {
    const elements = (await session.query(':FORM:ELEM?')).split(',');
    const values = (await session.query(':READ?')).split(',');
    return ['VOLT', 'CURR'].map((name) => values[elements.findIndex((element) => element.trim().startsWith(name))]);
  },
};

/** A Keithley 2450 or 2410 as a voltage source. */
export class KeithleyOutput implements Output {
  readonly resolutionV = 0.001;
  private commands = SET_2400;

  constructor(private readonly client: ScpiClient) {}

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

  read(): Promise<OutputState> {
    return this.client.exclusively(async (session) => {
      const { compliance } = this.commands;
      const levelV = parseSetting(await session.query(':SOUR:VOLT:LEV?'));
      const complianceA = parseSetting(await session.query(`${compliance}?`));
      const isOn = parseSwitch(await session.query(':OUTP?'));
      if (!isOn) return { isOn, levelV, complianceA, measuredV: 0, currentA: 0, isLimited: false };
      if (!(await session.query(':SOUR:FUNC?')).startsWith('VOLT')) {
        throw new Error('The supply is on as a current source. Switch it off at its front panel');
      }
      const [measuredV, currentA] = (await this.commands.measure(session)).map((text) =>
        text === undefined ? null : parseNumber(text),
      );
      const isLimited = parseSwitch(await session.query(`${compliance}:TRIP?`));
      return { isOn, levelV, complianceA, measuredV, currentA: currentA ?? null, isLimited };
    });
  }

  /** The source range is fixed, because changing it in a ramp can make the output glitch. */
  prepare(maxV: number): Promise<void> {
    const { preparation } = this.commands;
    return this.write(':SOUR:FUNC VOLT', `:SOUR:VOLT:RANG ${maxV}`, ...preparation, ':SENS:CURR:RANG:AUTO ON');
  }

  setCompliance(complianceA: number): Promise<void> {
    return this.write(`${this.commands.compliance} ${complianceA}`);
  }

  setLevel(levelV: number): Promise<void> {
    return this.write(`:SOUR:VOLT:LEV ${levelV.toFixed(3)}`);
  }

  switchTo(isOn: boolean): Promise<void> {
    return this.write(`:OUTP ${isOn ? 'ON' : 'OFF'}`);
  }

  private write(...commands: string[]): Promise<void> {
    return this.client.exclusively(async (session) => {
      for (const command of commands) await session.write(command);
    });
  }
}
