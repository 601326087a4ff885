import {
  choiceArgument,
  numberArgument,
  ScpiInterpreter,
  switchArgument,
  type Command,
} from '../../protocols/scpi/interpreter.js';
import { ScpiServer } from '../../protocols/scpi/server.js';
import type { EmulatedOutput } from './emulated-output.js';
import { Hmp4040Channel, MAX_PROTECTION_V } from './hmp4040-channel.js';
import type { Load } from './loads.js';

const CHANNELS = [1, 2, 3, 4];
const [CONSTANT_CURRENT, CONSTANT_VOLTAGE] = [1, 2];
const MAX_V = 32.05;

const digit = (isSet: boolean): string => String(Number(isSet));

/** A four-channel HMP4040. As on the instrument, all clients share the selection of a channel. */
export class Hmp4040Emulator extends ScpiServer {
  /** Channel 1 comes first. */
  readonly outputs: EmulatedOutput[];
  private readonly channels: Hmp4040Channel[];
  private readonly interpreter: ScpiInterpreter;
  private selected: Hmp4040Channel;
  private isGeneralOn = false;

  /** `loads` by channel, from 1; a channel without one is open. */
  constructor({ loads }: { loads: (Load | undefined)[] }) {
    super();
    this.channels = CHANNELS.map((channel) => new Hmp4040Channel(loads[channel - 1] ?? (() => 0)));
    this.outputs = this.channels.map(({ output }) => output);
    this.selected = this.channels[0];
    const commands = [...this.outputCommands(), ...this.protectionCommands(), ...this.sequenceCommands()];
    const settling = commands.map((command) => ({
      ...command,
      set:
        command.set &&
        ((words: string[]) => {
          command.set!(words);
          this.settle();
        }),
    }));
    this.interpreter = new ScpiInterpreter('ROHDE&SCHWARZ,HMP4040,EMULATED,HW50020003/SW2.62', settling);
  }

  powerCycle(): void {
    this.dropClients();
    this.run('*RST;*CLS');
  }

  /** Open to tests, which leave the instrument in some state with it. */
  run(line: string): string | undefined {
    // A load may have changed since the last line.
    this.settle();
    return this.interpreter.run(line);
  }

  override close(): Promise<void> {
    for (const { sequence } of this.channels) sequence.stop();
    return super.close();
  }

  private settle(): void {
    for (const channel of this.channels) channel.settle(this.isGeneralOn);
  }

  private channelAt(word: string | undefined): Hmp4040Channel {
    return this.channels[Math.round(numberArgument(word, 1, CHANNELS.length)) - 1];
  }

  private outputCommands(): Command[] {
    const channelNames = CHANNELS.flatMap((channel) => [`OUTPut${channel}`, `OUT${channel}`]);
    const number = (): number => this.channels.indexOf(this.selected) + 1;
    const output = (): EmulatedOutput => this.selected.output;
    return [
      {
        header: '*RST',
        set: () => {
          [this.selected, this.isGeneralOn] = [this.channels[0], false];
          for (const channel of this.channels) channel.reset();
        },
      },
      {
        header: ':INSTrument:NSELect',
        set: ([word]) => (this.selected = this.channelAt(word)),
        query: () => String(number()),
      },
      {
        header: ':INSTrument[:SELect]',
        set: ([word]) => (this.selected = this.channelAt(choiceArgument(word, channelNames).at(-1))),
        query: () => `OUTP${number()}`,
      },
      {
        header: '[:SOURce]:VOLTage[:LEVel][:IMMediate][:AMPLitude]',
        set: ([word]) => output().set({ levelV: Number(numberArgument(word, 0, MAX_V).toFixed(3)) }),
        query: () => output().settings.levelV.toFixed(3),
      },
      {
        header: '[:SOURce]:CURRent[:LEVel][:IMMediate][:AMPLitude]',
        set: ([word]) => output().set({ complianceA: Number(numberArgument(word, 0.001, 10.01).toFixed(4)) }),
        query: () => output().settings.complianceA.toFixed(4),
      },
      {
        header: ':OUTPut:SELect',
        set: ([word]) => this.selected.activate(switchArgument(word)),
        query: () => digit(this.selected.isActivated),
      },
      {
        header: ':OUTPut:GENeral',
        set: ([word]) => (this.isGeneralOn = switchArgument(word)),
        query: () => digit(this.isGeneralOn),
      },
      {
        // Switches the general output on as well. Its reply is taken at its least helpful: the activation alone.
        header: ':OUTPut[:STATe]',
        set: ([word]) => {
          this.selected.activate(switchArgument(word));
          this.isGeneralOn ||= switchArgument(word);
        },
        query: () => digit(this.selected.isActivated),
      },
      { header: ':MEASure[:SCALar][:VOLTage][:DC]', query: () => output().voltageV.toFixed(3) },
      { header: ':MEASure[:SCALar]:CURRent[:DC]', query: () => output().currentA.toFixed(4) },
      ...this.outputs.map((one, index) => ({
        header: `:STATus:QUEStionable:INSTrument:ISUMmary${index + 1}:CONDition`,
        query: () => String(one.settings.isOn ? (one.isLimited ? CONSTANT_CURRENT : CONSTANT_VOLTAGE) : 0),
      })),
      { header: ':SYSTem:LOCal', set: () => undefined },
      { header: ':SYSTem:REMote', set: () => undefined },
    ];
  }

  private protectionCommands(): Command[] {
    return [
      {
        header: '[:SOURce]:VOLTage:PROTection[:LEVel]',
        set: ([word]) => (this.selected.protectionV = numberArgument(word, 0.1, MAX_PROTECTION_V)),
        query: () => this.selected.protectionV.toFixed(3),
      },
      { header: '[:SOURce]:VOLTage:PROTection:TRIPped', query: () => digit(this.selected.isProtectionTripped) },
      { header: '[:SOURce]:VOLTage:PROTection:CLEar', set: () => (this.selected.isProtectionTripped = false) },
      {
        header: ':FUSE[:STATe]',
        set: ([word]) => (this.selected.hasFuse = switchArgument(word)),
        query: () => digit(this.selected.hasFuse),
      },
      {
        header: ':FUSE:LINK',
        set: ([word]) => this.selected.fuseLinks.add(this.channelAt(word)),
        query: ([word]) => digit(this.selected.fuseLinks.has(this.channelAt(word))),
      },
      { header: ':FUSE:UNLink', set: ([word]) => this.selected.fuseLinks.delete(this.channelAt(word)) },
      { header: ':FUSE:TRIPped', query: () => digit(this.selected.isFuseTripped) },
    ];
  }

  private sequenceCommands(): Command[] {
    let points: Hmp4040Channel['points'] = [];
    return [
      {
        // Each point is a voltage, a current limit, which is not modelled, and a time.
        header: ':ARBitrary:DATA',
        set: (words) => {
          points = Array.from({ length: Math.ceil(words.length / 3) }, (_, point) => ({
            levelV: numberArgument(words[3 * point], 0, MAX_V),
            dwellS: numberArgument(words[3 * point + 2], 0.01, 60),
          }));
        },
      },
      { header: ':ARBitrary:TRANsfer', set: ([word]) => (this.channelAt(word).points = points) },
      { header: ':ARBitrary:STARt', set: ([word]) => this.channelAt(word).startSequence() },
      { header: ':ARBitrary:STOP', set: ([word]) => this.channelAt(word).stopSequence() },
    ];
  }
}
