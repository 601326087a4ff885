import {
  choiceArgument,
  CommandError,
  numberArgument,
  ScpiInterpreter,
  switchArgument,
  type Command,
} from '../../formats/scpi/interpreter.js';
import { ScpiServer } from '../../formats/scpi/server.js';
import { EmulatedOutput } from './emulated-output.js';
import type { Load } from './loads.js';

export interface KeithleyOptions {
  kind: 'keithley-2450' | 'keithley-2410';
  load: Load;
  /** The 2450's command set. In TSP it only says who it is. */
  language?: 'SCPI' | 'SCPI2400' | 'TSP';
}

const RANGES_V = { 'keithley-2450': [0.02, 0.2, 2, 20, 200], 'keithley-2410': [0.2, 2, 20, 1000] };
const ELEMENTS = ['VOLTage', 'CURRent', 'RESistance', 'TIME', 'STATus'];
const FUNCTIONS = ['VOLTage[:DC]', 'CURRent[:DC]'];
const NOT_A_NUMBER = 9.91e37;
const COMPLIANCE_STATUS_BIT = 8;
const SOURCE_VOLTAGE = ':SOURce[1]:VOLTage';

const AT_POWER_ON = {
  source: 'VOLT',
  sensed: ['CURR'],
  elements: ['VOLT', 'CURR', 'RES', 'TIME', 'STAT'],
  /** Undefined: automatic. */
  rangeV: undefined as number | undefined,
  readsBack: true,
  isConcurrent: true,
  isSenseRangeAutomatic: true,
};

const format = (value: number): string => value.toExponential(6).toUpperCase();

/** A Keithley 2450 in any of its command sets, or a 2410 behind a serial bridge. Only voltage sourcing is modelled. */
export class KeithleyEmulator extends ScpiServer {
  readonly output: EmulatedOutput;
  private readonly interpreter: ScpiInterpreter;
  private readonly rangesV: number[];
  private readonly maxV: number;
  private state = { ...AT_POWER_ON };

  constructor({ kind, load, language = 'SCPI' }: KeithleyOptions) {
    super(kind === 'keithley-2410');
    this.output = new EmulatedOutput(load, { isOn: false, levelV: 0, complianceA: 105e-6 }, 1e3);
    this.rangesV = RANGES_V[kind];
    this.maxV = kind === 'keithley-2410' ? 1100 : 210;
    const languageQuery: Command = { header: '*LANG', query: () => language };
    const commandSets = {
      SCPI: [...this.sharedCommands(), ...this.commands2450()],
      SCPI2400: [...this.sharedCommands(), ...this.commands2400()],
      TSP: [],
    };
    this.interpreter =
      kind === 'keithley-2410'
        ? new ScpiInterpreter('KEITHLEY INSTRUMENTS INC.,MODEL 2410,EMULATED,C34', commandSets.SCPI2400)
        : new ScpiInterpreter('KEITHLEY INSTRUMENTS,MODEL 2450,EMULATED,1.7', [
            languageQuery,
            ...commandSets[language],
          ]);
  }

  powerCycle(): void {
    this.dropClients();
    this.run('*RST;*CLS');
  }

  protected run(line: string): string | undefined {
    return this.interpreter.run(line);
  }

  private sharedCommands(): Command[] {
    const { output } = this;
    return [
      {
        header: '*RST',
        set: () => {
          this.state = { ...AT_POWER_ON };
          output.reset();
        },
      },
      {
        header: ':OUTPut[1][:STATe]',
        set: ([word]) => output.set({ isOn: switchArgument(word) }),
        query: () => String(Number(output.settings.isOn)),
      },
      {
        header: ':SOURce[1]:FUNCtion[:MODE]',
        set: ([word]) => {
          const source = choiceArgument(word, FUNCTIONS);
          if (source !== this.state.source) output.set({ isOn: false });
          this.state.source = source;
        },
        query: () => this.state.source,
      },
      {
        header: `${SOURCE_VOLTAGE}[:LEVel][:IMMediate][:AMPLitude]`,
        set: ([word]) => output.set({ levelV: numberArgument(word, -this.highestLevelV(), this.highestLevelV()) }),
        query: () => format(output.settings.levelV),
      },
      {
        header: `${SOURCE_VOLTAGE}:RANGe`,
        set: ([word]) => {
          const rangeV = this.rangeFor(numberArgument(word, -this.maxV, this.maxV));
          if (rangeV < this.rangeFor(output.settings.levelV)) throw new CommandError('-221');
          this.state.rangeV = rangeV;
        },
        query: () => format(this.state.rangeV ?? this.rangeFor(output.settings.levelV)),
      },
      this.flag('[:SENSe[1]]:CURRent[:DC]:RANGe:AUTO', 'isSenseRangeAutomatic'),
    ];
  }

