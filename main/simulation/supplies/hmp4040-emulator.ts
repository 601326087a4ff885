import {
  choiceArgument,
  numberArgument,
  ScpiInterpreter,
  switchArgument,
  type Command,
} from '../../formats/scpi/interpreter.js';
import { ScpiServer } from '../../formats/scpi/server.js';
import { EmulatedOutput } from './emulated-output.js';
import type { Load } from './loads.js';

const CHANNELS = [1, 2, 3, 4];
const [CONSTANT_CURRENT, CONSTANT_VOLTAGE] = [1, 2];

/** A four-channel HMP4040. As on the instrument, all clients share the selection of a channel. */
export class Hmp4040Emulator extends ScpiServer {
  /** Channel 1 comes first. */
  readonly outputs: EmulatedOutput[];
  private readonly interpreter: ScpiInterpreter;
  private channel = 1;

  /** `loads` by channel, from 1; a channel without one is open. */
  constructor({ loads }: { loads: (Load | undefined)[] }) {
    super();
    this.outputs = CHANNELS.map(
      (channel) =>
        new EmulatedOutput(loads[channel - 1] ?? (() => 0), { isOn: false, levelV: 0, complianceA: 1 }, 0.01),
    );
    this.interpreter = new ScpiInterpreter('ROHDE&SCHWARZ,HMP4040,EMULATED,HW50020003/SW2.62', this.commands());
  }

  powerCycle(): void {
    this.dropClients();
    this.run('*RST;*CLS');
  }

  protected run(line: string): string | undefined {
    return this.interpreter.run(line);
  }

  private get selected(): EmulatedOutput {
    return this.outputs[this.channel - 1];
  }

  private commands(): Command[] {
    const channelNames = CHANNELS.flatMap((channel) => [`OUTPut${channel}`, `OUT${channel}`]);
    return [
      {
        header: '*RST',
        set: () => {
          this.channel = 1;
          for (const output of this.outputs) output.reset();
        },
      },
      {
        header: ':INSTrument:NSELect',
        set: ([word]) => (this.channel = Math.round(numberArgument(word, 1, CHANNELS.length))),
        query: () => String(this.channel),
      },
      {
        header: ':INSTrument[:SELect]',
        set: ([word]) => (this.channel = Number(choiceArgument(word, channelNames).at(-1))),
        query: () => `OUTP${this.channel}`,
      },
      {
        header: '[:SOURce]:VOLTage[:LEVel][:IMMediate][:AMPLitude]',
        set: ([word]) => this.selected.set({ levelV: Number(numberArgument(word, 0, 32.05).toFixed(3)) }),
        query: () => this.selected.settings.levelV.toFixed(3),
      },
      {
        header: '[:SOURce]:CURRent[:LEVel][:IMMediate][:AMPLitude]',
        set: ([word]) => this.selected.set({ complianceA: Number(numberArgument(word, 0.001, 10.01).toFixed(4)) }),
        query: () => this.selected.settings.complianceA.toFixed(4),
      },
      {
        header: ':OUTPut[:STATe]',
        set: ([word]) => this.selected.set({ isOn: switchArgument(word) }),
        query: () => String(Number(this.selected.settings.isOn)),
      },
      { header: ':MEASure[:SCALar][:VOLTage][:DC]', query: () => this.selected.voltageV.toFixed(3) },
      { header: ':MEASure[:SCALar]:CURRent[:DC]', query: () => this.selected.currentA.toFixed(4) },
      ...this.outputs.map((output, index) => ({
        header: `:STATus:QUEStionable:INSTrument:ISUMmary${index + 1}:CONDition`,
        query: () => String(output.settings.isOn ? (output.isLimited ? CONSTANT_CURRENT : CONSTANT_VOLTAGE) : 0),
      })),
      { header: ':SYSTem:LOCal', set: () => undefined },
      { header: ':SYSTem:REMote', set: () => undefined },
    ];
  }
}