  private commands2450(): Command[] {
    const read = ([, ...elements]: string[]): string => {
      const { voltageV, currentA, settings } = this.output;
      const sourceV = this.state.readsBack ? voltageV : settings.levelV;
      const reading = this.state.sensed[0] === 'CURR' ? currentA : voltageV;
      return (elements.length > 0 ? elements : ['READ'])
        .map((word) => format(choiceArgument(word, ['SOURce', 'READing']) === 'SOUR' ? sourceV : reading))
        .join(',');
    };
    return [
      ...this.complianceCommands(`${SOURCE_VOLTAGE}:ILIMit`),
      this.flag(`${SOURCE_VOLTAGE}:READ:BACK`, 'readsBack'),
      {
        header: '[:SENSe[1]]:FUNCtion[:ON]',
        set: ([word]) => (this.state.sensed = [choiceArgument(word, FUNCTIONS)]),
        query: () => `"${this.state.sensed[0]}:DC"`,
      },
      { header: ':READ', query: read },
      ...FUNCTIONS.map((name) => ({
        header: `:MEASure:${name}`,
        query: (words: string[]) => {
          this.state.sensed = [name.slice(0, 4)];
          return read(words);
        },
      })),
    ];
  }

  private commands2400(): Command[] {
    const read = (): string => {
      const { voltageV, currentA, settings, isLimited } = this.output;
      if (!settings.isOn) throw new CommandError('803');
      const values: Record<string, number> = {
        // What is sourced but not sensed is reported as programmed.
        VOLT: this.state.sensed.includes('VOLT') ? voltageV : settings.levelV,
        CURR: this.state.sensed.includes('CURR') ? currentA : NOT_A_NUMBER,
        RES: NOT_A_NUMBER,
        TIME: performance.now() / 1000,
        STAT: isLimited ? COMPLIANCE_STATUS_BIT : 0,
      };
      return this.state.elements.map((element) => format(values[element])).join(',');
    };
    return [
      ...this.complianceCommands('[:SENSe[1]]:CURRent[:DC]:PROTection'),
      this.flag('[:SENSe[1]]:FUNCtion:CONCurrent', 'isConcurrent'),
      {
        header: '[:SENSe[1]]:FUNCtion[:ON]',
        set: (words) => {
          const named = words.map((word) => choiceArgument(word, FUNCTIONS));
          this.state.sensed = this.state.isConcurrent
            ? [...new Set([...this.state.sensed, ...named])]
            : named.slice(-1);
        },
        query: () => this.state.sensed.map((name) => `"${name}:DC"`).join(','),
      },
      {
        header: ':FORMat:ELEMents[:SENSe[1]]',
        set: (words) => {
          const named = words.map((word) => choiceArgument(word, ELEMENTS));
          this.state.elements = AT_POWER_ON.elements.filter((element) => named.includes(element));
        },
        query: () => this.state.elements.join(','),
      },
      { header: ':READ', query: read },
      {
        // In this command set a measurement switches the output on.
        header: ':MEASure[:CURRent[:DC]]',
        query: () => {
          this.output.set({ isOn: true });
          return read();
        },
      },
      { header: ':SYSTem:LOCal', set: () => undefined },
    ];
  }

  private complianceCommands(branch: string): Command[] {
    return [
      {
        header: `${branch}[:LEVel]`,
        set: ([word]) => this.output.set({ complianceA: numberArgument(word, 1e-9, 1.05) }),
        query: () => format(this.output.settings.complianceA),
      },
      { header: `${branch}[:LEVel]:TRIPped`, query: () => String(Number(this.output.isLimited)) },
    ];
  }

  private flag(header: string, key: 'readsBack' | 'isConcurrent' | 'isSenseRangeAutomatic'): Command {
    return {
      header,
      set: ([word]) => (this.state[key] = switchArgument(word)),
      query: () => String(Number(this.state[key])),
    };
  }

  /** A range reaches 5 % beyond its name. */
  private rangeFor(voltageV: number): number {
    return this.rangesV.find((rangeV) => Math.abs(voltageV) <= rangeV * 1.05) ?? Math.max(...this.rangesV);
  }

  private highestLevelV(): number {
    const { rangeV } = this.state;
    return rangeV === undefined || rangeV === Math.max(...this.rangesV) ? this.maxV : rangeV * 1.05;
  }
}
